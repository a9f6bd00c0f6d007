"""The proxy that an agent's base-URL variables point at."""

import json
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

import httpx

from rook_tui.observe.call_log import CallLog
from rook_tui.observe.loopback import Exchange, listening
from rook_tui.observe.model_tap.dialogue import Dialogue, ModelAnswer
from rook_tui.observe.model_tap.upstreams import ROUTES, split
from rook_tui.observe.upstream import Piece, client_for, passed_on, pieces
from rook_tui.protocols.frames import Event
from rook_tui.protocols.model_api import ModelDecoder
from rook_tui.protocols.registry import DECODERS
from rook_tui.text.json_data import Json, as_object, parse_json

_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
_TARGET = re.compile(r"/(\w+)(/[^?#]*)(\?[^#]*)?")
_APIS = [decoder for decoder in DECODERS.values() if issubclass(decoder, ModelDecoder)]


class _Reading(NamedTuple):
    dialogue: Dialogue
    api: type[ModelDecoder]
    retrieves: str = ""
    """The id of the background response that the request asks after."""


@dataclass
class ModelProxy:
    upstreams: Mapping[str, tuple[str, httpx.AsyncClient]]
    hints: Sequence[str] = ()
    """Why the agent's requests may go round the tap."""
    address: str = ""
    dialogue: Dialogue | None = None
    """The attempt under way."""
    abandoned: list[str] = field(default_factory=list)
    """Messages of earlier attempts that the agent may still be working on."""
    current: list[str] = field(default_factory=list)

    @property
    def environment(self) -> dict[str, str]:
        return {
            ROUTES[name].variable: f"{self.address}/{name}{split(name, url)[1]}"
            for name, (url, _) in self.upstreams.items()
        }

    def attach(self, call_log: CallLog | None, messages: list[str]) -> None:
        self.dialogue, self.current = Dialogue(call_log, messages, self.hints) if call_log else None, messages

    async def handle(self, exchange: Exchange) -> None:
        found = _TARGET.fullmatch(exchange.target)
        if not found or found[1] not in self.upstreams or ".." in re.split(r"[/\\]", unquote(found[2])):
            await exchange.refuse(404, f"Rook's model tap serves only: {', '.join(self.environment.values())}.")
            return
        if exchange.header("upgrade").lower() == "websocket":
            await exchange.refuse(426, "Rook's model tap does not carry WebSockets. Use the HTTP transport.")
            return
        upstream, client = self.upstreams[found[1]]
        method, headers = exchange.request.method, passed_on(exchange.request.headers.raw)
        reading = self._reading(method, unquote(found[2]).rstrip("/"), exchange)
        body = _planted(exchange, reading) if reading and not reading.retrieves else exchange.body
        url = split(found[1], upstream)[0] + found[2] + (found[3] or "")
        async with client.stream(method, url, headers=headers, content=body) as response:
            await exchange.begin(response.status_code, response.headers.raw)
            if reading and response.is_success:
                await _relay(response, exchange, reading)
            else:
                if reading and response.is_redirect:
                    reading.dialogue.lose_sight()
                async for chunk in response.aiter_bytes():
                    await exchange.write(chunk)
            await exchange.end()

    def _reading(self, method: str, path: str, exchange: Exchange) -> _Reading | None:
        """None unless this request is for an answer, and belongs to the attempt under way."""
        if self.dialogue is None:
            return None
        for api in _APIS:
            if (response_id := api.retrieved_by(path)) in self.dialogue.awaited:
                return _Reading(self.dialogue, api, response_id)
            if method == "POST" and path.endswith(api.endpoints) and not self._stale(exchange.body):
                return _Reading(self.dialogue, api)
        return None

    def _stale(self, body: bytes) -> bool:
        if not self.abandoned:
            return False
        text = json.dumps(_document(body))

        def longest(messages: list[str]) -> int:
            return max((len(message) for message in messages if json.dumps(message)[1:-1] in text), default=0)

        return longest(self.abandoned) > longest(self.current)


def _document(data: bytes) -> Json:
    return as_object(parse_json(data, any_depth=True))


def _planted(exchange: Exchange, reading: _Reading) -> bytes:
    dialogue = reading.dialogue
    dialogue.call_log.secrets.update(exchange.header(name).rpartition(" ")[2] for name in _KEY_HEADERS)
    dialogue.call_log.secrets.update(exchange.request.query_params.getlist("key"))
    body = _document(exchange.body)
    if not body:
        dialogue.lose_sight()
    return json.dumps(body).encode() if dialogue.request(reading.api, body) else exchange.body


async def _relay(response: httpx.Response, exchange: Exchange, reading: _Reading) -> None:
    streamed = "text/event-stream" in response.headers.get("content-type", "")
    answer = ModelAnswer(reading.dialogue, reading.api, streamed=streamed, retrieves=reading.retrieves)
    try:
        async for piece in pieces(response):
            for event in _events(piece):
                answer.read(event)
            if not streamed:
                answer.close()
            await exchange.write(piece.raw)
    finally:
        if streamed:
            answer.close()


def _events(piece: Piece) -> list[Event]:
    return piece.frame.events() if piece.frame else [Event("", parse_json(piece.raw))]


_fixed: dict[int, ModelProxy] = {}


@asynccontextmanager
async def open_proxy(
    upstreams: Mapping[str, str], port: int | None, hints: Sequence[str] = ()
) -> AsyncIterator[ModelProxy]:
    """A fixed port has one proxy, which lasts as long as the outermost block that opened it."""
    if port in _fixed:
        yield _fixed[port]
        return
    async with AsyncExitStack() as stack:
        proxy = ModelProxy(
            {name: (url, await stack.enter_async_context(client_for(url))) for name, url in upstreams.items()}, hints
        )
        proxy.address = await stack.enter_async_context(listening(proxy.handle, port or 0))
        if port:
            _fixed[port] = proxy
            stack.callback(_fixed.pop, port)
        yield proxy
