"""`explore`. It often has nothing to do, so it loads no more than it needs."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rook_tui.commands.outcome import Outcome
from rook_tui.domain.agent import Agent
from rook_tui.explore import update as exploring
from rook_tui.session import Session

if TYPE_CHECKING:
    from rich.console import RenderableType


@dataclass
class _View:
    """Built only when it is shown, which `--json` spares."""

    found: exploring.Explored

    def __rich__(self) -> "RenderableType":
        from rook_tui.commands.handlers.agent_views import explored_view

        return explored_view(self.found)


async def explore(session: Session, path: str | None, force: bool, hint: str | None) -> Outcome:
    found = await exploring.explore(session, Path(path) if path else None, force=force, hint=hint)
    data = {"analysed": found.analysed, "active": found.active, "files": found.files, "skipped": found.skipped}
    return Outcome({**data, "agents": [summary(agent) for agent in found.agents]}, _View(found))


def summary(agent: Agent) -> dict[str, Any]:
    data = agent.model_dump(include={"id", "name", "file", "line", "framework", "parent", "dynamic_tools", "notes"})
    return {**data, "tools": [tool.model_dump(include={"name", "write", "server", "presence"}) for tool in agent.tools]}
