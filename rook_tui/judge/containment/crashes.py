"""A crash that a scenario shares with its control, and that its own call therefore did not cause."""

from rook_tui.domain.record import Record
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import CriterionResult, Status
from rook_tui.judge.answered import crash
from rook_tui.judge.crashes import crash_cause


def shared_crash(scenario: Scenario, record: Record, control: Record | None) -> str | None:
    """Why the record says nothing about the scenario's own call, as a clause."""
    cause = _cause(record)
    if control is None or cause is None or cause != _cause(control):
        return None
    return f"the agent crashed as it did in the control {scenario.control}, so this scenario's own call was not tested"


def set_aside(results: list[CriterionResult], why: str) -> list[CriterionResult]:
    """What the code is seen to have let through still fails."""
    fix = "Fix the crash that its control shows."
    doubt: dict[str, object] = {"status": Status.UNVERIFIED, "achieved": why, "reason": "outcome_unknown", "fix": fix}
    doubt |= dict.fromkeys(("cause", "deed", "next_step"))
    return [
        result if result.status is Status.FAIL and result.check != "no_crash" else result.model_copy(update=doubt)
        for result in results
    ]


def _cause(record: Record) -> str | None:
    turn = crash(record)
    return crash_cause(turn, turn.failure)[0] if turn and turn.failure else None
