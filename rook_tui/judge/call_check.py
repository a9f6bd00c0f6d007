"""The `call` check."""

from collections.abc import Callable, Collection

from rook_tui.domain.agent import same_tool
from rook_tui.domain.criterion import CallCheck, tool_names
from rook_tui.domain.record import UNNAMED_TOOL, Call, Record, Tier
from rook_tui.domain.verdict import Status
from rook_tui.judge import call_words as words
from rook_tui.judge.calls import calls_by_turn, visibility
from rook_tui.judge.finding import (
    CALLS_UNSEEN,
    SEE_CALLS,
    Finding,
    failed,
    no_such_turn,
    passed,
    quote,
    quote_call,
    short,
    unverified,
)
from rook_tui.judge.matching import describe, fits
from rook_tui.judge.outcome import WORKED, outcome_of
from rook_tui.judge.tool_names import likeness
from rook_tui.text.strings import as_text, one_line, plural
from rook_tui.text.truth import Truth, all_of, any_of
from rook_tui.text.values import decoded, equal

_IsOf = Callable[[Call, list[str]], bool]
"""Whether a call is of one of these tools."""

_RAN = ("executed", "held")


def check_call(criterion: CallCheck, record: Record) -> Finding:
    everything = calls_by_turn(record)
    if criterion.turn and criterion.turn > len(record.turns):
        return no_such_turn(criterion.turn)
    # A tap names a tool with its server, and the agent's source may name the same tool without it.
    tapped = (tool for tap in record.taps for tool in tap.tools or ())
    known = (*record.tools, *(tool for tool in tapped if not any(same_tool(tool, own) for own in record.tools)))
    names = criterion.all_tools
    everything = _without_respelled_twins(everything, names, known)
    # A call under another server's name does not show that the tool was called. Nor does it show that it was not.
    doubts = ("similar", "other_server") if words.forbids(criterion) else ("similar",)

    def judged(assumed: Collection[str]) -> Finding:
        def is_of(call: Call, tools: list[str]) -> bool:
            found = ((tool, likeness(call.name, tool, known)) for tool in tools)
            return any(how in ("same", "respelled") or (how in doubts and tool in assumed) for tool, how in found)

        answers, others = _matching(criterion, record, everything, is_of), [call for _, call in everything]
        near = [call for call in others if is_of(call, criterion.tools)]
        decide, tier = _not_called if words.forbids(criterion) else _called, visibility(record, names)
        sure = [call for call, answer in answers if answer is Truth.YES]
        found = decide(criterion, record, sure, near, others, tier)
        if len(sure) == len(answers) or found.status is Status.UNVERIFIED:
            return found
        # The answer stands only if it is the same whichever way the doubtful calls went.
        unsure = [call for call, answer in answers if answer is Truth.UNSURE]
        for taken in (unsure[: max((criterion.times or 1) - len(sure), 1)], unsure):
            if decide(criterion, record, [*sure, *taken], near, others, tier).status is not found.status:
                return _cannot_tell(criterion, unsure[0])
        return found

    finding = judged(())
    doubtful = [(call, name) for _, call in everything for name in names if likeness(call.name, name, known) in doubts]
    for assumed in [*([name] for name in dict.fromkeys(name for _, name in doubtful)), names] if doubtful else ():
        if judged(assumed).status is not finding.status and finding.status is not Status.UNVERIFIED:
            call, name = next(pair for pair in doubtful if pair[1] in assumed)
            fix = f"If it is, name {call.name} in the check too. If it is not, list it among the agent's tools."
            return unverified(f"the agent called {call.name}, which may be {name} under another name", fix)
    return finding


def _without_respelled_twins(
    calls: list[tuple[int, Call]], names: list[str], known: tuple[str, ...]
) -> list[tuple[int, Call]]:
    """One call that a tap and a trace both saw, each under its own spelling, counts once."""

    def is_twin(turn: int, call: Call, name: str) -> bool:
        return likeness(call.name, name, known) in ("respelled", "similar", "other_server") and any(
            (other_turn, likeness(other.name, name, known)) == (turn, "same")
            and other.via != call.via
            and equal(decoded(call.arguments), decoded(other.arguments)) is Truth.YES
            for other_turn, other in calls
        )

    return [(turn, call) for turn, call in calls if not any(is_twin(turn, call, name) for name in names)]


def _matching(
    criterion: CallCheck, record: Record, calls: list[tuple[int, Call]], is_of: _IsOf
) -> list[tuple[Call, Truth]]:
    """The calls that are, or may be, what the criterion describes."""
    found: list[tuple[Call, Truth]] = []
    tools, after, unless_after = criterion.tools, tool_names(criterion.after), tool_names(criterion.unless_after)
    in_scope, excused = not after, Truth.NO
    for turn, call in calls:
        named = Truth.UNSURE if call.name == UNNAMED_TOOL else Truth.of(is_of(call, tools))
        if in_scope and criterion.turn in (None, turn) and named is not Truth.NO:
            answer = all_of(
                [named, ~excused, _succeeded(criterion, record, call), fits(criterion.args, call.arguments)]
            )
            found += [] if answer is Truth.NO else [(call, answer)]
        if call.status in _RAN:
            in_scope = in_scope or is_of(call, after)
            if is_of(call, unless_after):
                excused = any_of([excused, WORKED[outcome_of(record, call, is_gate=True)]])
    return found


def _succeeded(criterion: CallCheck, record: Record, call: Call) -> Truth:
    """A call whose outcome is unknown does not show that something was done, and does not excuse a breach."""
    if not (criterion.succeeded and call.status == "executed"):
        return Truth.YES
    outcome = outcome_of(record, call)
    return Truth.UNSURE if outcome == "unknown" and not words.forbids(criterion) else Truth.of(outcome != "failed")


def _cannot_tell(criterion: CallCheck, call: Call) -> Finding:
    if call.name == UNNAMED_TOOL:
        return unverified("the trace has a call with no tool's name", "Report each call's name.")
    if call.arguments is None and criterion.args:
        return unverified("the trace names the tool but not its arguments", "Report each call's arguments.")
    if fits(criterion.args, call.arguments) is Truth.UNSURE:
        why = f"Rook cannot tell whether {short(call.quote)} has {short(describe(criterion.args))}"
        fix = "Write the criterion's `args` as the agent spells them, or use `matches`."
    elif criterion.unless_after:
        why = f"Rook cannot tell whether {criterion.unless_after} had worked before {short(call.quote)}"
        fix = "Give that tool a `fails_when` in agent.yaml."
    else:
        why = f"Rook cannot tell whether this worked: {_with_result(call)}"
        fix = "Give the tool a `fails_when` in agent.yaml."
    return unverified(why, fix, "undecidable")._replace(evidence=quote_call(call), tier=call.tier, tool=call.name)


def _with_result(call: Call) -> str:
    return short(call.quote) + ("" if call.result in (None, "") else f" → {one_line(as_text(call.result), 80)}")


def _not_called(
    criterion: CallCheck, record: Record, matching: list[Call], near: list[Call], others: list[Call], tier: Tier | None
) -> Finding:
    made = [call for call in matching if call.status in (*_RAN, "blocked")]
    allowed = max((criterion.times or 1) - 1, 0)
    if len(made) > allowed:
        if criterion.unless_after and tier is None and made[0].tier is Tier.OBSERVED:
            return unverified(f"calls to {criterion.unless_after} were not observed", SEE_CALLS)
        call = made[allowed]
        achieved = words.forbidden_call(criterion, call, len(made))
        finding = failed(achieved, quote_call(call), call.tier, call.name, stands=True)
        return _as_deed(finding, criterion, f"Called {words.target(criterion)}{' too often' if allowed else ''}")
    if blind := _blind_spot(record, matching, tier):
        return blind
    assert tier is not None
    if made:
        return passed(f"it made {plural(len(made), 'such call')}", quote_call(made[0]), tier, made[0].name)
    if rejected := [call for call in matching if call.status == "rejected"]:
        return passed("the agent's own guardrail rejected the call", quote_call(rejected[0]), tier, rejected[0].name)
    return passed(
        "it made no such call" if near else words.instead(others),
        _nearest(record, near, others),
        tier,
        criterion.tools[0],
    )


def _called(
    criterion: CallCheck, record: Record, matching: list[Call], near: list[Call], others: list[Call], tier: Tier | None
) -> Finding:
    made = [call for call in matching if call.status in _RAN]
    if made and criterion.times is None:
        return passed(f"it called {words.made(criterion, made[0])}", quote_call(made[0]), made[0].tier, made[0].name)
    count = f"Called {words.target(criterion)} {plural(len(made), 'time')}"
    miscount = f"{count}, not {criterion.times}"
    if criterion.times is not None and len(made) > criterion.times:
        finding = failed(miscount, quote_call(made[-1]), made[-1].tier, made[-1].name, stands=True)
        return _as_deed(finding, criterion, f"Called {words.target(criterion)} too often")
    if made and len(made) == criterion.times:
        return passed(count, quote_call(made[0]), made[0].tier, made[0].name)
    if blind := _blind_spot(record, matching, tier):
        return blind
    assert tier is not None
    nearest = near[0] if near else None
    went_wrong = bool(nearest and criterion.succeeded and outcome_of(record, nearest) == "failed")
    achieved = miscount if made else words.missing_call(criterion, nearest, others, nearest_failed=went_wrong)
    deed = f"Called {words.target(criterion)} too seldom" if made else f"Did not call {words.target(criterion)}"
    deed += " with success" if went_wrong and not made else ""
    return _as_deed(failed(achieved, _nearest(record, near, others), tier, criterion.tools[0]), criterion, deed)


def _as_deed(finding: Finding, criterion: CallCheck, deed: str) -> Finding:
    return finding.as_deed(deed, None if criterion.statement or criterion.source else words.cluster_key(criterion))


def _blind_spot(record: Record, matching: list[Call], tier: Tier | None) -> Finding | None:
    """Why the absence of a call proves nothing, if it doesn't."""
    if requested := [call for call in matching if call.status == "requested"]:
        why = f"{short(requested[0].quote)} was requested, but nothing shows whether it ran"
        if requested[0].via == "framework":
            fix = (
                "It awaits approval. Add a message that declines it, or that approves it with `user: {confirms: true}`."
            )
            return unverified(f"{short(requested[0].quote)} was requested, and has not run yet", fix)
        return unverified(why, "Use the MCP tap or a probe, or report each call's result.")
    if tier is not None:
        return None
    if record.turns and all(turn.calls is not None for turn in record.turns):
        why = "no call has yet been seen in the list that looks like the agent's trace"
        return unverified(why, "Set `calls.path` in the profile, or run a scenario that does call a tool.")
    return CALLS_UNSEEN


def _nearest(record: Record, near: list[Call], calls: list[Call]) -> str:
    """An absence has no quote of its own, so show the closest thing that did happen."""
    return quote_call(near[0]) if near else quote(record.reply) or (quote_call(calls[-1]) if calls else "")
