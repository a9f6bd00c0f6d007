"""The configuration that an agent is handed, and the relays behind it."""

import asyncio
import secrets
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from rook_tui.domain.agent import Agent, McpServer
from rook_tui.domain.record import Reading, Tap
from rook_tui.limits import RESPONSE_BYTES
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.handover import can_tap
from rook_tui.observe.mcp_tap.intercept import Interceptor
from rook_tui.observe.mcp_tap.results import reading
from rook_tui.observe.mcp_tap.stdio import StdioRelay
from rook_tui.store.files import write_json
from rook_tui.targets.mcp.client import launch_of
from rook_tui.text.json_data import Json
from rook_tui.text.template import fill, fill_url

SETTLE_SECONDS = 5
_SHIM = str(Path(__file__).with_name("shim.py"))


@dataclass
class McpTap:
    config: Path
    stdio: dict[str, StdioRelay] = field(default_factory=dict)
    interceptors: list[Interceptor] = field(default_factory=list)

    @property
    def spent(self) -> bool:
        """A server has stopped, or is still at work on an earlier attempt's call."""
        stopped = any(interceptor.problem for interceptor in self.interceptors)
        return stopped or any(relay.busy for relay in self.stdio.values())

    @property
    def problem(self) -> str | None:
        return next((interceptor.problem for interceptor in self._used if interceptor.problem), None)

    @property
    def _used(self) -> list[Interceptor]:
        return [interceptor for interceptor in self.interceptors if interceptor.used]

    def attach(self, call_log: CallLog) -> None:
        for interceptor in self.interceptors:
            interceptor.call_log = call_log

    async def settle(self) -> None:
        for relay in self.stdio.values():
            await relay.settle(SETTLE_SECONDS)

    async def read(self, server: str, tool: str, arguments: Json, seconds: float) -> Reading:
        try:
            return reading(await asyncio.wait_for(self.stdio[server].call(tool, arguments), seconds))
        except TimeoutError:
            return Reading(error=f"`{server}.{tool}` did not answer within {seconds:g} s.")

    def coverage(self, agent: Agent) -> Tap | None:
        """The tools of the servers that the agent did reach through the tap."""
        used = {interceptor.server for interceptor in self._used}
        tools = {f"{interceptor.server}.{name}" for interceptor in self._used for name in interceptor.tools}
        tools |= {tool.full_name for tool in agent.tools if tool.server in used}
        return Tap(via="mcp_tap", tools=sorted(tools)) if used else None


@asynccontextmanager
async def open_tap(
    servers: Sequence[McpServer], folder: Path, root: Path, variables: Mapping[str, str], call_log: CallLog
) -> AsyncIterator[McpTap]:
    """A stdio server starts when it is first spoken to. `folder` is one that only this user can read."""
    tap = McpTap(folder / "mcp.json")
    entries: dict[str, Json] = {}
    async with AsyncExitStack() as stack:
        for number, server in enumerate(servers):
            if not can_tap(server):
                entries[server.name] = {"type": "sse", **_address(server, variables)}
                continue
            interceptor = Interceptor(server.name, call_log)
            tap.interceptors.append(interceptor)
            if server.url:
                entries[server.name] = await _tap_http(stack, interceptor, _address(server, variables))
            else:
                relay = tap.stdio[server.name] = StdioRelay(interceptor, *launch_of(server, root, variables))
                entries[server.name] = await _tap_stdio(stack, relay, folder / f"{number}.sock")
        write_json(tap.config, {"mcpServers": entries}, mode=0o600)
        yield tap


def _address(server: McpServer, variables: Mapping[str, str]) -> Json:
    return {"url": fill_url(server.url or "", {}, variables), "headers": fill(server.headers, {}, variables)}


async def _tap_stdio(stack: AsyncExitStack, relay: StdioRelay, socket: Path) -> Json:
    stack.push_async_callback(relay.close)
    accept = await stack.enter_async_context(_connections(relay))
    stack.callback((await asyncio.start_unix_server(accept, socket, limit=RESPONSE_BYTES)).close)
    return {"command": sys.executable, "args": ["-I", "-S", _SHIM, str(socket)]}


@asynccontextmanager
async def _connections(
    relay: StdioRelay,
) -> AsyncIterator[Callable[[asyncio.StreamReader, asyncio.StreamWriter], None]]:
    """A callback for the socket that shims connect to. No connection outlives the block."""
    tasks: set[asyncio.Task[None]] = set()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(relay.serve(reader, writer))
        tasks.add(task)
        task.add_done_callback(tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    try:
        yield accept
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _tap_http(stack: AsyncExitStack, interceptor: Interceptor, address: Json) -> Json:
    # An agent whose servers all use stdio does not pay for importing an HTTP server.
    from rook_tui.observe.loopback import Exchange, listening
    from rook_tui.observe.mcp_tap.http import HttpRelay
    from rook_tui.observe.upstream import client_for

    client = await stack.enter_async_context(client_for(address["url"]))
    relay = HttpRelay(interceptor, address["url"], address["headers"], client)
    # The relay adds the server's credentials, so only the holder of the configuration may use it.
    path = f"/{secrets.token_hex(16)}/mcp"

    async def handle(exchange: Exchange) -> None:
        if secrets.compare_digest(exchange.target, path):
            await relay.handle(exchange)
        else:
            await exchange.refuse(404, "Rook's MCP tap has nothing at this address.")

    return {"type": "http", "url": await stack.enter_async_context(listening(handle)) + path}
