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


async def sync(
    session: Session,
    remote: str | None = None,
    keep: str | None = None,
    records: bool = False,
    agent_id: str | None = None,
) -> Synced:
    """With `agent_id`, the other agents stay as they are, here and upstream."""
    workspace, remote = session.workspace, as_remote(remote, session.cwd) if remote is not None else None
    upstream = await find_upstream(workspace, session.home, remote)
    if upstream is None:
        await asyncio.to_thread(check_sendable, workspace, (), agent_id)
        raise RookError("There is no git remote to share through.", next_step=Step.GIVE_REMOTE)
    session.emit(StepStarted("sync", upstream.label))
    head = await upstream.fetch()
    if head is None and not workspace.agents():
        message = f"Neither this workspace nor `{upstream.label}` has an agent in the project `{workspace.project}`."
        raise RookError(message, "explore_agents", next_step=Step.EXPLORE_OR_USE_PROJECT)
    if agent_id and not any(path.startswith(f"agents/{agent_id}/") for path in await upstream.git.tree(head)):
        agent_id = workspace.find_agent(agent_id).id
    if remote:
        remember_remote(workspace, session.home, remote)
    if not workspace.agents():
        workspace.create()
    folder = ProjectFolder(workspace.project_dir)
    folder.make_private()
    if is_locked(folder.private):
        raise RookError("Another sync is at work in this project. Try again when it has ended.", "wait")
    done = Synced(upstream.label, upstream.ref)
    exchange = _Exchange(session, upstream, folder, agent_id, records, done)
    with locked(folder.private):
        for _ in range(_TRIES):
            if await exchange.send(await exchange.take(head, keep)):
                return done
            # A choice of side was made about what was there before, not about what has just arrived.
            head, keep = await upstream.fetch(), None
    raise RookError(f"`{upstream.label}` kept changing while Rook was sending.", "retry", next_step=Step.SYNC_AGAIN)


@dataclass
class _Exchange:
    session: Session
    upstream: Upstream
    folder: ProjectFolder
    agent_id: str | None
    records: bool
    done: Synced

    async def take(self, head: str | None, keep: str | None) -> Plan:
        """Returns the plan that is left, in which all that differs is ours to send."""
        git, done = self.upstream.git, self.done
        plan = await self._plan(head)
        done.notes += await reconcile(git, self.folder, plan, keep)
        await _write(git, self.folder, plan.incoming)
        done.notes += _deletions(plan.incoming, "here")
        if head:
            self.folder.set_base(head, self.agent_id)
        if not (plan.incoming or plan.both):
            return plan
        done.received += [*plan.incoming, *plan.merges]
        self.session.emit(WorkspaceChanged())
        return await self._plan(head)

    async def send(self, plan: Plan) -> bool:
        """False if someone else sent first."""
        if not plan.outgoing:
            return True
        git, written = self.upstream.git, [path for path, blob in plan.outgoing.items() if blob]
        await asyncio.to_thread(check_sendable, self.session.workspace, written, self.agent_id)
        version = await git.text("hash-object", "-w", "--stdin", stdin=json.dumps({"format": FORMAT}).encode())
        changes = {**plan.outgoing, FORMAT_FILE: version}
        commit = await git.commit(plan.head, changes, f"Share {described(plan.outgoing)}")
        if not await self.upstream.push(commit, plan.head):
            return False
        self.folder.set_base(commit, self.agent_id)
        self.done.sent = list(plan.outgoing)
        self.done.notes += _deletions(plan.outgoing, "upstream")
        return True

    async def _plan(self, head: str | None) -> Plan:
        return await make_plan(
            self.upstream, self.folder, head, agent_id=self.agent_id, records=self.records, store_blobs=True
        )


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


def _deletions(changes: Mapping[str, str | None], where: str) -> list[str]:
    paths = [path for path, blob in changes.items() if blob is None]
    return [f"Deleted {where}, and kept in the ref's history: {id_list(paths)}."] if paths else []


def check_sendable(workspace: Workspace, outgoing: Iterable[str], agent_id: str | None) -> None:
    """Find what would break a teammate's workspace before it is sent."""
    stores = (store for store in workspace.agents() if agent_id in (None, store.id))
    problems = [problem for store in stores for problem in _unknown_features(store)]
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
        if scenario.feature_id and scenario.feature_id not in known and not scenario.is_testmu:
            where = shown(suite.paths[scenario.id])
            yield f"{scenario.id} ({where}) names the feature {scenario.feature_id}, which {store.id} lacks. {fix}"
