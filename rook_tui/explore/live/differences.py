"""Where an agent's requests differ from what reading its source found."""

from collections import Counter
from collections.abc import Iterator

from rook_tui.domain.agent import Handoff, Parameter, Tool
from rook_tui.domain.live import LiveFindings, SeenAgent
from rook_tui.explore.knowledge.sentences import plain, statements_in
from rook_tui.explore.live.overlay import counterpart
from rook_tui.text.strings import as_text, one_line, plural

_QUOTE = 80


def differences(findings: LiveFindings) -> Iterator[str]:
    """A sentence for each."""
    source = findings.source
    yield from _of_prompts(findings.agents, source.prompts)
    offered = {tool.full_name: tool for seen in findings.agents for tool in seen.tools}
    pairs = [(tool, counterpart(tool, source.tools)) for tool in offered.values()]
    handoffs = [handoff for seen in findings.agents for handoff in seen.handoffs if handoff.kind != "step"]
    if unread := [tool.full_name for tool, read in pairs if read is None]:
        yield f"The model is offered {', '.join(unread)}, which reading the source did not find."
    found = {read.full_name for _, read in pairs if read} | {handoff.tool for handoff in handoffs}
    if unoffered := [tool.full_name for tool in source.tools if tool.full_name not in found]:
        yield f"The source has {', '.join(unoffered)}, which the model was not offered in these conversations."
    subagents = {handoff.tool for handoff in handoffs}  # Their parameters are the framework's.
    for tool, read in pairs:
        yield from _of_tool(tool, read) if read and tool.name not in subagents else ()
    yield from _of_handoffs(findings.agents, source.handoffs)


def _of_handoffs(agents: list[SeenAgent], read: list[Handoff]) -> Iterator[str]:
    for seen in agents:
        offered = [handoff.to for handoff in seen.handoffs if handoff.kind != "step"]
        written = [handoff.to for handoff in read if handoff.from_ == seen.name and handoff.kind != "step"]
        if unread := [name for name in offered if name not in written]:
            yield f"{seen.name} can hand off to {', '.join(unread)}, which reading the source did not find."
        if unoffered := [name for name in written if name not in offered]:
            yield f"In the source, {seen.name} hands off to {', '.join(unoffered)}, which its model was not offered."


def _of_prompts(agents: list[SeenAgent], read: dict[str, str]) -> Iterator[str]:
    """What a framework adds to the prompts of several agents is said once."""
    added = {seen.name: _sentences_beyond(seen.prompt, read[seen.name]) for seen in agents if seen.name in read}
    counts = Counter(sentence for sentences in added.values() for sentence in dict.fromkeys(sentences))
    if shared := [sentence for sentence, count in counts.items() if count > 1]:
        yield f"Several prompts are sent with {_quoted(shared)}, which reading the source did not find."
    if unread := [seen.name for seen in agents if seen.prompt and seen.name not in read]:
        yield f"Reading the source found no prompt for {', '.join(unread)}."
    for seen in agents:
        own = [sentence for sentence in added.get(seen.name, ()) if sentence not in shared]
        unsent = _sentences_beyond(read.get(seen.name, ""), seen.prompt)
        if own and unsent:
            yield f"The prompt of {seen.name} is sent with {_quoted(own)}, where the source has {_quoted(unsent)}."
        elif own:
            yield f"The prompt of {seen.name} is sent with {_quoted(own)}, which reading the source did not find."
        elif unsent:
            yield f"The prompt of {seen.name} is sent without {_quoted(unsent)}, which the source has."


def _sentences_beyond(text: str, other: str) -> list[str]:
    whole = plain(other)
    return [statement.text for statement in statements_in(text) if plain(statement.text) not in whole]


def _quoted(sentences: list[str]) -> str:
    more = f" and {plural(len(sentences) - 1, 'more sentence')}" if sentences[1:] else ""
    return f"“{one_line(sentences[0], _QUOTE)}”{more}"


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
