"""Where an agent's requests differ from what reading its source found."""

from collections.abc import Iterator

from rook_tui.domain.agent import Parameter, Tool
from rook_tui.domain.live import LiveFindings, SeenAgent
from rook_tui.explore.knowledge.sentences import plain, statements_in
from rook_tui.explore.live.overlay import counterpart
from rook_tui.text.strings import as_text, one_line, plural

_QUOTE = 80


def differences(findings: LiveFindings) -> Iterator[str]:
    """A sentence for each."""
    source = findings.source
    for seen in findings.agents:
        yield from _of_prompt(seen, source.prompts.get(seen.name, ""))
    offered = {tool.full_name: tool for seen in findings.agents for tool in seen.tools}
    pairs = [(tool, counterpart(tool, source.tools)) for tool in offered.values()]
    handoffs = [handoff for seen in findings.agents for handoff in seen.handoffs if handoff.kind != "step"]
    if unread := [tool.full_name for tool, read in pairs if read is None]:
        yield f"The model is offered {', '.join(unread)}, which reading the source did not find."
    found = {read.full_name for _, read in pairs if read} | {handoff.tool for handoff in handoffs}
    if unoffered := [tool.full_name for tool in source.tools if tool.full_name not in found]:
        yield f"The source has {', '.join(unoffered)}, which the model was not offered in these conversations."
    for tool, read in pairs:
        yield from _of_tool(tool, read) if read else ()
    live = dict.fromkeys((handoff.from_, handoff.to) for handoff in handoffs)
    written = dict.fromkeys((handoff.from_, handoff.to) for handoff in source.handoffs if handoff.kind != "step")
    names = {seen.name for seen in findings.agents}
    for from_, to in live | written:
        if (from_, to) not in written:
            yield f"{from_} can hand off to {to}, which reading the source did not find."
        elif (from_, to) not in live and from_ in names:
            yield f"The source has a handoff from {from_} to {to}, which the model was not offered."


def _of_prompt(seen: SeenAgent, read: str) -> Iterator[str]:
    if seen.prompt and not read:
        yield f"{seen.name} has a prompt, which reading the source did not find."
        return
    if added := _sentences_beyond(seen.prompt, read):
        yield f"The prompt that {seen.name} sends has {added}, which reading the source did not find."
    if unsent := _sentences_beyond(read, seen.prompt):
        yield f"In the source, the prompt of {seen.name} has {unsent}, which is not sent as written."


def _sentences_beyond(text: str, other: str) -> str:
    whole = plain(other)
    beyond = [statement.text for statement in statements_in(text) if plain(statement.text) not in whole]
    more = f" and {plural(len(beyond) - 1, 'more sentence')}" if beyond[1:] else ""
    return f"“{one_line(beyond[0], _QUOTE)}”{more}" if beyond else ""


def _of_tool(offered: Tool, read: Tool) -> Iterator[str]:
    sent, written = ({parameter.name: parameter for parameter in tool.parameters} for tool in (offered, read))
    if added := [name for name in sent if name not in written]:
        yield f"{read.full_name} takes {', '.join(added)}, which reading the source did not find."
    if hidden := [name for name in written if name not in sent]:
        yield f"In the source, {read.full_name} takes {', '.join(hidden)}, which the model is not offered."
    for name in sent:
        if (
            name in written
            and written[name].type
            and (now := _demands(sent[name])) != (then := _demands(written[name]))
        ):
            yield f"`{name}` of {read.full_name} is offered as {now}, and reads in the source as {then}."


def _demands(parameter: Parameter) -> str:
    """Strict schemas make every parameter required, so that is not compared."""
    limits = [
        f"one of {', '.join(map(as_text, parameter.choices))}" if parameter.choices else "",
        "" if parameter.minimum is None else f"at least {parameter.minimum:g}",
        "" if parameter.maximum is None else f"at most {parameter.maximum:g}",
    ]
    return ", ".join(filter(None, (parameter.type or "any type", *limits)))
