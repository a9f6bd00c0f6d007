"""An agent behind a WebSocket, which stays open for one conversation."""

import asyncio
import re
from contextlib import suppress
from time import perf_counter
from typing import Any

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.headers import build_authorization_basic
from websockets.protocol import State

from rook_tui import limits
from rook_tui.domain.action import Action
from rook_tui.domain.record import Failure
from rook_tui.errors import RookError
from rook_tui.protocols.read import error_text, read_answer
from rook_tui.targets.base import OVER_LIMIT, Conversation, Exchange, Message, Transport, timed_out
from rook_tui.targets.context import Context
from rook_tui.targets.http.client import as_http, parse_url, route_to
from rook_tui.targets.http.request import Incoming, Outgoing, build, prepare
from rook_tui.targets.http.statuses import connection_failure, status_failure

_CONNECT_SECONDS = 10
_GREETING_SECONDS = 0.1
_LEFTOVER_SECONDS = 0.02
_EVENT_STREAM = "text/event-stream"
# The library writes these itself, and a browser's copied request has them too.
_HANDSHAKE = re.compile(r"host|connection|upgrade|content-type|sec-websocket-.*")
_CLOSE_KINDS: dict[int, Any] = {
    CloseCode.INTERNAL_ERROR: "crashed",
    CloseCode.UNSUPPORTED_DATA: "declined",
    CloseCode.INVALID_DATA: "declined",
    CloseCode.MESSAGE_TOO_BIG: "declined",
}


_SPOKE_LATE = Failure(
    kind="outcome_unknown",
    message="The agent went on after Rook had taken its reply to be over, so the next message was not sent. "
    "Name its last event in `stream_end`, or raise `quiet_seconds`.",
    remedy="fix_input",
)


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception | str:
        """The library would follow a redirect to any host, and take the profile's keys along."""
        return exc


class WebSocketTransport(Transport):
    def __init__(self, context: Context) -> None:
        self._context = context
        self._socket: ClientConnection | None = None

    async def begin(self, conversation: Conversation) -> None:
        await self.close()

    async def close(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            await socket.close()

    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        if action.body is None:
            action = action.model_copy(update={"body": "{{goal}}"})
        out, _ = prepare(build(self._context, action, message.values, message), message)
        out.method = "GET"
        exchange = Exchange(request=out.describe())
        if self._socket and (late := await _arrived_since(self._socket)):
            return Exchange(text=late, content_type=_EVENT_STREAM, failure=_SPOKE_LATE)
        if self._socket is None or self._socket.state is not State.OPEN:
            if self._socket:
                exchange.notes.append("The agent closed the WebSocket between turns, so Rook opened another.")
            out, exchange.failure = await self._open(out, action, message.timeout)
        if exchange.failure or self._socket is None:
            return exchange
        message.reader.start_clock()
        reply = _Reply(self._socket, message, action.quiet_seconds, self._context.profile.stream_end)
        await reply.exchange(out.body.decode(errors="replace"), exchange)
        return exchange

    async def _open(self, out: Outgoing, action: Action, timeout: float) -> tuple[Outgoing, Failure | None]:
        failure = await self._handshake(out, action, timeout)
        if failure and failure.remedy == "repair_auth" and out.token:
            token = await self._context.update_token(refused=out.token)
            if token and token != out.token:
                out = out.with_token(token)
                failure = await self._handshake(out, action, timeout)
        if self._socket and not failure:
            # What a server says on connecting is no answer to the message that is about to be sent.
            await _messages_within(self._socket, _GREETING_SECONDS)
        return out, failure

    async def _handshake(self, out: Outgoing, action: Action, timeout: float) -> Failure | None:
        url = parse_url(as_http(out.url))
        route = route_to(url, action, self._context)
        headers = {name: value for name, value in out.headers.items() if not _HANDSHAKE.fullmatch(name)}
        if out.credentials:
            headers["authorization"] = build_authorization_basic(*(part.decode() for part in out.credentials))
        offered: Any = re.findall(r"[^,\s]+", out.headers.get("sec-websocket-protocol", ""))
        options: dict[str, Any] = {"ssl": route.tls} if url.scheme == "https" else {}
        options |= {"unix": True, "path": route.socket} if route.socket else {}
        try:
            self._socket = await _Connect(
                out.url,
                additional_headers=headers,
                subprotocols=offered or None,
                user_agent_header=None,
                proxy=route.proxy,
                open_timeout=min(_CONNECT_SECONDS, timeout),
                close_timeout=1,
                ping_interval=None,
                max_size=limits.RESPONSE_BYTES,
                **options,
            )
        except InvalidStatus as error:
            return self._refusal(error)
        except (OSError, WebSocketException) as error:
            cause = "All connection attempts failed" if isinstance(error, ConnectionRefusedError) else str(error)
            return connection_failure(httpx.ConnectError(cause or "it did not answer in time"), url, answered=False)
        except (ValueError, ImportError) as error:
            raise RookError(f"Cannot open the WebSocket: {error}") from error
        return None

    def _refusal(self, error: InvalidStatus) -> Failure:
        """No message was sent, whatever the status."""
        response = error.response
        incoming = Incoming(response.status_code, httpx.Headers(list(response.headers.raw_items())))
        said = error_text(self._context.mask(bytes(response.body or b"").decode(errors="replace")))
        failure = status_failure(incoming, said)
        if failure is None:
            return Failure(kind="never_ran", message="That address is no WebSocket. Write it with http:// or https://.")
        return failure.model_copy(update={"kind": "never_ran"})


class _Reply:
    """One turn's messages. They are kept as server-sent events, so that they read like any other stream."""

    def __init__(self, socket: ClientConnection, message: Message, quiet_seconds: float, last: str | None) -> None:
        self._socket, self._message, self._quiet_seconds, self._last = socket, message, quiet_seconds, last
        self._texts: list[str] = []
        self._events: list[str] = []
        self._started = self._latest = perf_counter()

    async def exchange(self, text: str, exchange: Exchange) -> None:
        reader = self._message.reader
        reader.begin(_EVENT_STREAM)
        try:
            async with asyncio.timeout(self._message.timeout):
                await self._socket.send(text)
                exchange.failure = await self._receive()
        except TimeoutError:
            exchange.failure, self._latest = timed_out(self._message.timeout), perf_counter()
        except ConnectionClosed as closed:
            exchange.failure = self._closed(closed)
        exchange.truncated = exchange.failure is OVER_LIMIT
        exchange.latency_ms = (self._latest - self._started) * 1000
        if len(self._texts) == 1 and not (reader.awaits_end or reader.ended):
            reader.begin()
            exchange.text = self._texts[0]
        else:
            exchange.text, exchange.content_type = "".join(self._events), _EVENT_STREAM

    async def _receive(self) -> Failure | None:
        reader, room = self._message.reader, limits.RESPONSE_BYTES
        while not reader.ended:
            try:
                async with asyncio.timeout(self._quiet_seconds if reader.could_be_whole else None):
                    received = await self._socket.recv()
            except TimeoutError:
                return None
            text = received if isinstance(received, str) else received.decode(errors="replace")
            if (room := room - len(text)) < 0:
                return OVER_LIMIT
            self._latest = perf_counter()
            self._texts.append(text)
            self._events.append(_as_event(text, self._last))
            reader.feed(self._events[-1])
        return None

    def _closed(self, closed: ConnectionClosed) -> Failure | None:
        if isinstance(closed, ConnectionClosedOK) and self._texts:
            return None
        if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG and not closed.rcvd_then_sent:
            return OVER_LIMIT
        kind = _CLOSE_KINDS.get(closed.rcvd.code if closed.rcvd else 0, "outcome_unknown")
        how = f"closed the WebSocket with {closed.rcvd}" if closed.rcvd else "dropped the WebSocket"
        return Failure(kind=kind, message=f"The agent {how} before its reply was over.")


def _as_event(text: str, last: str | None = None) -> str:
    if last and text.strip() == last:
        return f"event: {last}\n\n"
    if text.startswith(("data:", "event:")) and text.endswith("\n\n"):
        return text
    return "".join(f"data: {line}\n" for line in re.split(r"\r\n|\r|\n", text)) + "\n"


async def _messages_within(socket: ClientConnection, seconds: float) -> list[str]:
    texts = []
    with suppress(TimeoutError, ConnectionClosed):
        async with asyncio.timeout(seconds):
            async for received in socket:
                texts.append(received if isinstance(received, str) else received.decode(errors="replace"))
    return texts


async def _arrived_since(socket: ClientConnection) -> str:
    """What came after the last turn, if it holds words or calls. It must not be taken for the next reply."""
    late = "".join(map(_as_event, await _messages_within(socket, _LEFTOVER_SECONDS)))
    answer = read_answer(late, content_type=_EVENT_STREAM)
    return late if answer.reply or answer.calls else ""
