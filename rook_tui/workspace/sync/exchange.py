"""`sync`: take what is new upstream, then send what is new here."""

import asyncio
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from rook_tui.domain.events import StepStarted, WorkspaceChanged
from rook_tui.errors import RookError, Step
from rook_tui.report.wording import id_list
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import FORMAT
from rook_tui.store.files import is_locked, locked, shown
from rook_tui.store.scenarios import read_scenario
from rook_tui.store.sync.folder import ProjectFolder, run_of
from rook_tui.store.sync.git import Git
from rook_tui.store.sync.upstream import Upstream, as_remote, find_upstream, remember_remote
from rook_tui.store.workspace import Workspace
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import plural
from rook_tui.workspace.sync.plan import FORMAT_FILE, Plan, make_plan
from rook_tui.workspace.sync.reconcile import reconcile

_TRIES = 4
_BATCH = 1000
_NOUNS = {
    "scenarios": "scenario",
    "features": "feature",
    "profiles": "profile",
    "recordings": "recording",
    "settled": "settled verdict",
    "rules.yaml": "rules file",
    "triage.yaml": "triage file",
}


@dataclass
class Synced:
    remote: str
    ref: str
    sent: list[str] = field(default_factory=list)
    received: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def tally(paths: Iterable[str]) -> dict[str, int]:
    """How many scenarios, runs and so on some paths make."""
    things = {run_of(path) or path for path in paths}
    kinds = (thing.split("/")[2] for thing in sorted(things))
    return dict(Counter("run" if kind == "runs" else _NOUNS.get(kind, "agent file") for kind in kinds))


def described(paths: Iterable[str]) -> str:
    return ", ".join(plural(count, noun) for noun, count in tally(paths).items()) or "nothing"


async def sync(session: Session, remote: str | None = None, keep: str | None = None, records: bool = False) -> Synced:
    workspace, remote = session.workspace, as_remote(remote, session.cwd) if remote is not None else None
    upstream = await find_upstream(workspace, session.home, remote)
    if upstream is None:
        await asyncio.to_thread(check_sendable, workspace, ())
        raise RookError("There is no git remote to share through.", next_step=Step.GIVE_REMOTE)
    session.emit(StepStarted("sync", upstream.label))
    head = await upstream.fetch()
    if head is None and not workspace.agents():
        message = f"Neither this workspace nor `{upstream.label}` has an agent in the project `{workspace.project}`."
        raise RookError(message, "explore_agents", next_step=Step.EXPLORE_OR_USE_PROJECT)
    if remote:
        remember_remote(workspace, session.home, remote)
    with workspace.editing_settings():
        folder = ProjectFolder(workspace.project_dir)
        folder.make_private()
    if is_locked(folder.private):
        raise RookError("Another sync is at work in this project. Try again when it has ended.", "wait")
    done = Synced(upstream.label, upstream.ref)
    with locked(folder.private):
        for _ in range(_TRIES):
            plan = await _take(session, upstream, folder, head, keep, records, done)
            if await _send(session, upstream, folder, plan, done):
                return done
            # A choice of side was made about what was there before, not about what has just arrived.
            head, keep = await upstream.fetch(), None
    raise RookError(f"`{upstream.label}` kept changing while Rook was sending.", "retry", next_step=Step.SYNC_AGAIN)


async def _take(
    session: Session,
    upstream: Upstream,
    folder: ProjectFolder,
    head: str | None,
    keep: str | None,
    records: bool,
    done: Synced,
) -> Plan:
    """Returns the plan that is left, in which all that differs is ours to send."""
    plan = await make_plan(upstream, folder, head, records=records, keep=True)
    done.notes += await reconcile(upstream.git, folder, plan, keep)
    await _write(upstream.git, folder, plan.incoming)
    done.notes += _deletions(plan.incoming, "here")
    if head:
        folder.set_base(head)
    if not (plan.incoming or plan.both):
        return plan
    done.received += [*plan.incoming, *plan.merges]
    session.emit(WorkspaceChanged())
    return await make_plan(upstream, folder, head, records=records, keep=True)


async def _write(git: Git, folder: ProjectFolder, changes: Mapping[str, str | None]) -> None:
    """The deepest first, so that a run or an agent shows only once its files are there."""
    paths = sorted(changes, key=lambda path: (-path.count("/"), path))
    for start in range(0, len(paths), _BATCH):
        batch = {path: changes[path] for path in paths[start : start + _BATCH]}
        blobs = [blob for blob in batch.values() if blob]
        contents = dict(zip(blobs, await git.contents(blobs), strict=True))
        await asyncio.to_thread(_write_batch, folder, {path: contents.get(blob or "") for path, blob in batch.items()})


def _write_batch(folder: ProjectFolder, files: Mapping[str, bytes | None]) -> None:
    for path, content in files.items():
        folder.write(path, content)


async def _send(session: Session, upstream: Upstream, folder: ProjectFolder, plan: Plan, done: Synced) -> bool:
    if not plan.outgoing:
        return True
    await asyncio.to_thread(check_sendable, session.workspace, [path for path, blob in plan.outgoing.items() if blob])
    version = await upstream.git.text("hash-object", "-w", "--stdin", stdin=json.dumps({"format": FORMAT}).encode())
    commit = await upstream.git.commit(
        plan.head, {**plan.outgoing, FORMAT_FILE: version}, f"Share {described(plan.outgoing)}"
    )
    if not await upstream.push(commit, plan.head):
        return False
    folder.set_base(commit)
    done.sent = list(plan.outgoing)
    done.notes += _deletions(plan.outgoing, "upstream")
    return True


def _deletions(changes: Mapping[str, str | None], where: str) -> list[str]:
    paths = [path for path, blob in changes.items() if blob is None]
    return [f"Deleted {where}, and kept in the ref's history: {id_list(paths)}."] if paths else []


def check_sendable(workspace: Workspace, outgoing: Iterable[str]) -> None:
    """Find what would break a teammate's workspace before it is sent."""
    problems = [problem for store in workspace.agents() for problem in _unknown_features(store)]
    for path in (path for path in outgoing if path.split("/")[2] == "scenarios"):
        try:
            read_scenario(workspace.project_dir / path)
        except RookError as error:
            problems.append(with_step(error.message, error.next_step))
    if problems:
        message = f"Nothing was sent: {plural(len(problems), 'scenario')} must be fixed first."
        raise RookError("\n  ".join([message, *problems]), details={"problems": problems})


def _unknown_features(store: AgentStore) -> Iterator[str]:
    known, suite = [feature.id for feature in store.load().features], store.scenarios.load()
    fix = f"Set `feature_id` to one of {id_list(known)}, or remove it." if known else "Remove `feature_id`."
    for scenario in suite.scenarios.values():
        if scenario.feature_id and scenario.feature_id not in known:
            where = shown(suite.paths[scenario.id])
            yield f"{scenario.id} ({where}) names the feature {scenario.feature_id}, which {store.id} lacks. {fix}"
