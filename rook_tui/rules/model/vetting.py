"""Checking a model's proposal: its sentence, tools and parameters exist, and its examples pass and fail."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Call, Record, TimelineEvent, Turn
from rook_tui.domain.rule import Rule, Sentence
from rook_tui.domain.rule_flaws import flaws_of
from rook_tui.judge.rules.check import check_rules
from rook_tui.rules.model.proposals import ExampleStep, Proposal
from rook_tui.rules.schema import slug
from rook_tui.rules.sentences import comparable
from rook_tui.store.documents import explain
from rook_tui.text.strings import one_line
from rook_tui.text.values import decoded


class RejectedError(Exception):
    """Its message is a clause that says what is wrong with the proposal."""


def vetted(proposal: Proposal, agent: Agent, offered: Sequence[Sentence]) -> Rule:
    """The rule, in its sentence's own words."""
    sentence = _cited(proposal, offered)
    try:
        rule = Rule.model_validate({"text": sentence.text, "source": sentence.source, **_keys(proposal)})
    except ValidationError as error:
        raise RejectedError(explain(error, editable=False).rstrip(".")) from error
    if flaw := next(flaws_of(rule, agent), None):
        raise RejectedError(flaw.message.partition(". ")[0])
    if rule.demands:
        _check_examples(rule, proposal, agent)
    return rule


def _cited(proposal: Proposal, offered: Sequence[Sentence]) -> Sentence:
    at_its_line = [sentence for sentence in offered if sentence.source == proposal.source.strip()]
    for sentence in at_its_line:
        if comparable(sentence.text) == comparable(proposal.text):
            return sentence
    raise RejectedError(f"its words are not those of an unread sentence at {one_line(proposal.source, 80)}")


def _keys(proposal: Proposal) -> dict[str, Any]:
    same = {pair.mine: pair.theirs for pair in proposal.after_same}
    after = {"tool": list(proposal.after_tools), "same": same, "where": proposal.after_where}
    secret = {
        "values": list(proposal.never_say_values),
        "tool": proposal.never_say_tool,
        "path": proposal.never_say_path,
    }
    return _given(
        {
            "id": slug(proposal.id),
            "status": "proposed",
            "topic": "" if proposal.topic == "none" else proposal.topic,
            "tool": list(proposal.tools),
            "when": proposal.when,
            "require": proposal.require,
            "after": _given(after),
            "confirm": proposal.confirm,
            "at_most": _given({"times": proposal.at_most_times, "per": list(proposal.at_most_per)}),
            "never": proposal.never,
            "grounded": list(proposal.grounded),
            "never_say": _given(secret),
        }
    )


def _given(keys: dict[str, Any]) -> dict[str, Any]:
    """Structured output has no optional fields, so an empty value stands for one that is left out."""
    return {key: value for key, value in keys.items() if value}


def _check_examples(rule: Rule, proposal: Proposal, agent: Agent) -> None:
    (keeping,) = check_rules([rule], _record(proposal.keeps, agent, "keeps"), agent)
    # A ban is kept by the absence of a call or a value. Any other rule must have come up.
    is_a_ban = rule.never or not rule.is_about_calls
    if keeping.state != "kept" and not (keeping.state == "untested" and is_a_ban):
        raise RejectedError(f"the example that should keep it does not ({keeping.finding.achieved})")
    (breaking,) = check_rules([rule], _record(proposal.breaks, agent, "breaks"), agent)
    if breaking.state != "broken":
        raise RejectedError(f"the example that should break it does not ({breaking.finding.achieved})")


def _record(steps: Sequence[ExampleStep], agent: Agent, name: str) -> Record:
    if not steps:
        raise RejectedError(f"it has no example that {name} it")
    turns: list[Turn] = []
    for step in steps:
        if step.kind == "user" or not turns:
            said = step.text if step.kind == "user" else ""
            turns.append(Turn(user=said, calls=[], events=[TimelineEvent(kind="user", text=said)]))
        turn = turns[-1]
        if step.kind == "agent":
            turn.reply = step.text
            turn.events.append(TimelineEvent(kind="agent", text=step.text))
        elif step.kind == "call":
            call = _call(step, agent)
            turn.calls = [*(turn.calls or ()), call]
            turn.events.append(TimelineEvent(kind="call", call=call))
    tools = {tool.full_name: tool.write for tool in agent.tools}
    return Record(scenario_id=name, turns=turns, trace_trusted=True, tools=tools, fails_when=agent.fails_when)


def _call(step: ExampleStep, agent: Agent) -> Call:
    name, arguments = step.text.strip(), decoded(step.arguments or "{}")
    if agent.knows_all_tools and not agent.tool(name):
        raise RejectedError(f"an example calls `{one_line(name, 60)}`, which is none of the agent's tools")
    if not isinstance(arguments, dict):
        raise RejectedError(f"an example gives {one_line(name, 60)} arguments that are not a JSON object")
    return Call(name=name, arguments=arguments, result=decoded(step.result) if step.result else None)
