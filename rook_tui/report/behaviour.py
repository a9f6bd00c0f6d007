"""Scenarios whose writes differ from an earlier run's, whatever their verdicts."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from rook_tui.domain.report import ChangedWrites, Report, Row
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.judge.writes import writes_of
from rook_tui.report.history import History
from rook_tui.store.reports import skim_report
from rook_tui.store.runs import Runs, RunStore


def compare_writes(report: Report, baseline: Iterable[Row]) -> int:
    """Put the differences into the report. Returns how many scenarios could be compared."""
    before = {row.scenario_id: row for row in baseline if row.writes is not None}
    pairs = [
        (row, old)
        for row in report.scenarios
        if row.writes is not None and (old := before.get(row.scenario_id)) and old.definition == row.definition
    ]
    report.changed_writes = [
        ChangedWrites(scenario_id=row.scenario_id, title=row.title, before=old.writes or (), after=row.writes or ())
        for row, old in pairs
        if row.writes != old.writes
    ]
    report.changes.behaviour = [change.scenario_id for change in report.changed_writes]
    return len(pairs)


def compare_with_history(report: Report, history: History, runs: Runs) -> None:
    """With no baseline, each scenario is compared with its own last result."""
    by_run = defaultdict(set)
    for row in report.scenarios:
        if row.writes is None and row.status is not Status.FAIL:
            continue
        if last := history.last(row.scenario_id):
            by_run[last.run.id].add(row.scenario_id)
        elif history.runs and row.status is Status.FAIL:
            report.changes.new_and_failing.append(row.scenario_id)
    earlier: list[Row] = []
    for run_id, wanted in by_run.items():
        with suppress(RookError):  # A damaged report says so when it is opened.
            rows = skim_report(runs.dir / run_id / "report.yaml")[1]
            earlier += [Row.model_validate(row) for row in rows if row["scenario_id"] in wanted and "writes" in row]
    compare_writes(report, earlier)


def with_writes(report: Report, run_store: RunStore) -> Report:
    """A run from before reports listed writes still has its records, which tell them."""
    if all(row.writes is None for row in report.scenarios):
        for row in report.scenarios:
            record = run_store.record(row.scenario_id)
            writes = writes_of(record) if record else None
            row.writes = None if writes is None else tuple(writes)
    return report
