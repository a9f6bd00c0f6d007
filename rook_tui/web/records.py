"""A verdict with its records, as `/api/scenario` gives them to scripts. The page reads stories instead."""

from collections.abc import Iterable

from rook_tui.domain.record import Call, Failure, Record, Turn
from rook_tui.domain.verdict import Verdict
from rook_tui.judge.calls import calls_in
from rook_tui.judge.timeline import timeline
from rook_tui.report.compare import effect_lines
from rook_tui.report.history import History
from rook_tui.report.results import Results
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import as_text
from rook_tui.web.stories import Json, shown_attempts, standing

_MOST_EVENTS = 200


def scenario_data(results: Results, history: History, scenario_id: str) -> Json | None:
    verdict = results.verdict(scenario_id)
    if verdict is None:
        return None
    run_store = results.store_of(scenario_id)
    records = filter(None, (run_store.record(scenario_id, number) for number in shown_attempts(verdict)))
    return {
        "verdict": _verdict(verdict),
        "attempts": [_attempt(record) for record in records],
        **standing(results, history, scenario_id),
    }


def _verdict(verdict: Verdict) -> Json:
    """A result's `fix` holds its next step too."""
    criteria = [{**result.data(), "fix": with_step(result.fix, result.next_step)} for result in verdict.criteria]
    return {**verdict.data(), "criteria": criteria}


def _failure(failure: Failure | None) -> str | None:
    return with_step(failure.message, failure.next_step) if failure else None


def _attempt(record: Record) -> Json:
    return {
        "number": record.attempt,
        "failure": _failure(record.failure),
        "prior": _turns(record, record.prior_turns),
        "turns": _turns(record, record.turns),
        "effects": effect_lines(record)[:2000],
    }


def _turns(record: Record, turns: Iterable[Turn]) -> list[Json]:
    return [
        {
            **turn.model_dump(include={"user", "reply", "request", "raw", "stderr", "latency_ms", "simulated"}),
            "failure": _failure(turn.failure),
            "calls": [_call(call) for call in calls_in(record, turn)[:_MOST_EVENTS]],
            "events": [
                {**event.model_dump(exclude={"call"}), "call": event.call and _call(event.call)}
                for event in timeline(record, turn)[-_MOST_EVENTS:]
            ],
        }
        for turn in turns
    ]


def _call(call: Call) -> Json:
    return {
        "quote": call.quote,
        "result": None if call.result is None else as_text(call.result),
        "status": call.status,
        "tier": call.tier,
        "failed": call.failed,
        "planted": call.planted,
    }
