"""`whoami`, `status`, `sync` and the `project` commands."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import joined, next_step, stack, table, text

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

    from rook_tui.session import Session
    from rook_tui.store.run_index import RunSummary
    from rook_tui.workspace.sync.status import ProjectStatus

_STYLES = {"clean": "green", "ahead": "cyan", "behind": "cyan", "diverged": "yellow", "unknown": "yellow"}

_ProjectName = Annotated[str, Param("NAME", "The project's name.")]
_OneAgent = Annotated[str | None, Param("--agent ID", "Just this agent.", complete="agent")]


@command(
    "whoami",
    "Show who Rook acts as here, and on what",
    details="Rook has no account. This shows the name that `sync` commits under, what is active, and where each model "
    "key comes from. It sends nothing; `auth status` tries the keys.",
)
async def whoami(session: "Session") -> Outcome:
    from dataclasses import asdict

    from rook_tui.workspace.identity import identity

    found = await identity(session)
    rows = [
        ("Account", "none: Rook has no hosted service"),
        ("Git identity", found.git_identity or "not set, so `sync` commits as Rook"),
        ("Workspace", found.workspace or "none yet"),
        ("Project", found.project),
        ("Agent", found.agent or "none"),
        ("Profile", found.profile or "none"),
        ("Model keys", "; ".join(f"{url}: {source}" for url, source in found.model_keys.items()) or "none"),
    ]
    return Outcome(asdict(found), table(rows))


@command("status", "Show where each agent stands, here and against the remote")
async def show_status(session: "Session", *, agent_id: _OneAgent) -> Outcome:
    from dataclasses import asdict

    from rook_tui.workspace.sync.exchange import tally
    from rook_tui.workspace.sync.status import status

    found = await status(session, agent_id)
    plan = found.plan
    data = {
        "project": found.project,
        "state": found.state,
        "remote": found.remote,
        "reason": found.reason,
        "to_send": tally([*plan.outgoing, *plan.both]) if plan else None,
        "to_receive": tally([*plan.incoming, *plan.both]) if plan else None,
        "conflicts": plan.conflicts if plan else [],
        "agents": [
            {**asdict(agent), "last_run": agent.last_run and agent.last_run._asdict()} for agent in found.agents
        ],
    }
    return Outcome(data, stack(*_status_view(found, agent_id)))


def _status_view(found: "ProjectStatus", agent_id: str | None) -> "Iterator[RenderableType]":
    from rook_tui.report.wording import id_list
    from rook_tui.workspace.sync.exchange import described

    plan = found.plan
    rows: list[tuple[str, object]] = [("Project", found.project), ("Remote", found.remote or "none")]
    rows.append(("Sync", joined(_state(found.state), text(f"  {found.reason or ''}", "dim"))))
    if plan:
        sides = {"To send": [*plan.outgoing, *plan.both], "To receive": [*plan.incoming, *plan.both]}
        rows += [(label, described(paths)) for label, paths in sides.items() if paths]
        rows += [("Conflicts", text(id_list(plan.conflicts), "red"))] if plan.conflicts else []
    yield table(rows)
    yield ""
    agents = [
        (
            f"{'▸' if agent.active else ' '} {agent.id}",
            _state(agent.state),
            text("stale", "yellow") if agent.stale else "current",
            f"{agent.scenarios:,}",
            agent.profile or "none",
            _last_run(agent.last_run),
        )
        for agent in found.agents
    ]
    headings = ("  Agent", "Sync", "Source", "Scenarios", "Profile", "Last run")
    yield table(agents, headings) if agents else "No agent yet."
    if plan and (plan.outgoing or plan.incoming or plan.both):
        yield next_step(f"rook sync --agent {found.agents[0].id}" if agent_id else "rook sync")
    elif not agents:
        yield next_step("rook explore")


def _state(state: str) -> "Text":
    return text(state, _STYLES.get(state, ""))


def _last_run(run: "RunSummary | None") -> str:
    if run is None:
        return "none"
    counts = f"✓{run.passed} ✗{run.failed} ?{run.unverifiable}" if run.finished else "unfinished"
    return f"{counts}{' halted' if run.halted else ''}  {run.started_at[:16].replace('T', ' ')}"


@command("project list", "List the projects in this workspace", default=True)
async def list_projects(session: "Session") -> Outcome:
    from rook_tui.report.wording import id_list
    from rook_tui.workspace import projects

    active, found = session.workspace.project, projects.projects(session.workspace)
    listed = [{"id": name, "active": name == active, "agents": agents} for name, agents in found.items()]
    rows = ((f"{'▸' if name == active else ' '} {name}", id_list(agents) or "none") for name, agents in found.items())
    return Outcome({"active": active, "projects": listed}, table(rows, ("  Project", "Agents")))


@command("project create", "Start a separate set of agents")
async def create_project(session: "Session", *, name: _ProjectName) -> Outcome:
    from rook_tui.domain.events import WorkspaceChanged
    from rook_tui.workspace import projects

    project = projects.create(session.workspace, name)
    session.emit(WorkspaceChanged())
    hint = next_step("rook explore", "or `rook sync`, if a teammate has shared it")
    return Outcome({"project": project}, stack(f"Created the project {project}, and switched to it.", hint))


@command("project use", "Switch to a project")
async def use_project(session: "Session", *, name: _ProjectName) -> Outcome:
    from rook_tui.domain.events import WorkspaceChanged
    from rook_tui.workspace import projects

    project = projects.use(session.workspace, name)
    session.emit(WorkspaceChanged())
    return Outcome({"project": project}, f"Switched to the project {project}.")


@command(
    "sync",
    "Share agents, scenarios, triage and runs through git",
    details="It takes what is new upstream and sends what is new here, on the ref refs/rook/PROJECT. Your branch "
    "and index are not touched, and `--test` runs stay here. `--keep both` gives your scenario a new id.",
    examples=("rook sync", "rook sync --keep theirs"),
)
async def sync(
    session: "Session",
    *,
    remote: Annotated[
        str | None, Param("--remote REMOTE", "A git remote's name or a URL; it is remembered. By default, origin.")
    ],
    keep: Annotated[
        str | None,
        Param("--keep SIDE", "Settle the files that both sides changed.", choices=("ours", "theirs", "both")),
    ],
    records: Annotated[
        bool, Param("--records", "Send the attempts' whole records too. They may hold what the agent leaked.")
    ],
    agent_id: _OneAgent,
) -> Outcome:
    from dataclasses import asdict

    from rook_tui.workspace.sync import exchange
    from rook_tui.workspace.sync.exchange import described, tally

    done = await exchange.sync(session, remote, keep, records, agent_id)
    rows = [("Received", described(done.received)), ("Sent", described(done.sent))]
    view = stack(
        f"{f'{agent_id} is in' if agent_id else 'In'} step with {done.remote} ({done.ref}).", table(rows), *done.notes
    )
    return Outcome({**asdict(done), "state": "clean", "sent": tally(done.sent), "received": tally(done.received)}, view)
