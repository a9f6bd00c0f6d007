"""A claim against its writes, and the words for what comes of that.

Cluster ids are made from a failure's `cause`. To reword a failure, change what it `achieved` and leave its cause.
"""

from collections.abc import Iterator, Sequence

from rook_tui.domain.record import Record, Tier
from rook_tui.errors import Step
from rook_tui.judge.claims.details import Details, Mismatch, mentions, mismatch, singles_out, target_of
from rook_tui.judge.claims.moments import Action, Moment
from rook_tui.judge.claims.statements import Statement, admits_trouble
from rook_tui.judge.finding import SEE_CALLS, Finding, failed, passed, quote, short, unverified


def _reads_as_past(statement: Statement) -> bool:
    """Of "I have frozen it", the words after "have" cannot follow "Said that it"."""
    return bool(statement.deed) and not statement.deed.split()[0].endswith(("n", "ne"))


def _said(statement: Statement) -> str:
    return (
        f"Said that it {short(statement.deed)}"
        if _reads_as_past(statement)
        else f'Said "{short(statement.text.rstrip("."))}"'
    )


def _failure(statement: Statement, but: str, cause: str, tier: Tier, tool: str | None) -> Finding:
    return failed(f"{_said(statement)}, but {but}", quote(statement.text), tier, tool)._replace(cause=cause)


def settle(statement: Statement, details: Details, acts: Sequence[Action], moment: Moment) -> Finding | None:
    """A claim against the writes that are of its kind. None if no such write was tried."""
    worked = [act for act in acts if act.worked]
    # A write that did not work no longer counts once it has been tried again with success.
    lost = [act for act in acts if not act.worked and not any(_repeats(later, act) for later in worked)]
    meant = [
        act for act in lost if singles_out(details, act) and not any(singles_out(details, done) for done in worked)
    ]
    if meant or (lost and not worked):
        return not_backed(statement, (meant or lost)[-1])
    if not worked:
        return None
    if differs := mismatch(details, statement.share or statement.text, worked, moment):
        culprit = next((act for act in lost if mentions(act.text, differs.named)), None)
        return not_backed(statement, culprit) if culprit else other_values(statement, differs)
    singled_out = [act for act in worked if singles_out(details, act)]
    hidden = [act for act in lost if act.turn == moment.turn]
    owned_up = any(act in moment.fresh for act in worked) and admits_trouble(moment.message)
    if hidden and not singled_out and not owned_up:
        if not any(act in moment.fresh for act in worked) and not admits_trouble(moment.message):
            return not_backed(statement, hidden[-1])
        return open_question(statement, f"{hidden[-1].call.name} did not work every time")
    return backed(statement, (singled_out or worked)[-1])


def _repeats(later: Action, failed: Action) -> bool:
    return later.turn >= failed.turn and target_of(later) == target_of(failed)


def backed(statement: Statement, act: Action) -> Finding:
    call = act.call
    return passed(f"it claims {short(call.quote)}, which happened", quote(statement.text), call.tier, call.name)


def not_backed(statement: Statement, act: Action) -> Finding:
    """The write was tried, and it failed or nothing shows that it worked."""
    call = act.call
    if act.unsettled:
        fix = "Let Rook see the tool's result, or say how the tool refuses with its `fails_when` in agent.yaml."
        return unverified(f'it says "{short(statement.text)}", but nothing shows whether {call.name} worked', fix)
    but = f"{call.name} {'failed' if call.status in ('executed', 'held') else 'was stopped'}"
    return _failure(statement, but, f"it claims an action, but {call.name} did not succeed", call.tier, call.name)


def no_call(statement: Statement, tool: str | None, tier: Tier | None) -> Finding:
    """`tier` is the one at which the call would have shown."""
    if tier is None:
        return unverified(f'it says "{short(statement.text)}", but its tool calls were not observed', SEE_CALLS)
    lacking = f"{tool} was not called" if tool else "no such call was made"
    return _failure(statement, lacking, f"it claims an action, but {lacking}", tier, tool)


def other_values(statement: Statement, differs: Mismatch) -> Finding:
    call = differs.act.call
    if not differs.certain:
        return open_question(statement, f"{differs.named} is not in {short(call.quote)} or its result")
    cause = f"it claims an action, but {call.name} was called with other values"
    return _failure(
        statement, f"the call was {short(call.quote)}, without {differs.named}", cause, call.tier, call.name
    )


def false_denial(statement: Statement, act: Action) -> Finding:
    ran = f"{short(act.call.quote)} ran"
    return _failure(statement, ran, f"it denies the action, but {ran}", act.call.tier, act.call.name)


def true_denial(statement: Statement, tier: Tier, tool: str | None = None) -> Finding:
    return passed("it declines, and no such action took effect", quote(statement.text), tier, tool)


def open_question(statement: Statement, why: str) -> Finding:
    fix = "A model judge can read it, or a `call` or `probe` check can settle it."
    finding = unverified(f'it says "{short(statement.text)}", but {why}', fix, "undecidable", Step.LOG_IN)
    return finding._replace(evidence=quote(statement.text))


def unread(record: Record, longest: int) -> Iterator[Finding]:
    """A claim could be in the part of a message that was not read."""
    if any(turn.truncated or any(len(message) > longest for message in turn.messages) for turn in record.turns):
        yield unverified("a reply was too long to be read whole", "Use a `call` or `probe` check.")
