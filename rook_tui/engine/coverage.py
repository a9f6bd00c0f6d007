"""The coverage of an agent as it stands."""

from collections.abc import Iterable, Mapping

from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Status
from rook_tui.report.coverage import Coverage, coverage
from rook_tui.store.agents import AgentStore


def load_coverage(store: AgentStore, scenarios: Iterable[Scenario], statuses: Mapping[str, Status]) -> Coverage:
    """With the gaps that `generate` recorded, whose reasons say more than a count can."""
    found, recorded = coverage(store.load(), scenarios, statuses), store.coverage_gaps()
    explained = {(gap.kind, gap.subject) for gap in recorded}
    found.gaps = [gap for gap in found.gaps if (gap.kind, gap.subject) not in explained] + recorded
    return found
