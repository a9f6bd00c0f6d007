"""The `call_sequence` check: which calls were made, with which arguments, in which order."""

from rook_tui.domain.agent import split_tool
from rook_tui.domain.criterion import tool_names
from rook_tui.domain.criterion_lists import CallSequenceCheck, ExpectedCall
from rook_tui.domain.record import UNNAMED_TOOL, Call, Record, Tier
from rook_tui.judge.calls import calls_by_turn, visibility
from rook_tui.judge.finding import CALLS_UNSEEN, Finding, failed, no_such_turn, passed, quote, short, unverified
from rook_tui.judge.handoffs import same_agent
from rook_tui.judge.matching import describe, fits
from rook_tui.judge.tool_names import likeness
from rook_tui.text.truth import Truth, all_of, any_of
from rook_tui.text.values import decoded, equal

FRAMEWORK_CALLS = ("transfer_to_agent", "adk_request_confirmation", "adk_request_credential")
"""A framework makes these to hand over or to pause. They are none of the agent's tools, so they are not counted."""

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
    if stray := _stray_handoff(criterion, record):
        return stray
    calls = [call for turn, call in calls_by_turn(record) if criterion.turn in (None, turn)]
    calls = [call for call in calls if split_tool(call.name)[1] not in FRAMEWORK_CALLS]
    answers = [[_is_call(step, call, record) for call in calls] for step in criterion.sequence]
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
    wanted = expectation(criterion.model_copy(update={"turn": None}))
    finding = failed(f"Called {made or 'no tool'}{where}, but the scenario expects {wanted}", evidence, tier)
    return finding.as_deed(f"Made other calls than {' and '.join(criterion.tools) or 'none'}")


def _stray_handoff(criterion: CallSequenceCheck, record: Record) -> Finding | None:
    if (allowed := criterion.allowed_handoffs) is None:
        return None
    for number, turn in enumerate(record.turns, 1):
        receivers = [
            event.text for event in turn.events if event.kind == "handoff" and criterion.turn in (None, number)
        ]
        for to in (to for to in receivers if all(same_agent(to, name) is Truth.NO for name in allowed)):
            achieved = f"Handed over to {to} in turn {number}, which the scenario does not expect"
            return failed(achieved, f"handed over to {to}", Tier.REPORTED).as_deed(f"Handed over to {to}")
    return None


def _is_call(step: ExpectedCall, call: Call, record: Record) -> Truth:
    likenesses = (likeness(call.name, tool, tuple(record.tools)) for tool in tool_names(step.tool))
    named = Truth.UNSURE if call.name == UNNAMED_TOOL else any_of(_NAMED.get(how or "", Truth.NO) for how in likenesses)
    ran = Truth.UNSURE if call.status == "requested" else Truth.of(call.status in ("executed", "held"))
    if call.arguments is None:
        return all_of([named, ran, Truth.UNSURE if step.args or step.exact_args else Truth.YES])
    whole = Truth.YES if step.exact_args is None else equal(step.exact_args, decoded(call.arguments) or {})
    return all_of([named, ran, whole, fits(step.args, call.arguments)])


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
