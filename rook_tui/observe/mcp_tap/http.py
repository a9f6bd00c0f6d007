"""A streamable HTTP server, reached through the tap."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import httpx

from rook_tui.observe.loopback import Exchange
from rook_tui.observe.mcp_tap.intercept import Interceptor
from rook_tui.observe.upstream import Piece, passed_on, pieces
from rook_tui.text.json_data import Json, parse_json
from rook_tui.text.strings import as_text


@dataclass
class HttpRelay:
    interceptor: Interceptor
    url: str
    headers: dict[str, str]
    """The server's own, which the agent's configuration then does not need to hold."""
    client: httpx.AsyncClient

    def __post_init__(self) -> None:
        # A response may come on a later stream than its request's, after the client resumes.
        self._waiting: dict[tuple[str, str], Callable[[Json], Json]] = {}

    async def handle(self, exchange: Exchange) -> None:
        session = exchange.header("mcp-session-id")
        message = parse_json(exchange.body, any_depth=True) if exchange.body else {}
        if not isinstance(message, dict):
            # What the tap cannot read, it could neither record nor hold.
            error = {"code": -32600, "message": "Rook's tap takes one JSON-RPC message in each request."}
            await exchange.answer(400, {"jsonrpc": "2.0", "id": None, "error": error})
            return
        waiting = self._waiting if session else {}
        if "method" in message:
            passage = self.interceptor.request(message)
            if passage.answer:
                await exchange.answer(200, passage.answer)
                return
            if "id" in message:
                waiting[session, as_text(message["id"])] = passage.finish

        def finished(response: Json) -> Json:
            finish = waiting.pop((session, as_text(response.get("id"))), None)
            return finish(response) if finish else response

        def unanswered(reason: str) -> None:
            finished({"id": message.get("id"), "error": {"message": reason}})

        try:
            status = await self._forward(exchange, finished)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            unanswered(self.interceptor.fail("could not be reached."))
            raise
        if status >= 400:
            unanswered(f"HTTP {status}")
            if message.get("method") in ("initialize", "tools/list"):
                self.interceptor.fail(f"answered `{message['method']}` with HTTP {status}.")

    async def _forward(self, exchange: Exchange, finished: Callable[[Json], Json]) -> int:
        method, headers = exchange.request.method, httpx.Headers(passed_on(exchange.request.headers.raw))
        headers.update(self.headers)
        async with self.client.stream(method, self.url, headers=headers, content=exchange.body) as response:
            if response.is_redirect:
                # Followed, it would take the agent round the tap.
                await exchange.refuse(502, self.interceptor.fail("redirects. Give its final address as its `url`."))
                return 502
            await exchange.begin(response.status_code, response.headers.raw)
            async for piece in pieces(response):
                await exchange.write(_rewritten(piece, finished))
            await exchange.end()
            return response.status_code


def _rewritten(piece: Piece, finished: Callable[[Json], Json]) -> bytes:
    message = parse_json(piece.data, any_depth=True)
    if not isinstance(message, dict) or "method" in message:
        return piece.raw
    return piece.with_data(json.dumps(finished(message)))
