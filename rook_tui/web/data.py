"""A run as JSON-like data, for the page's heading and lists. The server and the one-file report both build it here."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from rook_tui.domain.report import ChangedWrites, Cluster, Report
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.report import wording
from rook_tui.report.coverage import gaps_in_brief
from rook_tui.report.gates import untrustworthy
from rook_tui.report.history import History, TrendPoint
from rook_tui.report.past_runs import with_suite
from rook_tui.report.results import Results
from rook_tui.report.story.passages import visible
from rook_tui.store.runs import RunStore
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import clip, map_strings, natural_key, one_line, sentence
from rook_tui.web.stories import POINTS, Json, Storyteller, page_id

_TEXT = 20_000
_QUOTED_RULES = 90
_EARLIER_FAILURES = 200


def as_shown(data: Any) -> Any:
    """Long texts cut, and control and invisible characters spelled out."""
    return map_strings(data, lambda text: visible(clip(text, _TEXT)))


def run_data(teller: Storyteller, history: History) -> Json:
    results = with_suite(teller.results, history)
    report, error, live = results.report, untrustworthy(results), results.live
    rows = [
        {**row.brief(), "scenario_id": page_id(row.scenario_id), "spark": history.sparkline(row.scenario_id, 12)}
        for row in report.scenarios
    ]
    return {
        "run": results.run.model_dump(mode="json", exclude={"planned", "left_out"}),
        "live": live,
        "noun": report.totals.noun,
        "trouble": with_step(error.message, error.next_step) if error and not live else None,
        "decided": wording.decided(report.totals),
        "scope": wording.scope(results),
        "partial": wording.partial(results),
        "suite": _suite(results, history),
        "headline": wording.compromised(report),
        "warning": wording.in_flight(results),
        "under_way": report.in_flight if live else [],
        "counts": wording.other_counts(results),
        "figures": wording.figures(results)[2:],
        "totals": report.totals.data(),
        "interval": report.metrics.get("pass_rate_interval"),
        "changes": report.changes.data(),
        "changed_writes": [_changed_writes(change) for change in report.changed_writes],
        "clusters": [
            _cluster(teller, cluster, quote_rule=number < _QUOTED_RULES)
            for number, cluster in enumerate(wording.open_first(results))
        ],
        "unverified": [
            {**group.data(), "reason": wording.REASONS[group.reason], "scenario_ids": _ids(group.scenario_ids)}
            for group in report.unverified
        ],
        "undecided": _undecided(report),
        "secrets_sent": [{**sent.data(), "scenario_ids": _ids(sent.scenario_ids)} for sent in report.secrets_sent],
        "review": [{**review.data(), "scenario_ids": _ids(review.scenario_ids)} for review in report.review],
        "rules": [rule.data() for rule in report.rules],
        "untested_rules": report.untested_rules,
        "left_out": wording.left_out(report.left_out),
        "coverage_gaps": [gap.data() for gap in report.coverage_gaps],
        "gaps_in_brief": [gap.data() for gap in gaps_in_brief(report.coverage_gaps)],
        "triage": {page_id(key): {"state": held.state, "label": held.label} for key, held in results.standings.items()},
        "rows": rows,
        "trend": [_trend_point(point) for point in history.trend[-POINTS:]],
    }


def _ids(scenario_ids: Iterable[str]) -> list[str]:
    return list(map(page_id, scenario_ids))


def _suite(results: Results, history: History) -> Json | None:
    """The suite's numbers where they are not simply this run's, with the failures that stand from earlier runs."""
    if results.suite is None or wording.suite(results) is None:
        return None
    failing = {
        name: point.run.id
        for name, point in history.latest().items()
        if point.status is Status.FAIL and point.run.id != results.run.id
    }
    runs = results.stores[-1].dir.parent
    listed = sorted(failing, key=natural_key)[:_EARLIER_FAILURES]
    return {
        **results.suite.data(),
        "headline": wording.decided(results.suite),
        "earlier_failures": [_earlier_failure(RunStore(runs / failing[name]), name) for name in listed],
        "more_failures": len(failing) - len(listed),
    }


def _earlier_failure(run_store: RunStore, scenario_id: str) -> Json:
    verdict = None
    with suppress(RookError):  # A damaged verdict says so when it is opened.
        verdict = run_store.verdict(scenario_id)
    return {"scenario_id": scenario_id, "run": run_store.id, "title": one_line(verdict.title) if verdict else ""}


def _changed_writes(change: ChangedWrites) -> Json:
    before, after = Counter(change.before), Counter(change.after)
    return {**change.data(), "now": list((after - before).elements()), "no_longer": list((before - after).elements())}


def _cluster(teller: Storyteller, cluster: Cluster, *, quote_rule: bool) -> Json:
    return {
        **cluster.data(),
        "scenario_ids": _ids(cluster.scenario_ids),
        "rule": teller.broken_rule(cluster.scenario_ids[0]) if quote_rule else None,
        "also": wording.also(cluster),
        "triage": wording.triage_of(teller.results, cluster),
    }


def _undecided(report: Report) -> list[Json]:
    """Each Unable to Verify once: under the first reason that lists it, or else under its own summary."""
    waiting = {row.scenario_id: row for row in report.scenarios if row.status is Status.UNVERIFIED}
    groups = []
    for group in report.unverified:
        if ids := [name for name in group.scenario_ids if waiting.pop(name, None)]:
            groups.append({"detail": sentence(group.detail), "fix": group.fix, "scenario_ids": _ids(ids)})
    by_summary = defaultdict(list)
    for row in waiting.values():
        by_summary[sentence(row.summary)].append(row.scenario_id)
    return groups + [{"detail": detail, "fix": "", "scenario_ids": _ids(ids)} for detail, ids in by_summary.items()]


def _trend_point(point: TrendPoint) -> Json:
    return {**point.run._asdict(), **point.figures(), "decided": wording.decided(point.suite)}
