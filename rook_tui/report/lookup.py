"""From what a user typed to the results that it names."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.report.finishing import open_run, with_triage
from rook_tui.report.merge import merge
from rook_tui.report.past_runs import history_until, with_suite
from rook_tui.report.results import Results
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import PACK, store_at
from rook_tui.store.files import shown, typed_path
from rook_tui.store.runs import RunStore


def find_results(
    session: Session, references: Sequence[str], *, rows: bool = True
) -> tuple[AgentStore | None, Results]:
    """Runs by id or name, run folders, or folders that hold them. A folder needs no workspace.

    `rows` is as for `open_run`.
    """
    found: list[RunStore] = []
    gathered = False
    for reference in references or ["last"]:
        path = typed_path(session.cwd, reference)
        path = path.parent if path.name in ("run.yaml", "report.yaml") else path
        if (path / "run.yaml").is_file():
            found.append(store_at(path.resolve()))
        elif path.is_dir() and (within := _runs_within(path)):
            found += within
            gathered = True
        elif "/" in reference:
            raise RookError(f"There is no run in {shown(path)}. Give a folder that holds a run.yaml, or a run's id.")
        else:
            found += map(session.workspace.active_agent().find_run_or_audit, filter(None, reference.split(",")))
    if not found:
        raise RookError("Name a run by its id, its name or its folder.")
    store = _agent_of(session, found[0])
    opened = (open_run(store, run_store, rows=rows and len({other.id for other in found}) == 1) for run_store in found)
    parts = list({part.run.id: part for part in opened}.values())
    if len(parts) == 1 and not (gathered and parts[0].run.shard):
        results = parts[0]
    else:
        results = with_triage(store, merge(parts, store, rows=rows))
    # A folder from elsewhere is no part of this workspace's history.
    here = store and all(run_store.dir.parent.resolve() == store.runs.dir.resolve() for run_store in found)
    return store, with_suite(results, history_until(store if here else None, results))


def _runs_within(folder: Path) -> list[RunStore]:
    """If some are shards, the latest of each shard: a copied `runs` folder may hold older runs too."""
    paths = (path.parent for path in folder.rglob("run.yaml") if (path.parent / "scenarios").is_dir() or _ended(path))
    runs = sorted(((RunStore(path).load(), store_at(path)) for path in paths), key=lambda pair: pair[0].id)
    # An agent's whole folder stands for its runs, as it did before it had audits.
    runs = [pair for pair in runs if pair[0].kind == "run"] or runs
    shards = {run.shard: run_store for run, run_store in runs if run.shard}
    if not shards:
        return [run_store for _, run_store in runs]
    split = next(run.shard for run, _ in reversed(runs) if run.shard).partition("/")[2]
    return [run_store for shard, run_store in shards.items() if shard.partition("/")[2] == split]


def _ended(run_file: Path) -> bool:
    return run_file.with_name("report.yaml").exists() or run_file.with_name(PACK).exists()


def _agent_of(session: Session, run_store: RunStore) -> AgentStore | None:
    agent_id = run_store.load().agent_id
    with suppress(RookError):
        return session.workspace.find_agent(agent_id)
    return None
