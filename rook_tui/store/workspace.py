"""The `.testmuai/rook/` folder: its projects and their agents."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from rook_tui.errors import RookError, Step
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import FORMAT, check_format
from rook_tui.store.files import editing_json, read_json, read_text, shown
from rook_tui.text.json_data import as_object

FOLDER = Path(".testmuai/rook")
DEFAULT_PROJECT = "default"


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls, start: Path) -> Self:
        """The nearest workspace at or above `start`, else a new one there."""
        start = start.resolve()
        return cls(next((folder for folder in (start, *start.parents) if (folder / FOLDER).is_dir()), start))

    @property
    def dir(self) -> Path:
        return self.root / FOLDER

    def settings(self) -> dict[str, Any]:
        path = self.dir / "settings.json"
        settings = read_json(path)
        check_format(settings, shown(path))
        return settings

    @contextmanager
    def editing_settings(self) -> Iterator[dict[str, Any]]:
        project = self.project
        with editing_json(self.dir / "settings.json") as settings:
            settings.setdefault("format", FORMAT)
            settings.setdefault("active_project", project)
            yield settings

    def create(self) -> None:
        """Write the settings, so that this folder is found as a workspace before it has any agent."""
        with self.editing_settings():
            pass

    @property
    def project(self) -> str:
        settings = self.settings()
        return str(settings.get("active_project") or self._project_left_unnamed(settings))

    def _project_left_unnamed(self, settings: dict[str, Any]) -> str:
        """In a workspace that Rook did not make: the project that it marks in some way, or the first with an agent."""
        used = sorted({path.parents[2].name for path in self.dir.glob("projects/*/agents/*/agent.yaml")})
        marked = _marked(used, settings, self.dir, self.dir / "projects")
        return marked or (DEFAULT_PROJECT if DEFAULT_PROJECT in used or not used else used[0])

    @property
    def project_dir(self) -> Path:
        project = self.project
        folder = self.dir / "projects" / project
        if folder.name != project or project == "..":
            raise RookError(f"`{project}` is not a project's name.", "pick_project", next_step=Step.USE_PROJECT)
        return folder

    def agent(self, agent_id: str) -> AgentStore:
        """The folder of an agent, whether or not it exists yet."""
        return AgentStore(self.project_dir / "agents" / agent_id, self.root)

    def agents(self) -> list[AgentStore]:
        return [AgentStore(path.parent, self.root) for path in sorted(self.project_dir.glob("agents/*/agent.yaml"))]

    def find_agent(self, agent_id: str) -> AgentStore:
        agents = self.agents()
        for agent in agents:
            if agent.id.lower() == agent_id.lower():
                return agent
        names = ", ".join(agent.id for agent in agents)
        step = Step.PICK_AGENT.on(names) if agents else Step.EXPLORE
        raise RookError(f"There is no agent `{agent_id}`.", "agent_missing", next_step=step)

    def active_agent(self) -> AgentStore:
        """The chosen agent, or the only one."""
        agents = self.agents()
        if not agents:
            raise RookError("No agent yet.", "explore_agents", next_step=Step.EXPLORE_OR_ADD_AGENT)
        if chosen := self.chosen_agent():
            return self.find_agent(chosen)
        if len(agents) > 1:
            names = ", ".join(agent.id for agent in agents)
            raise RookError("There are several agents.", "pick_agent", next_step=Step.PICK_AGENT.on(names))
        return agents[0]

    def chosen_agent(self) -> str | None:
        """The id of the agent that was made the active one, whether or not it still exists."""
        settings, folder = self.settings(), self.project_dir
        if chosen := as_object(settings.get("active_agents")).get(folder.name):
            return str(chosen)
        about_agents = {key: value for key, value in settings.items() if "agent" in key.lower()}
        return _marked([agent.id for agent in self.agents()], about_agents, folder, folder / "agents")

    def use_agent(self, agent_id: str) -> None:
        with self.editing_settings() as settings:
            chosen = as_object(settings.get("active_agents"))
            settings["active_agents"] = {**chosen, str(settings["active_project"] or self.project): agent_id}


def _marked(names: list[str], settings: dict[str, Any], *folders: Path) -> str | None:
    """The one of `names` that a file `active` in one of the folders holds, or that any of these settings names."""
    marks = [read_text(folder / "active").strip() for folder in folders if (folder / "active").is_file()]
    return next((mark for mark in (*marks, *settings.values()) if mark in names), None)
