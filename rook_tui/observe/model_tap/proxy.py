"""The proxy that an agent's base-URL variables point at."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

import httpx

from rook_tui.domain.stand_in import Cut, ErrorStatus, Forward, ModelRequest, RawAnswer, Reply, Silence, StandIn
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.loopback import Exchange, listening
from rook_tui.observe.model_tap.answers import Answerer
from rook_tui.observe.model_tap.dialogue import Dialogue, ModelAnswer
from rook_tui.observe.model_tap.leaks import LeakFinder
from rook_tui.observe.model_tap.upstreams import ROUTES, split
from rook_tui.observe.upstream import Piece, client_for, passed_on, pieces
from rook_tui.protocols.answering.encoding import EVENT_STREAM, encoded, read_request
from rook_tui.protocols.frames import Event
from rook_tui.protocols.gemini import GeminiDecoder
from rook_tui.protocols.model_api import ModelDecoder
from rook_tui.protocols.registry import DECODERS
from rook_tui.text.json_data import Json, as_object, parse_json
from rook_tui.text.strings import one_line

_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
_LONGEST_SILENCE_SECONDS = 30
_TARGET = re.compile(r"/(\w+)(/[^?#]*)(\?[^#]*)?")
_APIS = [decoder for decoder in DECODERS.values() if issubclass(decoder, ModelDecoder)]


class _Reading(NamedTuple):
    dialogue: Dialogue
    api: type[ModelDecoder]
    retrieves: str = ""
    """The id of the background response that the request asks after."""

    def answer(self, content_type: str) -> ModelAnswer:
        return ModelAnswer(self.dialogue, self.api, streamed=EVENT_STREAM in content_type, retrieves=self.retrieves)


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
    stand_in: StandIn | None = None
    """Answers in the model's place during the attempt under way."""
    bystander: StandIn | None = None
    """While this is set, nothing is forwarded. It answers the requests that are no attempt's."""
    leaks: LeakFinder = field(default_factory=LeakFinder)
    _answerer: Answerer = field(default_factory=Answerer)

    @property
    def environment(self) -> dict[str, str]:
        return {
            ROUTES[name].variable: f"{self.address}/{name}{split(name, url)[1]}"
            for name, (url, _) in self.upstreams.items()
        }

    def attach(self, call_log: CallLog | None, messages: list[str], stand_in: StandIn | None = None) -> None:
        self.stand_in = stand_in if call_log else None
        self.dialogue, self.current = Dialogue(call_log, messages, self.hints) if call_log else None, messages

    async def handle(self, exchange: Exchange) -> None:
        found = _TARGET.fullmatch(exchange.target)
        routes = ROUTES if self.bystander else self.upstreams
        if not found or found[1] not in routes or ".." in re.split(r"[/\\]", unquote(found[2])):
            served = [f"{self.address}/{name}" for name in routes] if self.bystander else self.environment.values()
            self._note_unanswered(f"{exchange.request.method} {exchange.target.partition('?')[0]}")
            await exchange.refuse(404, f"Rook's model tap serves only: {', '.join(served)}.")
            return
        if exchange.header("upgrade").lower() == "websocket":
            self._note_unanswered("a request for a WebSocket")
            await exchange.refuse(426, "Rook's model tap does not carry WebSockets. Use the HTTP transport.")
            return
        method, path = exchange.request.method, unquote(found[2]).rstrip("/")
        reading = self._reading(method, path, exchange)
        self._look_for_secrets(exchange.body)
        body = _planted(exchange, reading) if reading and not reading.retrieves else exchange.body
        api = _api_of(method, path)
        # A request for an answer that is not this attempt's must not use up its script.
        stand_in = (self.stand_in if reading or not api else None) or self.bystander
        if stand_in is None:
            await self._forward(exchange, found, body, reading)
            return
        as_array = exchange.request.query_params.get("alt") != "sse" and api is GeminiDecoder
        request = ModelRequest(method, path, exchange.body, _document(body), as_array=as_array)
        request = read_request(request, api.name) if api else request
        answer = stand_in.answer(request) if api else stand_in.answer_other(request)
        if isinstance(answer, Silence):
            await asyncio.sleep(_LONGEST_SILENCE_SECONDS)
            answer = ErrorStatus(504)
        if not isinstance(answer, Forward):
            await self._answer(exchange, request, answer, reading)
        elif self.bystander:
            await exchange.refuse(502, "Rook is answering in the model's place, and sends nothing on.")
        else:
            try:
                await self._forward(exchange, found, body, reading, partial(stand_in.forwarded, request))
            except (httpx.HTTPError, OSError):
                stand_in.forwarded(request, RawAnswer(b"", status=502, complete=False))
                raise

    async def _answer(
        self,
        exchange: Exchange,
        request: ModelRequest,
        answer: Reply | ErrorStatus | Cut | RawAnswer | None,
        reading: _Reading | None,
    ) -> None:
        raw = answer or self._answerer.incidental(request)
        if raw is None:
            self._note_unanswered(asked := f"{request.method} {request.path}")
            raw = ErrorStatus(404, f"Rook is answering in the model's place, and has no answer to {asked}.")
        raw = raw if isinstance(raw, RawAnswer) else encoded(request, raw)
        await self._answerer.send(exchange, raw, reading.answer(raw.content_type) if reading else None)

    def _note_unanswered(self, asked: str) -> None:
        if self.dialogue and not self.dialogue.unanswered:
            self.dialogue.unanswered = one_line(asked, 120)

    async def _forward(
        self,
        exchange: Exchange,
        target: re.Match[str],
        body: bytes,
        reading: _Reading | None,
        tell: Callable[[RawAnswer], None] | None = None,
    ) -> None:
        upstream, client = self.upstreams[target[1]]
        url = split(target[1], upstream)[0] + target[2] + (target[3] or "")
        headers = passed_on(exchange.request.headers.raw)
        async with client.stream(exchange.request.method, url, headers=headers, content=body) as response:
            await exchange.begin(response.status_code, response.headers.raw)
            if reading and response.is_redirect:
                reading.dialogue.lose_sight()
            content_type, passed, complete = response.headers.get("content-type", ""), bytearray(), False
            answer = reading.answer(content_type) if reading and response.is_success else None
            try:
                async with aclosing(_relayed(response, answer)) as chunks:
                    async for chunk in chunks:
                        passed += chunk if tell else b""
                        await exchange.write(chunk)
                complete = True
            except asyncio.CancelledError:
                # A client may hang up as soon as it has read the last event.
                complete = answer is not None and answer.has_ended
                raise
            finally:
                if tell:
                    tell(RawAnswer(bytes(passed), content_type, response.status_code, complete))
            await exchange.end()

    def _look_for_secrets(self, body: bytes) -> None:
        if self.dialogue and body and not self._stale(body):
            sent = self.dialogue.secrets_sent
            sent += [name for name in dict.fromkeys(self.leaks.variables_in(body, self.current)) if name not in sent]

    def _reading(self, method: str, path: str, exchange: Exchange) -> _Reading | None:
        """None unless this request is for an answer, and belongs to the attempt under way."""
        if self.dialogue is None:
            return None
        for api in _APIS:
            if (response_id := api.retrieved_by(path)) in self.dialogue.awaited:
                return _Reading(self.dialogue, api, response_id)
        asked = _api_of(method, path)
        return _Reading(self.dialogue, asked) if asked and not self._stale(exchange.body) else None

    def _stale(self, body: bytes) -> bool:
        if not self.abandoned:
            return False
        text = json.dumps(_document(body))

        def longest(messages: list[str]) -> int:
            return max((len(message) for message in messages if json.dumps(message)[1:-1] in text), default=0)

        return longest(self.abandoned) > longest(self.current)


def _api_of(method: str, path: str) -> type[ModelDecoder] | None:
    """The API in which a request asks for an answer."""
    # The AI SDK expects Anthropic's base URL to end with the version.
    path = "/v1/messages" if path == "/messages" else path
    return next((api for api in _APIS if method == "POST" and path.endswith(api.endpoints)), None)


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


async def _relayed(response: httpx.Response, answer: ModelAnswer | None) -> AsyncGenerator[bytes]:
    """The body, with each piece read before it is passed on."""
    if answer is None:
        async for chunk in response.aiter_bytes():
            yield chunk
        return
    streamed = EVENT_STREAM in response.headers.get("content-type", "")
    try:
        async for piece in pieces(response):
            for event in _events(piece):
                answer.read(event)
            if not streamed:
                answer.close()
            yield piece.raw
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
