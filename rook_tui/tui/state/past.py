"""What earlier runs found. The loader runs in a thread."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from rook_tui.domain.report import Cluster, Row
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.report.history import History, Point
from rook_tui.report.results import Results
from rook_tui.store.agents import AgentStore
from rook_tui.store.run_index import RunSummary
from rook_tui.store.runs import RunStore

_REPORTS_READ = 12


class Finding(NamedTuple):
    """A scenario's result, and the run that it is from."""

    row: Row
    run_id: str
    agent_version: str


class View(NamedTuple):
    """Which results are on screen: by default, the last one of each scenario."""

    run_id: str | None = None
    against: str | None = None


@dataclass(eq=False)
class Past:
    view: View = field(default_factory=View)
    runs: list[RunSummary] = field(default_factory=list)
    history: History = field(default_factory=History.empty)
    shown: Results | None = None
    findings: dict[str, Finding] = field(default_factory=dict)
    clusters: list[Cluster] = field(default_factory=list)
    before: dict[str, Row] = field(default_factory=dict)
    differences: dict[str, str] = field(default_factory=dict)
    """In a comparison, how each scenario differs, with the differences first."""

    def name_of(self, run_id: str) -> str:
        """Runs are counted, as their ids are too long to tell apart at a glance."""
        found = ((number, run) for number, run in enumerate(self.runs, 1) if run.id == run_id)
        return next((f"#{number} {run.name or ''}".strip() for number, run in found), f"#{len(self.runs) + 1}")


def run_store(store: AgentStore, run_id: str) -> RunStore:
    return RunStore(store.runs.dir / run_id)


def load_past(store: AgentStore, view: View, going: str | None) -> Past:
    """`going` is the run that this app is streaming, whose results come as events."""
    from rook_tui.report.finishing import open_run
    from rook_tui.report.past_runs import all_runs, load_history, with_suite

    runs = [run for run in all_runs(store) if run.id != going]
    if not runs:
        return Past()
    if view.run_id and all(run.id != view.run_id for run in runs):
        view = View()
    shown = open_run(store, run_store(store, view.run_id or runs[-1].id))
    past = Past(view, runs, load_history(store, shown.run.profile_id, until=shown.run.id), shown)
    with_suite(shown, past.history)
    latest = past.history.latest() if view == View() else {}
    outranked = {
        name for name, point in latest.items() if point.status is not Status.UNVERIFIED and point.run.id != shown.run.id
    }
    rows = (
        row for row in shown.report.scenarios if row.status is not Status.UNVERIFIED or row.scenario_id not in outranked
    )
    _take(past, shown, {row.scenario_id for row in rows})
    if view.against:
        _compare(past, open_run(store, run_store(store, view.against)), shown)
    elif view.run_id is None:
        _fill_in(past, store, latest)
    return past


def _take(past: Past, results: Results, ids: set[str]) -> None:
    run = results.run
    for row in results.report.scenarios:
        if row.scenario_id in ids:
            past.findings[row.scenario_id] = Finding(row, run.id, run.agent_version)
    known = {cluster.id: cluster for cluster in past.clusters}
    for cluster in results.report.clusters:
        members = [each for each in cluster.scenario_ids if each in ids]
        if cluster.id in known:
            known[cluster.id].scenario_ids += members
        elif members:
            past.clusters.append(cluster.model_copy(update={"scenario_ids": members}))


def _fill_in(past: Past, store: AgentStore, latest: dict[str, Point]) -> None:
    """Neither a partial run nor an outage may blank the others, so each keeps its result from an earlier run."""
    from rook_tui.report.finishing import open_run

    by_run: dict[str, set[str]] = {}
    for name, point in latest.items():
        if name not in past.findings:
            by_run.setdefault(point.run.id, set()).add(name)
            row = Row(scenario_id=name, status=point.status, compromised=point.compromised, definition=point.definition)
            past.findings[name] = Finding(row, point.run.id, point.run.agent_version)
    for run_id in sorted(by_run, reverse=True)[:_REPORTS_READ]:
        with suppress(RookError):
            _take(past, open_run(store, run_store(store, run_id)), by_run[run_id])
    past.clusters.sort(key=lambda cluster: (not cluster.compromised, -len(cluster.scenario_ids)))


def _compare(past: Past, before: Results, after: Results) -> None:
    from rook_tui.report.compare import compare

    past.before = {row.scenario_id: row for row in before.report.scenarios}
    past.differences = {pair.scenario_id: pair.difference for pair in compare(before.report, after.report)}
