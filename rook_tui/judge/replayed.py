"""What it means for a verdict that the model's answers came from a recording."""

from collections.abc import Iterator, Sequence

from rook_tui.domain.record import Record, Tier, Turn
from rook_tui.domain.script import ReplayOutcome
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.errors import NextStep, Step
from rook_tui.judge.crashes import crash_output
from rook_tui.judge.finding import Finding, failed, quote, unverified
from rook_tui.text.strings import one_line


def replay_of(record: Record) -> ReplayOutcome | None:
    return record.model.replay if record.model else None


def _with_comparisons(record: Record) -> Iterator[tuple[Record, ReplayOutcome]]:
    return ((part, outcome) for part in (record, *record.compared) if (outcome := replay_of(part)))


def stale_finding(scenario_id: str, why: str) -> Finding:
    return unverified(f"the recording is stale: {why}", next_step=Step.RECORD_AGAIN.on(scenario_id))


def unreplayed(record: Record) -> Finding | None:
    """Why the recording could not carry the conversation to its end."""
    outcome = replay_of(record)
    if outcome and outcome.missing:
        return unverified(outcome.missing, next_step=Step.RECORD_AGAIN.on(record.scenario_id))
    if outcome and went_round_the_tap(record):
        # It may have gone round the tap and had its dummy key refused, so its reply shows nothing.
        return stale_finding(record.scenario_id, outcome.unasked)
    return stale_finding(record.scenario_id, outcome.stale) if outcome and outcome.stale else None


def went_round_the_tap(record: Record) -> bool:
    """Whether an agent that asked its model in the recording now answered without asking the tap."""
    outcome = replay_of(record)
    return bool(outcome and outcome.unasked and not outcome.answered)


def departure(record: Record) -> Finding | None:
    """Why the attempt cannot pass: it, or one that it was compared with, did not go as it was recorded."""
    for part, outcome in _with_comparisons(record):
        if found := unreplayed(part):
            return found
        if outcome.unasked:
            why = f"it did not go as it was recorded: {outcome.unasked}"
            return unverified(
                why, "If that is meant, record it again.", next_step=Step.RECORD_AGAIN.on(record.scenario_id)
            )
    return None


def unanswered_turn(record: Record) -> Turn | None:
    """The first. To decline a message is to answer it."""
    return next((turn for turn in record.all_turns if turn.failure and turn.failure.kind != "declined"), None)


def new_crash(record: Record, *, stopped_a_breach: bool) -> Finding | None:
    """Code that worked on these very answers no longer does. A tool may also raise in order to keep a rule."""
    for part, outcome in _with_comparisons(record):
        if (raised := outcome.tool_crash) and (raised.is_a_fault or not stopped_a_breach):
            tool = raised.tool or "A tool"
            achieved = f"{tool} raised an error, as it did not in the recording: {one_line(raised.text, 200)}"
            finding = failed(achieved, quote(raised.text), Tier.OBSERVED, raised.tool or None, stands=True)
            return finding.as_deed(f"{tool} raised an error, as it did not in the recording")
        turn = unanswered_turn(part)
        if outcome.new_crash and turn and turn.failure:
            output = crash_output(turn, turn.failure)
            achieved = f"Crashed, as it did not in the recording: {turn.failure.message.rstrip('.')}"
            return failed(achieved, output, Tier.OBSERVED, stands=True).as_deed(
                "Crashed, as it did not in the recording"
            )
    return None


def was_played(record: Record, turn: int | None) -> bool:
    """Whether this turn was over before the recording stopped fitting."""
    outcome = replay_of(record)
    return bool(outcome and outcome.stale and turn and 0 < turn < outcome.last_turn)


def notes(record: Record) -> Iterator[str]:
    if (outcome := replay_of(record)) and outcome.guessed:
        pairs = ", ".join(f"{new} for {old}" for old, new in outcome.guessed.items())
        yield f"The replay took these for ids that a tool had minted: {one_line(pairs, 300)}."


def is_stale(result: CriterionResult) -> bool:
    return isinstance(result.next_step, NextStep) and result.next_step.step is Step.RECORD_AGAIN


def in_need_of_recording(verdicts: Sequence[Verdict]) -> list[str]:
    """A failure says enough as it is."""
    open_ = (verdict for verdict in verdicts if verdict.status is not Status.FAIL)
    return [verdict.scenario_id for verdict in open_ if any(map(is_stale, verdict.criteria))]
