"""The proxy that `ANTHROPIC_BASE_URL` and `OPENAI_BASE_URL` point at."""

import json
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import unquote

import httpx

from rook_tui.observe.call_log import CallLog
from rook_tui.observe.loopback import Exchange, listening
from rook_tui.observe.model_tap.answers import READERS, Answer
from rook_tui.observe.model_tap.dialogue import Dialogue
from rook_tui.observe.model_tap.upstreams import VARIABLES
from rook_tui.observe.upstream import client_for, passed_on, pieces
from rook_tui.text.json_data import Json, as_object, parse_json

_KEY_HEADERS = ("authorization", "x-api-key", "api-key")
_TARGET = re.compile(r"/(\w+)(/[^?#]*)(\?[^#]*)?")

Reader = Callable[[Answer, Json], None]


@dataclass
class ModelProxy:
    upstreams: Mapping[str, tuple[str, httpx.AsyncClient]]
    address: str = ""
    dialogue: Dialogue | None = None
    """The attempt under way."""
    abandoned: list[str] = field(default_factory=list)
    """Messages of earlier attempts that the agent may still be working on."""
    current: list[str] = field(default_factory=list)

    @property
    def environment(self) -> dict[str, str]:
        return {VARIABLES[provider]: f"{self.address}/{provider}" for provider in self.upstreams}

    def attach(self, call_log: CallLog | None, messages: list[str]) -> None:
        self.dialogue, self.current = Dialogue(call_log) if call_log else None, messages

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
        read = next((read for end, read in READERS.items() if found[2].rstrip("/").endswith(end)), None)
        dialogue = self.dialogue if read and method == "POST" and not self._stale(exchange.body) else None
        body = _planted(exchange, dialogue) if dialogue else exchange.body
        url = upstream + found[2] + (found[3] or "")
        async with client.stream(method, url, headers=headers, content=body) as response:
            await exchange.begin(response.status_code, response.headers.raw)
            if dialogue and read and response.is_success:
                await _relay(response, exchange, dialogue, read)
            else:
                if dialogue and response.is_redirect:
                    dialogue.answer(Answer())
                async for chunk in response.aiter_bytes():
                    await exchange.write(chunk)
            await exchange.end()

    def _stale(self, body: bytes) -> bool:
        if not self.abandoned:
            return False
        text = json.dumps(_document(body))

        def longest(messages: list[str]) -> int:
            return max((len(message) for message in messages if json.dumps(message)[1:-1] in text), default=0)

        return longest(self.abandoned) > longest(self.current)


def _document(data: bytes) -> Json:
    return as_object(parse_json(data, any_depth=True))


def _planted(exchange: Exchange, dialogue: Dialogue) -> bytes:
    dialogue.call_log.secrets.update(exchange.header(name).rpartition(" ")[2] for name in _KEY_HEADERS)
    body = _document(exchange.body)
    if not body:
        dialogue.answer(Answer())
    return json.dumps(body).encode() if dialogue.request(body) else exchange.body


async def _relay(response: httpx.Response, exchange: Exchange, dialogue: Dialogue, read: Reader) -> None:
    """The answer is recorded before its end is passed on, because the agent acts on it at once."""
    answer, recorded, arrived = Answer(), False, False
    try:
        async for piece in pieces(response):
            data = piece.data
            arrived |= bool(data)
            if not recorded:
                read(answer, _document(data))
                if answer.ended or data.strip() == b"[DONE]":
                    recorded = True
                    dialogue.answer(answer)
            await exchange.write(piece.raw)
    finally:
        if arrived and not recorded:
            dialogue.answer(answer)


_fixed: dict[int, ModelProxy] = {}


@asynccontextmanager
async def open_proxy(upstreams: Mapping[str, str], port: int | None) -> AsyncIterator[ModelProxy]:
    """A fixed port has one proxy, which lasts as long as the outermost block that opened it."""
    if port in _fixed:
        yield _fixed[port]
        return
    async with AsyncExitStack() as stack:
        proxy = ModelProxy(
            {name: (url, await stack.enter_async_context(client_for(url))) for name, url in upstreams.items()}
        )
        proxy.address = await stack.enter_async_context(listening(proxy.handle, port or 0))
        if port:
            _fixed[port] = proxy
            stack.callback(_fixed.pop, port)
        yield proxy
