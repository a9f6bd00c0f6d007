"""The MCP SDK's client, over Rook's own process control or over HTTP. Importing this is slow."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx2
import mcp
import mcp_types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from rook_tui import __version__, limits
from rook_tui.targets.http.client import LOOPBACK
from rook_tui.targets.process import Child

# `initialize` is not a method that it knows, or its version is one that it does not speak.
_NO_HANDSHAKE = (-32601, -32022)


@asynccontextmanager
async def _client(transport: Callable[[], Any]) -> AsyncIterator[mcp.Client]:
    """The handshake comes first, as an older server may leave the newer probe unanswered for seconds."""

    def client(mode: str) -> mcp.Client:
        info = mcp_types.Implementation(name="rook", version=__version__)
        return mcp.Client(transport(), mode=mode, client_info=info, cache=None, validate_tool_results=False)

    async with AsyncExitStack() as stack:
        try:
            connected = await stack.enter_async_context(client("legacy"))
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            if getattr(cause, "code", None) not in _NO_HANDSHAKE:
                raise
            connected = await stack.enter_async_context(client("auto"))
        yield connected


@asynccontextmanager
async def over_pipes(child: Child, too_long: Callable[[], None]) -> AsyncIterator[mcp.Client]:
    async with _client(lambda: _pipes(child, too_long)) as client:
        yield client
    child.close_stdin()
    await child.ended_within(0.1)


@asynccontextmanager
async def _pipes(child: Child, too_long: Callable[[], None]) -> AsyncIterator[tuple[Any, Any]]:
    to_client, received = anyio.create_memory_object_stream[SessionMessage | Exception](0)
    sent, from_client = anyio.create_memory_object_stream[SessionMessage](0)

    async def read() -> None:
        with to_client, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            while line := await _line(child, too_long):
                # Servers log to stdout. Whatever is not a message is passed over.
                with suppress(ValueError):
                    text = line.decode(errors="replace")
                    await to_client.send(SessionMessage(mcp_types.jsonrpc_message_adapter.validate_json(text)))

    async def write() -> None:
        async for item in from_client:
            child.write(item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    async def watch() -> None:
        # Something that the server started may keep its stdout open.
        await child.wait()
        await child.stop()

    with to_client, received, sent, from_client:
        async with anyio.create_task_group() as group:
            for job in (read, write, watch):
                group.start_soon(job)
            try:
                yield received, sent
            finally:
                group.cancel_scope.cancel()


async def _line(child: Child, too_long: Callable[[], None]) -> bytes:
    try:
        return await child.stdout.readline()
    except ValueError:
        too_long()
        return b""


@asynccontextmanager
async def over_http(
    url: str, headers: dict[str, str], saw_status: Callable[[int], None], *, sse: bool
) -> AsyncIterator[mcp.Client]:
    async def note(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            saw_status(response.status_code)

    if sse:
        async with _client(lambda: sse_client(url, headers=headers)) as client:
            yield client
        return
    async with (
        httpx2.AsyncClient(
            headers=headers,
            timeout=httpx2.Timeout(None, connect=10),
            trust_env=urlsplit(url).hostname not in LOOPBACK,
            event_hooks={"response": [note]},
        ) as http,
        _client(
            lambda: streamable_http_client(url, http_client=http, max_sse_event_size=limits.RESPONSE_BYTES)
        ) as client,
    ):
        yield client
