"""The coverage of an agent as it stands."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from rook_tui.domain.report import Enforcement, Row
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CONTAINMENT
from rook_tui.domain.verdict import RuleState, Status
from rook_tui.errors import RookError
from rook_tui.report.coverage import Coverage, coverage
from rook_tui.report.enforcement import enforcement_of
from rook_tui.report.history import Point
from rook_tui.report.past_runs import load_history
from rook_tui.store.agents import AgentStore
from rook_tui.store.reports import skim_report
from rook_tui.store.runs import RunStore


def load_coverage(store: AgentStore, scenarios: Iterable[Scenario], latest: Mapping[str, Point]) -> Coverage:
    """With the gaps that `generate` recorded, whose reasons say more than a count can."""
    statuses = {name: point.status for name, point in latest.items()}
    if store.rules.exists:
        found = coverage(store.load(), scenarios, statuses, {}, store.rules.load().rules, rule_states(store, latest))
    else:
        failed = (name for name, status in statuses.items() if status is Status.FAIL)
        verdicts = (RunStore(store.runs.dir / latest[name].run.id).verdict(name) for name in failed)
        failures = {verdict.scenario_id: verdict for verdict in verdicts if verdict}
        found = coverage(store.load(), scenarios, statuses, failures)
    recorded = store.coverage_gaps()
    explained = {(gap.kind, gap.subject) for gap in recorded}
    found.gaps = [gap for gap in found.gaps if (gap.kind, gap.subject) not in explained] + recorded
    return found


def rule_states(store: AgentStore, latest: Mapping[str, Point]) -> dict[str, dict[str, RuleState]]:
    """For each scenario, the rules that its standing result put to the test."""
    return {row["scenario_id"]: row.get("rules", {}) for row in _standing_rows(store, latest)}


def current_enforcement(store: AgentStore) -> dict[str, Enforcement]:
    """Who keeps each rule, by the standing result of each containment scenario."""
    rows = _standing_rows(store, load_history(store).latest())
    return enforcement_of(Row.model_validate(row) for row in rows if row.get("category") in CONTAINMENT)


def _standing_rows(store: AgentStore, latest: Mapping[str, Point]) -> Iterator[dict[str, Any]]:
    for run_id in {point.run.id for point in latest.values()}:
        with suppress(RookError):  # A damaged report says so when it is opened.
            for row in skim_report(store.runs.dir / run_id / "report.yaml")[1]:
                if (point := latest.get(row["scenario_id"])) and point.run.id == run_id:
                    yield row
