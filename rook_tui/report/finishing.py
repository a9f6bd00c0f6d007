"""Summing a run up when it ends, and opening one later."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from rook_tui.domain.report import Report
from rook_tui.domain.run import Run
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import RookError, Step
from rook_tui.report.audits import finish_audit, sum_up
from rook_tui.report.behaviour import compare_with_history
from rook_tui.report.history import History
from rook_tui.report.past_runs import history_before
from rook_tui.report.results import Results
from rook_tui.report.summary import summarise
from rook_tui.report.triage import standings
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import AuditStore
from rook_tui.store.files import shown
from rook_tui.store.reports import read_report, write_report
from rook_tui.store.runs import DamagedError, RunStore
from rook_tui.text.next_steps import with_its_step, with_step
from rook_tui.text.strings import plural


def finish(store: AgentStore, run_store: RunStore, run: Run, verdicts: Iterable[Verdict]) -> Report:
    if isinstance(run_store, AuditStore):
        return finish_audit(store, run_store, run).report
    report = build_report(store, run_store, run, verdicts)
    write_report(run_store.dir / "report.yaml", report)
    return report


def build_report(store: AgentStore | None, run_store: RunStore, run: Run, verdicts: Iterable[Verdict]) -> Report:
    history = history_before(store, run) if store else History.empty()
    change = partial(history.change, agent_version=run.agent_version, replayed=run.recordings == "replay")
    report = summarise(run, verdicts, change, run_store.rules.load().rules)
    if store:
        compare_with_history(report, history, store.runs)
    if report.totals.not_run:
        judged = {row.scenario_id for row in report.scenarios}
        waiting = (scenario_id for scenario_id in run.planned if scenario_id not in judged)
        report.in_flight = [scenario_id for scenario_id in waiting if _in_flight(run_store, run, scenario_id)]
    # The verdicts matter more than a note on coverage that someone left unreadable.
    with suppress(RookError):
        report.coverage_gaps = store.coverage_gaps() if store else []
    return report


def _in_flight(run_store: RunStore, run: Run, scenario_id: str) -> bool:
    """Begun, and without its last record. One that only awaits judging has nothing unknown about it."""
    snapshot = run_store.snapshot(scenario_id)
    return snapshot is not None and not run_store.has_record(scenario_id, run.repeat or snapshot.repeat)


def open_run(store: AgentStore | None, run_store: RunStore, *, rows: bool = True) -> Results:
    """Any run, finished or not. One with no whole report is summed up from its verdicts, and nothing is written.

    Without `rows`, an audit's report lists no conversations, which saves about a kilobyte for each.
    """
    if isinstance(run_store, AuditStore):
        return with_triage(store, sum_up(store, run_store.load(), [run_store], rows=rows))
    run, path = run_store.load(), run_store.dir / "report.yaml"
    report = None
    if path.exists() and run.finished_at:
        try:
            report = read_report(path)
        except DamagedError:
            run.notes.append(f"{shown(path)} is damaged, so this report was rebuilt from the run's verdicts.")
    return with_triage(store, Results(run, report or _rebuilt(store, run_store, run), [run_store]))


def _rebuilt(store: AgentStore | None, run_store: RunStore, run: Run) -> Report:
    """A verdict that is damaged or gone may have been a failure, so it becomes one of the run's problems."""
    damaged: list[DamagedError] = []
    report = build_report(store, run_store, run, run_store.verdicts(damaged))
    run.problems += map(with_its_step, damaged)
    missing = report.totals.not_run - len(damaged)
    if missing > 0 and run.finished_at and not (run.halted or run.time_limit) and "judge" in run.phases:
        problem = f"{shown(run_store.dir)} lacks {plural(missing, 'verdict')}."
        run.problems.append(with_step(problem, Step.RESUME_RUN.on(run.id)))
    return report


def with_triage(store: AgentStore | None, results: Results) -> Results:
    if store:
        results.standings = standings(store, results.report.scenarios)
    return results
