"""The HTTP side of a tap: a server on loopback, and the way on to its one upstream."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cache
from ssl import SSLContext
from urllib.parse import urlsplit

import h11
import httpx

from rook_tui.errors import RookError
from rook_tui.limits import MIB

BODY_BYTES = 64 * MIB
_CHUNK = 64 * 1024
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
# These describe one hop, or an encoding that the tap undoes in order to read the body.
_NOT_PASSED_ON = frozenset(
    b"accept-encoding connection content-length expect host keep-alive proxy-authorization te trailer "
    b"transfer-encoding upgrade".split()
)
_EVENT_END = re.compile(rb"\r\n\r\n|\n\n|\r\r")

Headers = list[tuple[bytes, bytes]]


@dataclass
class Exchange:
    """One request from the agent, and the means to answer it."""

    method: str
    target: str
    headers: Headers
    body: bytes
    _connection: h11.Connection
    _writer: asyncio.StreamWriter

    def header(self, name: bytes) -> str:
        return next((value.decode("latin-1") for key, value in self.headers if key == name), "")

    @property
    def begun(self) -> bool:
        return self._connection.our_state is not h11.SEND_RESPONSE

    async def begin(self, status: int, headers: Iterable[tuple[bytes, bytes]]) -> None:
        passed = [pair for pair in passed_on(headers) if pair[0].lower() != b"content-encoding"]
        await self._send(h11.Response(status_code=status, headers=[*passed, (b"connection", b"close")]))

    async def write(self, data: bytes) -> None:
        if data:
            await self._send(h11.Data(data))

    async def end(self) -> None:
        await self._send(h11.EndOfMessage())

    async def answer(self, status: int, document: object) -> None:
        await self.begin(status, [(b"content-type", b"application/json")])
        await self.write(b"" if self.method == "HEAD" else json.dumps(document).encode())
        await self.end()

    async def refuse(self, status: int, message: str) -> None:
        await self.answer(status, {"type": "error", "error": {"type": "rook_tap_error", "message": message}})

    async def _send(self, event: h11.Event) -> None:
        self._writer.write(self._connection.send(event) or b"")
        await self._writer.drain()


Handler = Callable[[Exchange], Awaitable[None]]


def passed_on(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in _NOT_PASSED_ON]


@asynccontextmanager
async def connections(
    serve: Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]],
) -> AsyncIterator[Callable[[asyncio.StreamReader, asyncio.StreamWriter], None]]:
    """A callback for a listening socket. No connection outlives the block."""
    tasks: set[asyncio.Future[None]] = set()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.ensure_future(serve(reader, writer))
        tasks.add(task)
        task.add_done_callback(tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    try:
        yield accept
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def listening(handle: Handler, port: int = 0) -> AsyncIterator[str]:
    """Serves `handle` on loopback, and yields its address."""
    async with connections(lambda reader, writer: _serve(handle, reader, writer)) as accept:
        try:
            server = await asyncio.start_server(accept, "127.0.0.1", port)
        except OSError as error:
            fix = "Stop what is using it, or change `taps.model.port`." if port else "Try again."
            raise RookError(f"The tap cannot listen on port {port}: {error.strerror}. {fix}") from error
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            server.close()


async def _serve(handle: Handler, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError, h11.ProtocolError):
        exchange = await _receive(reader, writer)
        if exchange is None:
            return
        if len(exchange.body) > BODY_BYTES:
            await exchange.refuse(413, f"The request is over the tap's limit of {BODY_BYTES // MIB} MiB.")
        elif exchange.header(b"sec-fetch-site") or urlsplit(f"//{exchange.header(b'host')}").hostname not in _LOOPBACK:
            await exchange.refuse(403, "The tap answers only programs on this machine, at a loopback address.")
        else:
            await _until_hung_up(_handle(handle, exchange), reader)


async def _handle(handle: Handler, exchange: Exchange) -> None:
    try:
        await handle(exchange)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # Once the answer has begun, closing without its end tells the agent that it was cut.
        if not exchange.begun:
            await exchange.refuse(502, f"Rook's tap could not reach its upstream ({type(error).__name__}).")


async def _until_hung_up(work: Awaitable[None], reader: asyncio.StreamReader) -> None:
    working, hung_up = asyncio.ensure_future(work), asyncio.ensure_future(reader.read(1))
    try:
        await asyncio.wait((working, hung_up), return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        hung_up.cancel()
        outcome, _ = await asyncio.gather(working, hung_up, return_exceptions=True)
    if isinstance(outcome, Exception):
        raise outcome


async def _receive(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Exchange | None:
    connection = h11.Connection(h11.SERVER)
    request, body = None, bytearray()
    while len(body) <= BODY_BYTES and not isinstance(event := connection.next_event(), h11.EndOfMessage):
        if event is h11.NEED_DATA:
            if connection.they_are_waiting_for_100_continue:
                writer.write(connection.send(h11.InformationalResponse(status_code=100, headers=[])))
            connection.receive_data(await reader.read(_CHUNK))
        elif isinstance(event, h11.Request):
            request = event
        elif isinstance(event, h11.Data):
            body += event.data
        else:
            return None
    if request is None:
        return None
    method, target = request.method.decode(), request.target.decode()
    return Exchange(method, target, list(request.headers), bytes(body), connection, writer)


@cache
def _tls() -> SSLContext:
    return httpx.create_ssl_context()


def client_for(upstream: str) -> httpx.AsyncClient:
    """It follows no redirect, and waits as long as the agent does."""
    local = urlsplit(upstream).hostname in _LOOPBACK
    plain = local and upstream.startswith("http://")
    return httpx.AsyncClient(
        verify=False if plain else _tls(),
        trust_env=not local,
        timeout=httpx.Timeout(None, connect=30),
        limits=httpx.Limits(max_connections=None),
    )


def is_stream(response: httpx.Response) -> bool:
    return "text/event-stream" in response.headers.get("content-type", "")


async def pieces(response: httpx.Response) -> AsyncIterator[bytes]:
    """A stream's events, each with its blank line, or any other body whole. Joined, they are the body."""
    buffer = bytearray()
    stream = is_stream(response)
    async for chunk in response.aiter_bytes():
        start = max(0, len(buffer) - 3)
        buffer += chunk
        while stream and (end := _EVENT_END.search(buffer, start)):
            yield bytes(buffer[: end.end()])
            del buffer[: end.end()]
            start = 0
        if len(buffer) > BODY_BYTES:
            yield bytes(buffer)
            buffer.clear()
    if buffer:
        yield bytes(buffer)


def event_data(event: bytes) -> bytes:
    return b"\n".join(line[5:].removeprefix(b" ") for line in event.splitlines() if line.startswith(b"data:"))
