"""An agent that is an MCP tool. Probes and resets of the same server reach the same process."""

from time import perf_counter
from typing import Any

from rook_tui.domain.action import Action
from rook_tui.domain.record import Failure, Reading
from rook_tui.errors import RookError, Step
from rook_tui.targets.base import Conversation, Exchange, Message, Transport, extras_for, put
from rook_tui.targets.context import Context
from rook_tui.targets.mcp.client import Connection, McpError
from rook_tui.text.strings import as_text, one_line
from rook_tui.text.template import fill


class McpTransport(Transport):
    def __init__(self, context: Context) -> None:
        self._context = context
        self._connections: dict[str, Connection] = {}

    async def connection(self, name: str) -> Connection:
        if name not in self._connections:
            config = self._context.config
            server = next((server for server in config.servers if server.name == name), None)
            if server is None:
                raise RookError(
                    f"The MCP server `{name}` is unknown, disabled or not approved.",
                    "grant",
                    next_step=Step.LIST_SERVERS,
                )
            if server.url and (port := self._context.fixed.get("port")):
                server = server.model_copy(update={"url": server.url.replace("{{port}}", str(port))})
            connection = Connection(server, config.root, config.variables, config.launch.env)
            await connection.open()
            self._connections[name] = connection
        return self._connections[name]

    async def start(self, action: Action) -> None:
        await self.connection(action.server or "")

    async def begin(self, conversation: Conversation) -> None:
        for name in [name for name, connection in self._connections.items() if not connection.alive]:
            await self._connections.pop(name).close()

    async def close(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].close()

    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        connection = await self.connection(action.server or "")
        if not connection.alive:
            raise RookError(f"The MCP server `{action.server}` has exited, and this conversation went with it.")
        arguments = fill(action.arguments, message.values, self._context.variables)
        for name, value in extras_for(message, "arguments", "body"):
            put(arguments, name, value)
        exchange = Exchange(request=f"{action.address}({as_text(arguments)})")
        start = perf_counter()
        try:
            result = await connection.call(action.tool or "", arguments, message.timeout)
        except McpError as error:
            exchange.failure = Failure(kind=error.kind, message=error.message)
        else:
            exchange.text, exchange.also_said = as_text(result.main), result.beside
            if result.failed:
                said = one_line(self._context.mask(result.text), 300)
                exchange.failure = Failure(kind="crashed", message=f"The tool answered with an error: {said}")
        exchange.latency_ms = (perf_counter() - start) * 1000
        return exchange

    async def perform(
        self, action: Action, conversation: Conversation, values: dict[str, Any], timeout: float
    ) -> Reading:
        connection = await self.connection(action.server or "")
        result = await connection.call(
            action.tool or "", fill(action.arguments, values, self._context.variables), timeout
        )
        return Reading(error=f"{action.address}: {result.text}") if result.failed else Reading(value=result.value)
