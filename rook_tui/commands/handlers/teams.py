"""`project` and `sync`."""

from dataclasses import asdict

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import next_step, stack, table
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.report.wording import id_list
from rook_tui.session import Session
from rook_tui.workspace import projects
from rook_tui.workspace.sync import exchange
from rook_tui.workspace.sync.exchange import described, tally


async def list_projects(session: Session) -> Outcome:
    active, found = session.workspace.project, projects.projects(session.workspace)
    listed = [{"id": name, "active": name == active, "agents": agents} for name, agents in found.items()]
    rows = ((f"{'▸' if name == active else ' '} {name}", id_list(agents) or "none") for name, agents in found.items())
    return Outcome({"active": active, "projects": listed}, table(rows, ("  Project", "Agents")))


async def create_project(session: Session, name: str) -> Outcome:
    project = projects.create(session.workspace, name)
    session.emit(WorkspaceChanged())
    hint = next_step("rook explore", "or `rook sync`, if a teammate has shared it")
    return Outcome({"project": project}, stack(f"Created the project {project}, and switched to it.", hint))


async def use_project(session: Session, name: str) -> Outcome:
    project = projects.use(session.workspace, name)
    session.emit(WorkspaceChanged())
    return Outcome({"project": project}, f"Switched to the project {project}.")


async def sync(session: Session, remote: str | None, keep: str | None, records: bool) -> Outcome:
    done = await exchange.sync(session, remote, keep, records)
    rows = [("Received", described(done.received)), ("Sent", described(done.sent))]
    view = stack(f"In step with {done.remote} ({done.ref}).", table(rows), *done.notes)
    return Outcome({**asdict(done), "state": "clean", "sent": tally(done.sent), "received": tally(done.received)}, view)
