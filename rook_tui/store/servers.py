"""The MCP servers that a user added to a project, and those that they switched off."""

from pathlib import Path

from pydantic import Field

from rook_tui.domain.agent import McpServer
from rook_tui.domain.base import Model
from rook_tui.store.documents import editing_yaml, read_model
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace

ADDED = "rook mcp add"
"""The `source` of a server that no file of the agent declares."""


class _Servers(Model):
    servers: list[McpServer] = Field(default_factory=list)


def _path(workspace: Workspace) -> Path:
    return workspace.project_dir / "mcp.yaml"


def added_servers(workspace: Workspace) -> list[McpServer]:
    path = _path(workspace)
    servers = read_model(_Servers, path).servers if path.exists() else []
    return [server.model_copy(update={"source": ADDED}) for server in servers]


def set_server(workspace: Workspace, name: str, server: McpServer | None) -> None:
    """Add or replace the server of that name, or with None remove it."""
    added_servers(workspace)
    with editing_yaml(_path(workspace)) as document:
        listed = document.setdefault("servers", [])
        for entry in [entry for entry in listed if str(entry["name"]) == name]:
            listed.remove(entry)
        if server:
            listed.append({key: value for key, value in server.brief().items() if key != "source"})


def disabled_servers(home: Home, root: Path) -> list[str]:
    return list(home.read("disabled-servers").get(str(root), ()))


def set_disabled(home: Home, root: Path, name: str, disabled: bool) -> None:
    with home.edit("disabled-servers") as table:
        table[str(root)] = sorted({*table.get(str(root), ())} - {name} | ({name} if disabled else set()))
