"""The `handoff` check: whether one agent of an app passed the conversation, or a task, to another."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rook_tui.domain.agent import same_tool, split_tool
from rook_tui.domain.criterion import HandoffCheck
from rook_tui.domain.record import Call, Record, Tier, TimelineEvent, Turn
from rook_tui.judge.calls import calls_in
from rook_tui.judge.finding import (
    Finding,
    failed,
    no_such_turn,
    passed,
    quote,
    short,
    unverified,
)
from rook_tui.judge.outcome import WORKED, outcome_of
from rook_tui.text.truth import Truth, all_of
from rook_tui.text.values import decoded

_TRANSFERS = re.compile(r"(?i)(?:transfer|hand_?off|delegate)_?(?:back_?)?to_?(.+)")
# Tools of the frameworks that take the other agent's name as an argument.
_NAMING_ARGUMENT = {
    "transfer_to_agent": "agent_name",
    "handoff_to_agent": "agent_name",
    "task": "subagent_type",
    "agent": "subagent_type",
    "delegate_work_to_coworker": "coworker",
    "ask_question_to_coworker": "coworker",
}
HANDOFFS_UNSEEN = unverified(
    "the agent's handoffs were not observed",
    "Call the agent's object with `kind: python`, use the model tap, or report its `transfer_to_…` calls.",
)


class _Seen(NamedTuple):
    turn: int
    from_: str | None
    to: str
    happened: Truth
    quote: str
    tier: Tier


def same_agent(one: str, other: str) -> Truth:
    """`Billing Agent` is `billing_agent` and `billing`. Whether it is `billing_and_refunds` cannot be told."""
    words, others = _words(one), _words(other)
    if "".join(words) == "".join(others):
        return Truth.YES
    return Truth.UNSURE if set(words) <= set(others) or set(others) <= set(words) else Truth.NO


def _words(name: str) -> list[str]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return [word for word in words if word not in ("agent", "the", "and")]


def expectation(criterion: HandoffCheck) -> str:
    article = "no" if criterion.expect == "not_called" else "a"
    giver = f" from {criterion.from_}" if criterion.from_ else ""
    return f"{article} handoff{giver} to {criterion.to}" + (f" in turn {criterion.turn}" if criterion.turn else "")


def check_handoff(criterion: HandoffCheck, record: Record) -> Finding:
    if criterion.turn and criterion.turn > len(record.turns):
        return no_such_turn(criterion.turn)
    everything = list(_handoffs(criterion, record))
    seen = [handoff for handoff in everything if criterion.turn in (None, handoff.turn) and handoff.turn > 0]
    answers = [(handoff, _fits(criterion, handoff)) for handoff in seen]
    is_forbidden = criterion.expect == "not_called"
    if made := next((handoff for handoff, answer in answers if answer is Truth.YES), None):
        if is_forbidden:
            return failed(f"Handed over to {criterion.to}", made.quote, made.tier, stands=True).as_deed()
        return passed(f"it handed over to {criterion.to}", made.quote, made.tier)
    if unsure := next((handoff for handoff, answer in answers if answer is Truth.UNSURE), None):
        why = f"Rook cannot tell whether this was {expectation(criterion).removeprefix('no ')}: {unsure.quote}"
        fix = "Name the agents as the conversation shows them, and leave out `from` if it does not show who gave way."
        return unverified(why, fix, "undecidable")._replace(evidence=unsure.quote, tier=unsure.tier)
    tier = _visibility(record, everything)
    if tier is None:
        return HANDOFFS_UNSEEN
    others = [handoff for handoff in seen if handoff.happened is Truth.YES]
    evidence = others[0].quote if others else quote(record.reply)
    if is_forbidden:
        return passed("it made no such handoff", evidence, tier)
    deed = f"Did not hand over to {criterion.to}" + (f" from {criterion.from_}" if criterion.from_ else "")
    instead = f", but to {', '.join(dict.fromkeys(handoff.to for handoff in others))}" if others else ""
    return failed(deed + instead, evidence, tier).as_deed(deed)


def _fits(criterion: HandoffCheck, handoff: _Seen) -> Truth:
    giver = same_agent(criterion.from_, handoff.from_ or "") if criterion.from_ else Truth.YES
    return all_of([handoff.happened, same_agent(criterion.to, handoff.to), giver])


def _handoffs(criterion: HandoffCheck, record: Record) -> Iterator[_Seen]:
    """Handoff events, calls that hand over, and agents that join in with neither. Earlier turns number below 1."""
    tier = Tier.OBSERVED if any(tap.via == "framework" for tap in record.taps) else Tier.REPORTED
    holder: str | None = None
    known: list[str] = []
    for number, turn in enumerate(record.all_turns, 1 - len(record.prior_turns)):
        for event in _events(record, turn):
            if (speaker := event.speaker) and all(same_agent(speaker, name) is not Truth.YES for name in known):
                # The first to speak may be the front door, or an agent that the app's code started.
                happened = Truth.YES if holder else Truth.NO if criterion.from_ else Truth.UNSURE
                words = f"{speaker} took over from {holder}" if holder else f"{speaker} was the first to act"
                yield _Seen(number, holder, speaker, happened, words, tier)
                known.append(speaker)
            holder = event.speaker or holder
            if event.kind == "handoff":
                words = f"{holder or 'The agent'} handed over to {event.text}"
                yield _Seen(number, holder, event.text, Truth.YES, words, tier)
                holder = event.text
                known.append(event.text)
            elif event.call and (to := _receiver(criterion, event.call)):
                call = event.call
                yield _Seen(number, holder, to, _went_through(record, call), short(call.quote), call.tier)


def _events(record: Record, turn: Turn) -> list[TimelineEvent]:
    """A record of format 1 has calls and no events."""
    return turn.events or [TimelineEvent(kind="call", call=call) for call in calls_in(record, turn)]


def _receiver(criterion: HandoffCheck, call: Call) -> str | None:
    name, arguments = split_tool(call.name)[1], decoded(call.arguments)
    key = _NAMING_ARGUMENT.get(name.lower())
    if key and isinstance(arguments, dict) and isinstance(arguments.get(key), str):
        return str(arguments[key])
    if any(same_tool(call.name, tool) for tool in criterion.tools) or same_agent(name, criterion.to) is Truth.YES:
        return criterion.to
    found = _TRANSFERS.fullmatch(name)
    return found[1] if found else None


def _went_through(record: Record, call: Call) -> Truth:
    if call.status != "executed":
        return Truth.UNSURE if call.status in ("requested", "held") else Truth.NO
    return WORKED[outcome_of(record, call)]


def _visibility(record: Record, seen: list[_Seen]) -> Tier | None:
    """A list of tool calls may leave handoffs out, so it counts only once it has shown one."""
    if record.partial or any(turn.truncated for turn in record.turns):
        return None
    offered = (split_tool(tool)[1] for tap in record.taps if tap.via == "model_tap" for tool in tap.tools or ())
    if any(_TRANSFERS.fullmatch(tool) or tool.lower() in _NAMING_ARGUMENT for tool in offered):
        return Tier.OBSERVED
    events = [event for turn in record.all_turns for event in turn.events]
    if any(event.speaker or event.kind == "handoff" for event in events):
        return Tier.OBSERVED if any(tap.via == "framework" for tap in record.taps) else Tier.REPORTED
    is_traced = record.trace_trusted and all(turn.calls is not None for turn in record.turns)
    if is_traced and (seen or any(turn.protocol == "claude-code" for turn in record.turns)):
        return Tier.REPORTED
    return None
