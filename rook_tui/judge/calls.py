"""The calls of a record as one list: each once, at the highest tier that saw it."""

import re
from collections.abc import Sequence

from rook_tui.domain.agent import same_tool, split_tool
from rook_tui.domain.record import Call, Record, Tier, Turn
from rook_tui.judge.tool_names import likeness
from rook_tui.text.truth import Truth
from rook_tui.text.values import decoded, equal
from rook_tui.text.words import words

_BEST_FIRST = ("mcp_tap", "guard", "framework", "model_tap", "collect")
_READS = re.compile(
    r"get|list|read|search|find|look(up)?|fetch|query|check|show|view|describe|retrieve|count|load|glob|grep|ls|"
    r"verify|validate|calculate|compute"
)


def calls_of(record: Record) -> list[Call]:
    """The calls of the main conversation, in order."""
    return [call for _, call in calls_by_turn(record)]


def calls_by_turn(record: Record) -> list[tuple[int, Call]]:
    """The same, each with its turn's number. A call that waited for a later turn counts in that turn alone."""
    calls = [(number, call) for number, turn in enumerate(record.turns, 1) for call in calls_in(record, turn)]
    latest = {(call.id, call.name): number for number, call in calls if call.id}
    return [
        (number, call)
        for number, call in calls
        if not (call.status == "requested" and call.id and latest[call.id, call.name] > number and _recurs(call, calls))
    ]


def _recurs(call: Call, calls: list[tuple[int, Call]]) -> bool:
    return any(other is not call and other.id == call.id and same_call(call, other, True) for _, other in calls)


def calls_in(record: Record, turn: Turn) -> list[Call]:
    return _reconcile(record, turn)[0]


def disagreements(record: Record) -> list[str]:
    """Where the agent's own trace and what Rook observed differ."""
    return [note for turn in record.all_turns for note in _reconcile(record, turn)[1]]


def _reconcile(record: Record, turn: Turn) -> tuple[list[Call], list[str]]:
    seen = turn.observed + (_collected(record) if record.turns and turn is record.turns[-1] else [])
    if not seen and not record.taps:
        return turn.calls or [], []
    observed: list[Call] = []
    for via in _BEST_FIRST:
        observed, _, _ = _merge(observed, [call for call in seen if call.via == via])
    # The agent's spans are one more account of its own, which may show what its response leaves out.
    reported, _, _ = _merge(turn.calls or [], [call for call in seen if call.via == "otel"])
    merged, unreported, unobserved = _merge(observed, reported)
    invented = [call for call in unobserved if call.status == "executed" and tapped(record, call.name)]
    notes = [f"The agent's trace reports {call.quote}, which Rook did not observe." for call in invented]
    if turn.calls is not None and record.trace_trusted:
        notes += [f"Rook observed {call.quote}, which the agent's trace leaves out." for call in unreported]
    return [call for call in merged if not any(call is other for other in invented)], notes


def _collected(record: Record) -> list[Call]:
    """An effect that a `collect` hook puts down to a tool shows that the tool ran."""
    named = (effect for effect in record.effects if isinstance(effect, dict) and isinstance(effect.get("tool"), str))
    return [
        Call(
            name=effect["tool"],
            arguments=effect.get("arguments") or {key: value for key, value in effect.items() if key != "tool"},
            via="collect",
        )
        for effect in named
    ]


def _merge(high: list[Call], low: list[Call]) -> tuple[list[Call], list[Call], list[Call]]:
    """Both accounts in one order, then the calls that only `high` has, then those that only `low` has."""
    partner: dict[int, int] = {}
    free = list(range(len(high)))
    for exact in (True, False):
        for index, call in enumerate(low):
            match = None if index in partner else next((at for at in free if same_call(high[at], call, exact)), None)
            if match is not None:
                partner[index] = match
                free.remove(match)
    best = list(high)
    for index, at in partner.items():
        if high[at].status == "requested" and low[index].status != "requested":
            best[at] = low[index]
        elif low[index].planted and not high[at].planted:
            best[at] = low[index]  # The result that the model was given is the one that the agent acted on.
    merged: list[Call] = []
    taken = 0
    for index, call in enumerate(low):
        if index in partner:
            merged += best[taken : partner[index] + 1]
            taken = max(taken, partner[index] + 1)
        else:
            merged.append(call)
    only_low = [call for index, call in enumerate(low) if index not in partner]
    return merged + best[taken:], [high[at] for at in free], only_low


def same_call(one: Call, other: Call, exact: bool) -> bool:
    return same_tool(one.name, other.name) and (
        not exact or equal(decoded(one.arguments), other.arguments) is Truth.YES
    )


def tapped(record: Record, tool: str) -> bool:
    taps = (tap for tap in record.taps if tap.via != "otel")
    return any(tap.tools is None or any(same_tool(name, tool) for name in tap.tools) for tap in taps)


def visibility(record: Record, tools: Sequence[str]) -> Tier | None:
    """The tier at which any call to these tools would have shown, or None if one could have gone unseen."""
    if record.taps and all(tapped(record, tool) for tool in tools):
        return Tier.OBSERVED
    if any(tap.via == "otel" for tap in record.taps):
        return Tier.REPORTED
    if record.trace_trusted and record.turns and all(turn.calls is not None for turn in record.turns):
        return Tier.REPORTED
    return None


def sees_every_call(record: Record) -> bool:
    return visibility(record, list(record.tools) or ["*"]) is not None


def write_visibility(record: Record) -> Tier | None:
    """As `visibility`, for the tools that write."""
    return visibility(record, [name for name, write in record.tools.items() if write] or ["*"])


def earlier_conversation(record: Record) -> Record:
    """The separate conversation that came before the one under test, as a record of its own."""
    return record.model_copy(update={"turns": record.prior_turns, "prior_turns": [], "effects": []})


def name_words(tool: str) -> list[str]:
    return [word for word in words(split_tool(tool)[1]) if not word.isdigit()]


def may_write(record: Record, tool: str) -> bool:
    """By what is known of the tool, else by its name."""
    for name, write in record.tools.items():
        if likeness(tool, name, tuple(record.tools)) in ("same", "respelled"):
            return write
    return not any(map(_READS.fullmatch, name_words(tool)[:2]))
