"""A run as every view and export sees it."""

from dataclasses import dataclass, field

from rook_tui.domain.audit import AuditSummary
from rook_tui.domain.report import Report, SuiteTotals
from rook_tui.domain.run import KILLED_MESSAGE, Run
from rook_tui.domain.triage import Standing
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.store.runs import RunStore


@dataclass
class Results:
    run: Run
    report: Report
    stores: list[RunStore]
    """One, or the runs that were merged."""
    standings: dict[str, Standing] = field(default_factory=dict)
    """The triage of its failures."""
    origins: dict[str, RunStore] = field(default_factory=dict)
    """In a merge, the run that each verdict is from."""
    suite: SuiteTotals | None = None
    """The whole suite as this run left it, once `with_suite` has added it."""
    audit: AuditSummary | None = None
    """For an audit, its findings by rule."""

    @property
    def partial(self) -> bool:
        """Whether it covers only part of the suite, by choice or because it stopped."""
        return bool(self.report.totals.unselected or self.report.totals.not_run)

    def store_of(self, scenario_id: str) -> RunStore:
        return self.origins.get(scenario_id, self.stores[-1])

    def verdict(self, scenario_id: str) -> Verdict | None:
        return self.store_of(scenario_id).verdict(scenario_id)

    def accepted(self, scenario_id: str) -> bool:
        standing = self.standings.get(scenario_id)
        return standing is not None and standing.state == "accepted"

    @property
    def open_failures(self) -> list[str]:
        """The scenarios that failed and are not accepted."""
        rows = (row.scenario_id for row in self.report.scenarios if row.status is Status.FAIL)
        failed = self.audit.failed if self.audit else rows
        return [scenario_id for scenario_id in failed if not self.accepted(scenario_id)]

    @property
    def live(self) -> bool:
        return not self.run.finished_at and any(store.is_live() for store in self.stores)

    @property
    def halt_reason(self) -> str | None:
        if self.run.halted:
            return self.run.halted.reason
        if self.run.finished_at:
            return None
        if self.audit:
            return "The audit is still going." if self.live else "The audit did not finish: its process was killed."
        return "The run is still going." if self.live else KILLED_MESSAGE
