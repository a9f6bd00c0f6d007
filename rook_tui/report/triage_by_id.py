"""Triage from the shell, where failures are named by id and the last change is remembered for undo."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rook_tui.domain.report import Row
from rook_tui.domain.triage import Action, Mark, Standing
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError, Step
from rook_tui.report import triage
from rook_tui.report.audits import all_audits
from rook_tui.report.finishing import open_run
from rook_tui.report.past_runs import all_runs, load_history
from rook_tui.report.results import Results
from rook_tui.report.settling import Settled, settle
from rook_tui.report.wording import id_list
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import AuditStore
from rook_tui.store.files import read_json, write_json
from rook_tui.store.runs import RunStore
from rook_tui.store.triage import load_marks, set_marks
from rook_tui.text.strings import fingerprint


@dataclass
class Triaged:
    changed: list[str] = field(default_factory=list)
    not_failing: list[str] = field(default_factory=list)
    """Named, but with no failure to mark."""


def apply(
    session: Session, store: AgentStore, names: Sequence[str], action: Action, note: str | None, run: str | None
) -> Triaged:
    """`names` are scenarios or clusters. Unless all are known, nothing is changed."""
    marks = load_marks(store)
    marked = {key.lower(): key for key in marks} if action == "clear" and not _is_audit(store, run) else {}
    found = _resolve(store, [name for name in names if name.lower() not in marked], run)
    before: dict[str, Mark | None] = {}
    names_of = {triage.mark_key(row): name for name, (_, row) in found.items()}
    if action == "clear":
        ids = [*(marked[name.lower()] for name in names if name.lower() in marked), *names_of]
        before.update(set_marks(store, dict.fromkeys(key for key in ids if key in marks)))
        triaged = Triaged([names_of.get(key, key) for key in before])
    else:
        failures = defaultdict(list)
        for run_id, row in found.values():
            if row.status is Status.FAIL:
                failures[run_id].append(row)
        if not failures:
            latest = id_list([f"{row.scenario_id} is {row.status}" for _, row in found.values()])
            raise RookError(f"Only a failure can be triaged, and {latest}.", next_step=Step.LIST_FAILURES)
        for run_id, rows in failures.items():
            before.update(triage.mark(store, rows, action, note, run_id))
        triaged = Triaged([names_of[key] for key in before], [names_of[key] for key in names_of if key not in before])
    if before:
        _remember(session, store, before)
    return triaged


def settle_named(store: AgentStore, names: Sequence[str], status: Status | None, note: str, run: str | None) -> Settled:
    """Each name means its verdict in the latest run that has one."""
    by_run = defaultdict(list)
    for scenario_id, (run_id, _) in _resolve(store, names, run, prefers_failures=False).items():
        by_run[run_id].append(scenario_id)
    done = [settle(store, store.run_or_audit(run_id), ids, status, note) for run_id, ids in by_run.items()]
    left = {name: why for part in done for name, why in part.left.items()}
    return Settled([verdict for part in done for verdict in part.changed], left)


def undo_last(session: Session, store: AgentStore) -> Triaged:
    """A second undo is a redo."""
    saved = read_json(_undo_file(session, store))
    if not saved:
        raise RookError("There is nothing to undo: no mark of this agent has been changed by its id here.")
    before = {scenario_id: mark and Mark.model_validate(mark) for scenario_id, mark in saved.items()}
    _remember(session, store, triage.undo(store, before))
    return Triaged(list(before))


def failures(store: AgentStore, run: str | None) -> list[tuple[Row, Standing | None]]:
    """Each scenario whose latest result is a Fail, with its mark. An agent with no run has its last audit's."""
    if run is None and (store.runs.all() or not store.audits.all()):
        failing = {key: point for key, point in load_history(store).latest().items() if point.status is Status.FAIL}
        opened = (
            open_run(store, RunStore(store.runs.dir / run_id))
            for run_id in {point.run.id for point in failing.values()}
        )
        rows = {
            row.scenario_id: row
            for results in opened
            for row in results.report.scenarios
            if row.scenario_id in failing and failing[row.scenario_id].run.id == results.stores[0].id
        }
        found = [rows[scenario_id] for scenario_id in failing if scenario_id in rows]
    else:
        found = [
            row for row in open_run(store, store.find_run_or_audit(run)).report.scenarios if row.status is Status.FAIL
        ]
    held = triage.standings(store, found)
    return [(row, held.get(row.scenario_id)) for row in found]


def locate(store: AgentStore, name: str, run: str | None) -> list[tuple[RunStore, str]]:
    """The run and the id of a scenario, or of each one in a cluster."""
    return [(store.run_or_audit(run_id), key) for key, (run_id, _) in _resolve(store, [name], run).items()]


def _resolve(
    store: AgentStore, names: Iterable[str], run: str | None, *, prefers_failures: bool = True
) -> dict[str, tuple[str, Row]]:
    """Each name means what it did in the latest run that has it. A later Unable to Verify hides no failure."""
    latest = {} if run or not prefers_failures else load_history(store).latest()
    known_failures = {name for name, point in latest.items() if point.status is Status.FAIL}
    wanted = dict.fromkeys(names)
    found: dict[str, tuple[str, Row]] = {}
    runs = _latest_first(store, run)
    while wanted and (results := next(runs, None)):
        rows = {row.scenario_id: row for row in results.report.scenarios}
        hiding = {name for name in known_failures & rows.keys() if rows[name].status is Status.UNVERIFIED}
        known = {scenario_id.lower(): [scenario_id] for scenario_id in rows if scenario_id not in hiding}
        known |= {cluster.id.lower(): cluster.scenario_ids for cluster in results.report.clusters}
        for name in [name for name in wanted if name.lower() in known]:
            del wanted[name]
            # Two conversations' ids may differ only in their letter case.
            meant = [name] if results.audit and name in rows else known[name.lower()]
            found |= {
                scenario_id: (results.run.id, rows[scenario_id]) for scenario_id in meant if scenario_id not in found
            }
    if wanted:
        unknown = list(wanted)
        message = f"No run has a scenario or a cluster `{id_list(unknown)}`."
        raise RookError(message, next_step=Step.SHOW_IDS, details={"unknown": unknown})
    return found


def _latest_first(store: AgentStore, run: str | None) -> Iterator[Results]:
    """Runs come before audits, so that a scenario's id is never taken for a conversation's."""
    chosen = store.find_run_or_audit(run)
    if run:
        yield open_run(store, chosen)
        return
    for summary in (*reversed(all_runs(store)), *reversed(all_audits(store))):
        yield open_run(store, store.run_or_audit(summary.id))


def _is_audit(store: AgentStore, run: str | None) -> bool:
    return run is not None and isinstance(store.find_run_or_audit(run), AuditStore)


def _undo_file(session: Session, store: AgentStore) -> Path:
    return session.home.state / "triage-undo" / f"{fingerprint(str(store.dir))}.json"


def _remember(session: Session, store: AgentStore, before: triage.Before) -> None:
    with suppress(RookError):
        write_json(_undo_file(session, store), {key: mark and mark.brief() for key, mark in before.items()})
