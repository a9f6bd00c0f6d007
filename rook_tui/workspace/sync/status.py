"""Where each agent stands, here and against upstream."""

import asyncio
from dataclasses import dataclass, field

from rook_tui.errors import RookError
from rook_tui.explore.update import is_stale
from rook_tui.report.past_runs import all_runs
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import yaml_files
from rook_tui.store.run_index import RunSummary
from rook_tui.store.sync.folder import ProjectFolder
from rook_tui.store.sync.upstream import find_upstream
from rook_tui.store.workspace import Workspace
from rook_tui.text.next_steps import with_step
from rook_tui.workspace.sync.plan import Plan, make_plan


@dataclass
class AgentStatus:
    id: str
    active: bool
    state: str
    stale: bool
    """Its source has changed since it was explored."""
    scenarios: int
    profile: str | None
    last_run: RunSummary | None


@dataclass
class ProjectStatus:
    project: str
    state: str = "unsynced"
    """Or clean, ahead, behind, diverged, or unknown when the remote does not answer."""
    remote: str | None = None
    reason: str | None = None
    """Why upstream could not be read."""
    plan: Plan | None = None
    agents: list[AgentStatus] = field(default_factory=list)


async def status(session: Session, agent_id: str | None = None) -> ProjectStatus:
    """Of every agent, or of one. It changes no file of the project."""
    workspace = session.workspace
    stores = [workspace.find_agent(agent_id)] if agent_id else workspace.agents()
    agent_id = agent_id and stores[0].id
    found, folder = ProjectStatus(workspace.project), ProjectFolder(workspace.project_dir)
    try:
        if upstream := await find_upstream(workspace, session.home):
            found.remote = upstream.label
            found.plan = await make_plan(upstream, folder, await upstream.fetch(), agent_id=agent_id)
            found.state = found.plan.state(agent_id)
    except RookError as error:
        found.state = "unknown" if folder.base() or folder.agent_bases() else "unsynced"
        found.reason = with_step(error.message, error.next_step)
    found.agents = [await asyncio.to_thread(_agent_status, workspace, store, found) for store in stores]
    return found


def _agent_status(workspace: Workspace, store: AgentStore, project: ProjectStatus) -> AgentStatus:
    chosen = workspace.chosen_agent()
    return AgentStatus(
        id=store.id,
        active=store.id == chosen or len(workspace.agents()) == 1,
        state=project.plan.state(store.id) if project.plan else project.state,
        stale=is_stale(workspace.root, store.load()),
        scenarios=len(yaml_files(store.scenarios.dir)),
        profile=store.profiles.active_id(),
        last_run=next((run for run in reversed(all_runs(store)) if not run.test), None),
    )
