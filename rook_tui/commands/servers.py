"""The `mcp` commands."""

from typing import TYPE_CHECKING, Annotated, Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import table, text
from rook_tui.errors import RookError
from rook_tui.text.strings import one_line

if TYPE_CHECKING:
    from rook_tui.session import Session
    from rook_tui.targets.mcp.servers import KnownServer

_STYLES = {"approved": "green", "not approved": "yellow", "disabled": "dim"}

_ServerName = Annotated[str, Param("NAME", "The server's name.")]


def _data(known: "KnownServer") -> dict[str, Any]:
    transport = "http" if known.server.url else "stdio"
    return {**known.server.data(), "transport": transport, "state": known.state.replace(" ", "_")}


def _one(known: "KnownServer", tools: list[dict[str, Any]] | None = None) -> Outcome:
    from rook_tui.targets.mcp.servers import address

    server = known.server
    rows: list[tuple[str, object]] = [
        ("server", server.name),
        ("state", text(known.state, _STYLES[known.state])),
        ("url" if server.url else "command", address(server)),
        *([("folder", server.cwd)] if server.cwd != "." else []),
        *(("env", f"{name}={value}") for name, value in server.env.items()),
        *(("header", f"{name}: {value}") for name, value in server.headers.items()),
        ("from", server.source),
    ]
    for tool in tools or ():
        rows.append(
            (
                "tool",
                f"{tool['name']} ({'may write' if tool['write'] else 'reads'})  {one_line(tool['description'], 70)}",
            )
        )
    listed = {} if tools is None else {"tools": tools}
    return Outcome({"server": _data(known), **listed}, table(rows))


@command("mcp list", "List the MCP servers that Rook may start and call", default=True)
async def list_all(session: "Session") -> Outcome:
    from rook_tui.profiles.servers import list_servers
    from rook_tui.targets.mcp.servers import address

    known = list_servers(session)
    rows = [
        (entry.server.name, text(entry.state, _STYLES[entry.state]), address(entry.server), entry.server.source)
        for entry in known
    ]
    empty = "No MCP servers. `rook explore` finds an agent's own, and `rook mcp add` adds one."
    view = table(rows, ("server", "state", "command or URL", "from")) if rows else empty
    return Outcome({"servers": [_data(entry) for entry in known]}, view)


@command("mcp get", "Show one server")
async def get(
    session: "Session", *, name: _ServerName, tools: Annotated[bool, Param("--tools", "Start it and list its tools.")]
) -> Outcome:
    from rook_tui.profiles.servers import find_server
    from rook_tui.targets.mcp.servers import as_tool, server_question, tools_of

    known = find_server(session, name)
    if not tools:
        return _one(known)
    if known.state == "disabled":
        raise RookError(f"`{name}` is disabled. Run `rook mcp enable {name}`.")
    await session.require(server_question(known.server))
    listed = [as_tool(name, remote).data() for remote in await tools_of(session, known.server)]
    return _one(find_server(session, name), tools=listed)


@command(
    "mcp add",
    "Add a server by its command or its URL",
    examples=("rook mcp add notes -- python servers/notes.py", "rook mcp add tracker http://127.0.0.1:8000/mcp"),
)
async def add(
    session: "Session",
    *,
    name: _ServerName,
    words: Annotated[list[str], Param("[COMMAND…]", "Its URL, or after -- its command.")],
    url: Annotated[str | None, Param("--url URL", "Its streamable HTTP address.")],
    env: Annotated[list[str], Param("--env NAME=VALUE", "A variable for its command.")],
    headers: Annotated[list[str], Param("--header H", "A header for its URL, as 'Name: value'.")],
) -> Outcome:
    from rook_tui.profiles.servers import add_server

    if url and words:
        raise RookError("Give the server's URL or its command, not both.")
    return _one(add_server(session, name, [url] if url else words, env=env, headers=headers))


@command("mcp remove", "Remove a server that you added")
async def remove(session: "Session", *, name: _ServerName) -> Outcome:
    from rook_tui.profiles.servers import remove_server

    remove_server(session, name)
    return Outcome({"name": name}, f"Removed {name}.")


@command("mcp enable", "Let Rook use a server again")
async def enable(session: "Session", *, name: _ServerName) -> Outcome:
    from rook_tui.profiles.servers import switch_server

    return _one(switch_server(session, name, enabled=True))


@command("mcp disable", "Keep Rook from using a server")
async def disable(session: "Session", *, name: _ServerName) -> Outcome:
    from rook_tui.profiles.servers import switch_server

    return _one(switch_server(session, name, enabled=False))


@command("mcp approve", "Approve a server, until its definition changes")
async def approve(session: "Session", *, name: _ServerName) -> Outcome:
    from rook_tui.profiles.servers import approve_server

    return _one(approve_server(session, name))
