"""The side of a tap that faces the agent: an HTTP address on loopback, and the requests that come to it."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlsplit

import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from rook_tui.errors import RookError
from rook_tui.limits import MIB
from rook_tui.observe.server import serving
from rook_tui.observe.upstream import BODY_BYTES, LOOPBACK, passed_on


@dataclass
class Exchange:
    """One request from the agent, and the means to answer it. Each write goes out at once."""

    request: Request
    body: bytes
    _send: Send
    begun: bool = False
    ended: bool = False

    @property
    def target(self) -> str:
        """The path and the query as they were sent, with no escape undone."""
        path, query = (str(self.request.scope[part], "latin-1") for part in ("raw_path", "query_string"))
        return f"{path}?{query}" if query else path

    def header(self, name: str) -> str:
        return self.request.headers.get(name, "")

    async def begin(self, status: int, headers: Iterable[tuple[bytes, bytes]]) -> None:
        passed = [pair for pair in passed_on(headers) if pair[0].lower() != b"content-encoding"]
        passed.append((b"connection", b"close"))
        self.begun = True
        # HTTP has no status above 599, and uvicorn sends none.
        await self._send({"type": "http.response.start", "status": status if status < 600 else 502, "headers": passed})

    async def write(self, data: bytes) -> None:
        await self._send({"type": "http.response.body", "body": data, "more_body": True})

    async def end(self) -> None:
        await self._send({"type": "http.response.body"})
        self.ended = True

    async def answer(self, status: int, document: object) -> None:
        await self.begin(status, [(b"content-type", b"application/json")])
        await self.write(json.dumps(document).encode())
        await self.end()

    async def refuse(self, status: int, message: str) -> None:
        await self.answer(status, {"type": "error", "error": {"type": "rook_tap_error", "message": message}})


Handler = Callable[[Exchange], Awaitable[None]]


@asynccontextmanager
async def listening(handle: Handler, port: int = 0, setting: str = "taps.model.port") -> AsyncIterator[str]:
    """Serves `handle` on loopback, and yields its address."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        fix = f"Stop what is using it, or change `{setting}`." if port else "Try again."
        raise RookError(f"The tap cannot listen on port {port}: {error.strerror}. {fix}") from error
    with listener:
        async with serving(partial(_application, handle), listener):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"


async def _application(handle: Handler, scope: Scope, receive: Receive, send: Send) -> None:
    request = Request(scope, receive)
    with suppress(ClientDisconnect):
        exchange = Exchange(request, await _bounded_body(request), send)
        if len(exchange.body) > BODY_BYTES:
            await exchange.refuse(413, f"The request is over the tap's limit of {BODY_BYTES // MIB} MiB.")
        elif exchange.header("sec-fetch-site") or urlsplit(f"//{exchange.header('host')}").hostname not in LOOPBACK:
            await exchange.refuse(403, "The tap answers only programs on this machine, at a loopback address.")
        else:
            async with asyncio.TaskGroup() as group:
                handling = group.create_task(_handle(handle, exchange))
                watching = group.create_task(_cancel_on_hang_up(handling, exchange))
                handling.add_done_callback(lambda _: watching.cancel())


async def _bounded_body(request: Request) -> bytes:
    """The body, or as much as shows that it is over the limit."""
    body = bytearray()
    async with aclosing(request.stream()) as chunks:
        async for chunk in chunks:
            body += chunk
            if len(body) > BODY_BYTES:
                break
    return bytes(body)


async def _handle(handle: Handler, exchange: Exchange) -> None:
    try:
        await handle(exchange)
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        # Once the answer has begun, closing without its end tells the agent that it was cut.
        if not exchange.begun:
            await exchange.refuse(502, f"Rook's tap could not reach its upstream ({type(error).__name__}).")
    except Exception as error:
        # This is a fault of Rook's, which uvicorn would only write to its silenced log.
        asyncio.get_running_loop().call_exception_handler({"message": "A tap failed.", "exception": error})


async def _cancel_on_hang_up(handling: asyncio.Task[None], exchange: Exchange) -> None:
    while (await exchange.request.receive())["type"] != "http.disconnect":
        pass
    # ASGI also reports a disconnect when the answer is complete, and the handler may still have results to record.
    if not exchange.ended:
        handling.cancel()
