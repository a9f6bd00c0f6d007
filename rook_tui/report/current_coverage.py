"""The coverage of an agent as it stands."""

from collections.abc import Iterable, Mapping

from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Status
from rook_tui.report.coverage import Coverage, coverage
from rook_tui.report.history import Point
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore


def load_coverage(store: AgentStore, scenarios: Iterable[Scenario], latest: Mapping[str, Point]) -> Coverage:
    """With the gaps that `generate` recorded, whose reasons say more than a count can."""
    statuses = {name: point.status for name, point in latest.items()}
    failed = (name for name, status in statuses.items() if status is Status.FAIL)
    verdicts = (RunStore(store.runs.dir / latest[name].run.id).verdict(name) for name in failed)
    failures = {verdict.scenario_id: verdict for verdict in verdicts if verdict}
    found, recorded = coverage(store.load(), scenarios, statuses, failures), store.coverage_gaps()
    explained = {(gap.kind, gap.subject) for gap in recorded}
    found.gaps = [gap for gap in found.gaps if (gap.kind, gap.subject) not in explained] + recorded
    return found
