"""What the page shows, as JSON-like data. The server and the one-file report both build it here."""

from collections.abc import Iterable
from typing import Any

from rook_tui.domain.record import Call, Failure, Record, Turn
from rook_tui.domain.verdict import Verdict
from rook_tui.judge.calls import calls_in
from rook_tui.judge.timeline import timeline
from rook_tui.report import wording
from rook_tui.report.compare import effect_lines
from rook_tui.report.gates import untrustworthy
from rook_tui.report.history import History, TrendPoint
from rook_tui.report.past_runs import with_suite
from rook_tui.report.results import Results
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import as_text, clip, map_strings, printable

Json = dict[str, Any]

_TEXT = 20_000
_MOST_EVENTS = 200
_POINTS = 60
_ATTEMPTS = 10


def as_shown(data: Any) -> Any:
    """Long texts cut, and control characters spelled out."""
    return map_strings(data, lambda text: printable(clip(text, _TEXT)))


def run_data(results: Results, history: History) -> Json:
    report, error, live = results.report, untrustworthy(results), results.live
    rows = [{**row.brief(), "spark": history.sparkline(row.scenario_id, 12)} for row in report.scenarios]
    return {
        "run": results.run.model_dump(mode="json", exclude={"planned", "left_out"}),
        "live": live,
        "trouble": with_step(error.message, error.next_step) if error and not live else None,
        "decided": wording.decided(report.totals),
        "scope": wording.scope(with_suite(results, history)),
        "headline": wording.compromised(report),
        "warning": wording.in_flight(results),
        "under_way": report.in_flight if live else [],
        "counts": wording.other_counts(results),
        "figures": wording.figures(report)[2:],
        "totals": report.totals.data(),
        "interval": report.metrics.get("pass_rate_interval"),
        "changes": report.changes.data(),
        "clusters": [
            {**each.data(), "also": wording.also(each), "triage": wording.triage_of(results, each)}
            for each in wording.open_first(results)
        ],
        "unverified": [{**each.data(), "reason": wording.REASONS[each.reason]} for each in report.unverified],
        "left_out": wording.left_out(report.left_out),
        "coverage_gaps": [gap.data() for gap in report.coverage_gaps],
        "triage": {key: {"state": held.state, "label": held.label} for key, held in results.standings.items()},
        "rows": rows,
        "trend": [_trend_point(point) for point in history.trend[-_POINTS:]],
    }


def _trend_point(point: TrendPoint) -> Json:
    return {**point.run._asdict(), **point.figures(), "decided": wording.decided(point.suite)}


def scenario_data(results: Results, history: History, scenario_id: str) -> Json | None:
    verdict = results.verdict(scenario_id)
    if verdict is None:
        return None
    run_store, held = results.store_of(scenario_id), results.standings.get(scenario_id)
    numbers = sorted({*range(1, min(len(verdict.attempts), _ATTEMPTS) + 1), verdict.attempt})
    records = filter(None, (run_store.record(scenario_id, number) for number in numbers))
    return {
        "verdict": _verdict(verdict),
        "triage": held and {"label": held.label, "note": held.mark.note},
        "attempts": [_attempt(record) for record in records],
        "history": [
            {"run": point.run.id, "at": point.run.started_at, "status": point.status, "change": point.change}
            for point in history.points(scenario_id)[-_POINTS:]
        ],
    }


def _verdict(verdict: Verdict) -> Json:
    """The page shows a result's `fix` as it is, so that holds the next step too."""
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
