"""Projects: separate sets of agents in one workspace."""

from rook_tui.errors import RookError, Step
from rook_tui.store.files import explained
from rook_tui.store.workspace import DEFAULT_PROJECT, Workspace
from rook_tui.text.strings import slug


def projects(workspace: Workspace) -> dict[str, list[str]]:
    """Each project's agents. `default` is always there."""
    folder = workspace.dir / "projects"
    names = {DEFAULT_PROJECT, *(path.name for path in folder.glob("[!.]*") if path.is_dir())}
    return {
        name: sorted(path.parent.name for path in (folder / name).glob("agents/*/agent.yaml")) for name in sorted(names)
    }


def create(workspace: Workspace, name: str) -> str:
    """Returns its id. It becomes the active one."""
    project = slug(name, "")
    if not project:
        raise RookError(f"`{name}` cannot name a project. Use letters and digits.")
    if project in projects(workspace):
        message = f"The project `{project}` exists already."
        raise RookError(message, "pick_project", next_step=Step.USE_PROJECT.on(project))
    with workspace.editing_settings() as settings, explained("write", workspace.dir):
        (workspace.dir / "projects" / project).mkdir(parents=True)
        settings["active_project"] = project
    return project


def use(workspace: Workspace, name: str) -> str:
    known = projects(workspace)
    project = name if name in known else slug(name, "")
    if project not in known:
        step = Step.CREATE_PROJECT.on(", ".join(known), project or "NAME")
        raise RookError(f"There is no project `{name}`.", "create_project", next_step=step)
    with workspace.editing_settings() as settings:
        settings["active_project"] = project
    return project
