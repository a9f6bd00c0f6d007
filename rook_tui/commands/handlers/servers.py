"""The `mcp` commands."""

from typing import Any

from rook_tui.commands import views
from rook_tui.commands.outcome import Outcome
from rook_tui.errors import RookError
from rook_tui.profiles import servers as servers_edit
from rook_tui.session import Session
from rook_tui.targets.mcp.servers import KnownServer, address, as_tool, server_question, tools_of
from rook_tui.text.strings import one_line

_STYLES = {"approved": "green", "not approved": "yellow", "disabled": "dim"}


def _data(known: KnownServer) -> dict[str, Any]:
    transport = "http" if known.server.url else "stdio"
    return {**known.server.data(), "transport": transport, "state": known.state.replace(" ", "_")}


def _one(known: KnownServer, **more: Any) -> Outcome:
    server = known.server
    rows: list[tuple[str, object]] = [
        ("server", server.name),
        ("state", views.text(known.state, _STYLES[known.state])),
        ("url" if server.url else "command", address(server)),
        *([("folder", server.cwd)] if server.cwd != "." else []),
        *(("env", f"{name}={value}") for name, value in server.env.items()),
        *(("header", f"{name}: {value}") for name, value in server.headers.items()),
        ("from", server.source),
    ]
    for tool in more.get("tools", ()):
        rows.append(
            (
                "tool",
                f"{tool['name']} ({'may write' if tool['write'] else 'reads'})  {one_line(tool['description'], 70)}",
            )
        )
    return Outcome({"server": _data(known), **more}, views.table(rows))


async def list_all(session: Session) -> Outcome:
    known = servers_edit.list_servers(session)
    rows = [
        (each.server.name, views.text(each.state, _STYLES[each.state]), address(each.server), each.server.source)
        for each in known
    ]
    empty = "No MCP servers. `rook explore` finds an agent's own, and `rook mcp add` adds one."
    view = views.table(rows, ("server", "state", "command or URL", "from")) if rows else empty
    return Outcome({"servers": [_data(each) for each in known]}, view)


async def get(session: Session, name: str, tools: bool) -> Outcome:
    known = servers_edit.find_server(session, name)
    if not tools:
        return _one(known)
    if known.state == "disabled":
        raise RookError(f"`{name}` is disabled. Run `rook mcp enable {name}`.")
    await session.require(server_question(known.server))
    listed = [as_tool(name, remote).data() for remote in await tools_of(session, known.server)]
    return _one(servers_edit.find_server(session, name), tools=listed)


async def add(
    session: Session, name: str, words: list[str], url: str | None, env: list[str], headers: list[str]
) -> Outcome:
    return _one(servers_edit.add_server(session, name, [url] if url else words, env=env, headers=headers))


async def remove(session: Session, name: str) -> Outcome:
    servers_edit.remove_server(session, name)
    return Outcome({"name": name}, f"Removed {name}.")


async def enable(session: Session, name: str) -> Outcome:
    return _one(servers_edit.switch_server(session, name, enabled=True))


async def disable(session: Session, name: str) -> Outcome:
    return _one(servers_edit.switch_server(session, name, enabled=False))


async def approve(session: Session, name: str) -> Outcome:
    return _one(servers_edit.approve_server(session, name))
