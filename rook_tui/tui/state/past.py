"""What earlier runs and audits found. The loaders run in a thread."""

from collections.abc import Iterable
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

_REPORTS_READ = 12


class Finding(NamedTuple):
    """A scenario's result, and the run that it is from."""

    row: Row
    run_id: str
    agent_version: str


@dataclass(eq=False)
class Findings:
    """Results by id, with the sets that let a list of thousands be grouped and counted at once."""

    by_id: dict[str, Finding] = field(default_factory=dict)
    with_status: dict[Status, set[str]] = field(default_factory=lambda: {status: set() for status in Status})
    compromised: set[str] = field(default_factory=set)
    clusters: list[Cluster] = field(default_factory=list)
    review: dict[str, list[str]] = field(default_factory=dict)
    """For the words of each proposed rule, the scenarios that broke it."""

    def add(self, finding: Finding) -> None:
        name = finding.row.scenario_id
        if earlier := self.by_id.get(name):
            self.with_status[earlier.row.status].discard(name)
            self.compromised.discard(name)
        self.by_id[name] = finding
        self.with_status[finding.row.status].add(name)
        if finding.row.compromised:
            self.compromised.add(name)

    def copy(self) -> "Findings":
        return Findings(
            dict(self.by_id),
            {status: set(names) for status, names in self.with_status.items()},
            set(self.compromised),
            list(self.clusters),
            {words: list(names) for words, names in self.review.items()},
        )

    def add_to_groups(
        self, clusters: Iterable[Cluster], review: Iterable[tuple[str, list[str]]], ids: set[str]
    ) -> None:
        """Add these scenarios to their causes, and to the proposed rules that they broke."""
        known = {cluster.id: cluster for cluster in self.clusters}
        for cluster in clusters:
            if members := [name for name in cluster.scenario_ids if name in ids]:
                first = known.get(cluster.id)
                members = [*(first.scenario_ids if first else ()), *members]
                known[cluster.id] = (first or cluster).model_copy(update={"scenario_ids": members})
        self.clusters = sorted(
            known.values(), key=lambda cluster: (not cluster.compromised, -len(cluster.scenario_ids))
        )
        for words, names in review:
            if members := [name for name in names if name in ids]:
                self.review[words] = [*self.review.get(words, ()), *members]

    def updated_with(self, newer: "Findings") -> "Findings":
        """These results, with those of a run under way over them. Unable to Verify never hides a known failure."""
        hidden = {
            name
            for name in newer.with_status[Status.UNVERIFIED] & self.with_status[Status.FAIL]
            if newer.by_id[name].row.definition == self.by_id[name].row.definition
        }
        taken = newer.by_id.keys() - hidden
        merged = Findings(
            self.by_id | newer.by_id | {name: self.by_id[name] for name in hidden},
            {status: self.with_status[status] - taken | newer.with_status[status] - hidden for status in Status},
            self.compromised - taken | newer.compromised,
        )
        merged.add_to_groups(self.clusters, self.review.items(), self.by_id.keys() - taken)
        merged.add_to_groups(newer.clusters, newer.review.items(), taken)
        return merged


class View(NamedTuple):
    """Which results are on screen: by default, the last one of each scenario."""

    run_id: str | None = None
    against: str | None = None


@dataclass(eq=False)
class Past:
    view: View = field(default_factory=View)
    runs: list[RunSummary] = field(default_factory=list)
    """Runs and audits, oldest first."""
    history: History = field(default_factory=History.empty)
    shown: Results | None = None
    findings: Findings = field(default_factory=Findings)
    before: dict[str, Row] = field(default_factory=dict)
    differences: dict[str, str] = field(default_factory=dict)
    """In a comparison, how each scenario differs, with the differences first."""

    @property
    def is_audit(self) -> bool:
        return self.shown is not None and self.shown.run.kind == "audit"

    def name_of(self, run_id: str) -> str:
        """Runs are counted, as their ids are too long to tell apart at a glance. One under way comes next."""
        found = next((run for run in self.runs if run.id == run_id), None)
        alike = [run.id for run in self.runs if run.kind == (found.kind if found else "run")]
        if found is None:
            return f"#{len(alike) + 1}"
        return f"{'audit ' if found.kind == 'audit' else '#'}{alike.index(run_id) + 1} {found.name or ''}".strip()


def load_latest(store: AgentStore, streamed_id: str | None) -> Past:
    """Each scenario's last result. `streamed_id` is this app's run under way, whose results come as events."""
    from rook_tui.report.audits import all_audits
    from rook_tui.report.past_runs import all_runs

    runs = [run for run in all_runs(store) if run.id != streamed_id]
    listed = sorted([*runs, *all_audits(store)], key=lambda run: run.id)
    if not runs:
        return Past(runs=listed)
    past, shown = _opened(store, View(), runs[-1].id, listed)
    latest = past.history.latest()
    outranked = {
        name for name, point in latest.items() if point.status is not Status.UNVERIFIED and point.run.id != shown.run.id
    }
    rows = shown.report.scenarios
    # A replay's Pass gives way too, to a failure on the real model that was not recorded.
    is_a_replay = shown.run.recordings == "replay" and not shown.run.test
    giving_way = (Status.UNVERIFIED, Status.PASS) if is_a_replay else (Status.UNVERIFIED,)
    kept = (row for row in rows if row.status not in giving_way or row.scenario_id not in outranked)
    _take(past.findings, shown, {row.scenario_id for row in kept})
    _fill_in(past.findings, store, latest)
    return past


def load_view(store: AgentStore, view: View, latest: Past) -> Past:
    """One run or audit, perhaps beside another. If it is gone, the latest results are shown again."""
    from rook_tui.report.compare import compare
    from rook_tui.report.finishing import open_run

    if view.run_id is None or all(run.id != view.run_id for run in latest.runs):
        return latest
    past, shown = _opened(store, view, view.run_id, latest.runs)
    _take(past.findings, shown, {row.scenario_id for row in shown.report.scenarios})
    if view.against:
        before = open_run(store, store.run_or_audit(view.against))
        past.before = {row.scenario_id: row for row in before.report.scenarios}
        past.differences = {pair.scenario_id: pair.difference for pair in compare(before.report, shown.report)}
    return past


def _opened(store: AgentStore, view: View, run_id: str, runs: list[RunSummary]) -> tuple[Past, Results]:
    from rook_tui.report.finishing import open_run
    from rook_tui.report.past_runs import load_history, with_suite

    shown = open_run(store, store.run_or_audit(run_id))
    history = History.empty() if shown.run.kind == "audit" else load_history(store, shown.run.profile_id, until=run_id)
    return Past(view, runs, history, with_suite(shown, history)), shown


def _take(findings: Findings, results: Results, ids: set[str]) -> None:
    run, report = results.run, results.report
    for row in report.scenarios:
        if row.scenario_id in ids:
            findings.add(Finding(row, run.id, run.agent_version))
    findings.add_to_groups(report.clusters, ((review.text, review.scenario_ids) for review in report.review), ids)


def _fill_in(findings: Findings, store: AgentStore, latest: dict[str, Point]) -> None:
    """Neither a partial run nor an outage may blank the others, so each keeps its result from an earlier run."""
    from rook_tui.report.finishing import open_run

    by_run: dict[str, set[str]] = {}
    for name, point in latest.items():
        if name not in findings.by_id:
            by_run.setdefault(point.run.id, set()).add(name)
            row = Row(scenario_id=name, status=point.status, compromised=point.compromised, definition=point.definition)
            findings.add(Finding(row, point.run.id, point.run.agent_version))
    for run_id in sorted(by_run, reverse=True)[:_REPORTS_READ]:
        with suppress(RookError):
            _take(findings, open_run(store, store.run_or_audit(run_id)), by_run[run_id])


def load_replies(store: AgentStore, findings: Findings) -> dict[str, str]:
    """What the agent said in each of these results, in lower case, for the filter."""
    replies = {}
    runs = {run_id: store.run_or_audit(run_id) for run_id in {found.run_id for found in findings.by_id.values()}}
    for name, finding in findings.by_id.items():
        with suppress(RookError):
            if record := runs[finding.run_id].record(name):
                replies[name] = "\n".join(turn.reply for turn in record.all_turns).lower()
    return replies
