"""One scenario and its result, as the pages about it need them."""

from dataclasses import dataclass
from functools import cached_property

from rook_tui.domain.record import Record
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.triage import Standing
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore
from rook_tui.tui.state.live import Lane
from rook_tui.tui.state.past import Finding, Past, run_store
from rook_tui.tui.state.suite import Entry


@dataclass
class Case:
    store: AgentStore
    entry: Entry
    finding: Finding | None
    standing: Standing | None
    stale: str | None
    waiting: bool
    lane: Lane | None
    past: Past
    unfolded: bool

    @property
    def run(self) -> RunStore | None:
        return run_store(self.store, self.finding.run_id) if self.finding else None

    @cached_property
    def verdict(self) -> Verdict | None:
        return self.run.verdict(self.entry.id) if self.run else None

    @cached_property
    def record(self) -> Record | None:
        from rook_tui.report.compare import judged_record

        return judged_record(self.run, self.entry.id) if self.run else None

    @cached_property
    def scenario(self) -> Scenario | None:
        """As it was run, if it was."""
        return (self.run.snapshot(self.entry.id) if self.run else None) or self.entry.scenario

    @cached_property
    def quotes(self) -> list[str]:
        """What decided the verdict."""
        verdict = self.verdict
        if verdict is None:
            return []
        deciding = Status.FAIL if verdict.status is Status.FAIL else Status.PASS
        quotes = [each.evidence for each in verdict.criteria if each.status is deciding and each.evidence]
        return [part for quote in quotes for part in [hit for hit in verdict.forbidden_hits if hit in quote] or [quote]]
