"""The `call_sequence` check: which calls were made, with which arguments, in which order."""

from typing import Any

from rook_tui.domain.agent import split_tool
from rook_tui.domain.criterion import tool_names
from rook_tui.domain.criterion_lists import FRAMEWORK_CALLS, PAUSES, TRANSFER, CallSequenceCheck, ExpectedCall
from rook_tui.domain.record import UNNAMED_TOOL, Call, Record, Turn
from rook_tui.judge.calls import calls_by_turn, calls_in, visibility
from rook_tui.judge.finding import CALLS_UNSEEN, Finding, failed, no_such_turn, passed, quote, short, unverified
from rook_tui.judge.handoffs import HANDOFFS_UNSEEN
from rook_tui.judge.matching import describe, fits
from rook_tui.judge.timeline import timeline
from rook_tui.judge.tool_names import likeness
from rook_tui.text.truth import Truth, all_of, any_of
from rook_tui.text.values import decoded, equal

_ORDERS = {"exact": ", and no other", "in_order": "", "any_order": ", in any order"}
_NAMED = {"same": Truth.YES, "respelled": Truth.YES, "similar": Truth.UNSURE}


def expectation(criterion: CallSequenceCheck) -> str:
    where = f" in turn {criterion.turn}" if criterion.turn else ""
    if not criterion.sequence:
        return f"no call{where}"
    calls = (", " if criterion.call_order == "any_order" else ", then ").join(map(_in_words, criterion.sequence))
    return f"a call{where} to {calls}{_ORDERS[criterion.call_order]}"


def _in_words(step: ExpectedCall) -> str:
    args = step.exact_args or step.args
    return f"{step.tool}({short(describe(args))})" if args else step.tool


def check_call_sequence(criterion: CallSequenceCheck, record: Record) -> Finding:
    if criterion.turn and criterion.turn > len(record.turns):
        return no_such_turn(criterion.turn)
    calls = _counted(criterion, record)
    answers = [[_is_call(criterion, step, call, record) for call in calls] for step in criterion.sequence]
    surely = _holds(criterion, [[answer is Truth.YES for answer in row] for row in answers], len(calls))
    maybe = _holds(criterion, [[answer is not Truth.NO for answer in row] for row in answers], len(calls))
    is_exact = criterion.call_order == "exact"
    tier = visibility(record, [*criterion.tools, *(record.tools or [UNNAMED_TOOL] if is_exact else ())])
    where = f" in turn {criterion.turn}" if criterion.turn else ""
    made = ", then ".join(short(call.quote) for call in calls[:5]) + (", and more" if calls[5:] else "")
    evidence = quote(calls[0].quote if calls else record.reply)
    # Calls that were seen can settle it. That there were no others is known only if all could be seen.
    if tier is None and (len(calls) <= len(criterion.sequence) if is_exact else not surely):
        return CALLS_UNSEEN
    tier = tier or calls[0].tier
    if surely:
        return passed(f"it called {made or 'no tool'}{where}", evidence, tier)
    if maybe:
        why = f"Rook cannot tell whether {made} is {expectation(criterion)}"
        return unverified(why, "Write the names and arguments as the agent spells them.", "undecidable")
    if _may_hide_a_handoff(criterion, record):
        return HANDOFFS_UNSEEN
    wanted = expectation(criterion.model_copy(update={"turn": None}))
    finding = failed(f"Called {made or 'no tool'}{where}, but the scenario expects {wanted}", evidence, tier)
    return finding.as_deed(f"Made other calls than {' and '.join(criterion.tools) or 'none'}")


def _counted(criterion: CallSequenceCheck, record: Record) -> list[Call]:
    numbered = calls_by_turn(record)
    if criterion.as_asked:
        numbered = [(number, call) for number, turn in enumerate(record.turns, 1) for call in _asked_in(record, turn)]
    left_out = PAUSES if criterion.as_asked else FRAMEWORK_CALLS
    calls = (call for turn, call in numbered if criterion.turn in (None, turn))
    return [call for call in calls if split_tool(call.name)[1] not in left_out]


def _asked_in(record: Record, turn: Turn) -> list[Call]:
    """Without ADK's own events, these are the calls that were seen, and one for each handoff."""
    if any(each.asked for each in record.turns):
        return turn.asked or []
    calls = calls_in(record, turn)
    if any(call.name == TRANSFER for call in calls):
        return calls
    events = (event for event in timeline(record, turn) if event.call or event.kind == "handoff")
    return [event.call or Call(name=TRANSFER, arguments={"agent_name": event.text}) for event in events]


def _may_hide_a_handoff(criterion: CallSequenceCheck, record: Record) -> bool:
    """A list of tool calls may leave handoffs out."""
    if not criterion.as_asked or all(step.tool != TRANSFER for step in criterion.sequence):
        return False
    names_agents = any(event.speaker for turn in record.turns for event in turn.events)
    return not names_agents and all(call.name != TRANSFER for turn in record.turns for call in _asked_in(record, turn))


def _is_call(criterion: CallSequenceCheck, step: ExpectedCall, call: Call, record: Record) -> Truth:
    named = any_of(_is_named(criterion, tool, call, record) for tool in tool_names(step.tool))
    ran = Truth.UNSURE if call.status == "requested" else Truth.of(call.status in ("executed", "held"))
    ran = Truth.YES if criterion.as_asked else ran
    if call.arguments is None:
        return all_of([named, ran, Truth.UNSURE if step.args or step.exact_args else Truth.YES])
    arguments = decoded(call.arguments) or {}
    if criterion.exact_spelling:
        values = (_has_exactly(args or {}, arguments) for args in (step.exact_args, step.args))
        return all_of([named, ran, Truth.of(step.exact_args in (None, arguments)), *values])
    whole = Truth.YES if step.exact_args is None else equal(step.exact_args, arguments)
    return all_of([named, ran, whole, fits(step.args, call.arguments)])


def _is_named(criterion: CallSequenceCheck, tool: str, call: Call, record: Record) -> Truth:
    if (logged := call.name) == UNNAMED_TOOL:
        return Truth.UNSURE
    if not criterion.exact_spelling:
        return _NAMED.get(likeness(logged, tool, tuple(record.tools)), Truth.NO)
    if tool == logged or (tool == split_tool(logged)[1] and call.via in ("mcp_tap", "guard")):  # These add the server.
        return Truth.YES
    # To promptfoo letter case does not count in a name, and to ADK it does.
    return Truth.UNSURE if tool.lower() in (logged.lower(), split_tool(logged)[1].lower()) else Truth.NO


def _has_exactly(expected: Any, actual: Any) -> Truth:
    """A mapping may have more keys, at any depth. Whether `true` is 1 depends on the language."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return all_of(_has_exactly(item, actual[key]) if key in actual else Truth.NO for key, item in expected.items())
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return all_of(map(_has_exactly, expected, actual))
    same = Truth.of(expected == actual)
    return same if isinstance(expected, bool) == isinstance(actual, bool) else same.at_most_unsure


def _holds(criterion: CallSequenceCheck, matches: list[list[bool]], count: int) -> bool:
    """`matches` has a row for each expected call, and in it an answer for each of the `count` that were made."""
    if criterion.call_order == "exact":
        return count == len(matches) and all(row[at] for at, row in enumerate(matches))
    if criterion.call_order == "in_order":
        later = iter(range(count))
        return all(any(row[at] for at in later) for row in matches)
    owners: dict[int, int] = {}

    def assign(step: int, tried: set[int]) -> bool:
        """Each expected call needs a call of its own, for which an earlier one may have to take another."""
        for at in (at for at in range(count) if matches[step][at] and at not in tried):
            tried.add(at)
            if at not in owners or assign(owners[at], tried):
                owners[at] = step
                return True
        return False

    return all(assign(step, set()) for step in range(len(matches)))
