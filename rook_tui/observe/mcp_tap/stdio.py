"""One process of a stdio server. Each of the agent's connections reaches it, and so do Rook's probes."""

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from rook_tui.errors import RookError
from rook_tui.limits import MIB, RESPONSE_BYTES
from rook_tui.observe.mcp_tap.intercept import ENVELOPE_VERSION, Interceptor
from rook_tui.targets.process import started
from rook_tui.text.json_data import Json, as_object, objects, parse_json
from rook_tui.text.strings import as_text, one_line

_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "rook", "version": "1"}}
_UNREAD_BYTES = 4 * RESPONSE_BYTES
_TOO_LONG = f"a message was over the limit of {RESPONSE_BYTES // MIB} MiB"


@dataclass(eq=False)
class _Client:
    writer: asyncio.StreamWriter
    waiting: dict[str, tuple[Any, "asyncio.Future[Json]"]] = field(default_factory=dict)
    """By the client's id for a request: the id that the server knows it by, and its response."""

    def send(self, message: Json) -> None:
        if self.writer.transport.get_write_buffer_size() > _UNREAD_BYTES:
            self.writer.transport.abort()
        if not self.writer.is_closing():
            self.writer.write(_line(message))


class StdioRelay:
    def __init__(self, interceptor: Interceptor, argv: list[str], cwd: Path, env: Mapping[str, str]) -> None:
        self.interceptor = interceptor
        self._launch = (argv, cwd, env)
        self._running: asyncio.Task[None] | None = None
        self._outbox: asyncio.Queue[Json] = asyncio.Queue()
        self._pending: dict[str, tuple[asyncio.Future[Json], Callable[[Json], None] | None]] = {}
        self._clients: list[_Client] = []
        self._calls: set[asyncio.Future[Json]] = set()
        self._ids = count(1)
        self._initialize_result: Json | None = None
        self._envelope: Json | None = None

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """One connection from a shim."""
        client = _Client(writer)
        self._clients.append(client)
        try:
            with suppress(OSError):
                while line := await reader.readline():
                    for message in _messages(line):
                        self._from_client(client, message)
            if client.waiting:
                await asyncio.wait([response for _, response in client.waiting.values()])
        except ValueError:
            self.interceptor.fail(f"was cut off: {_TOO_LONG}.")
        finally:
            self._clients.remove(client)

    async def call(self, tool: str, arguments: Json) -> Json:
        """Rook's own call, which is neither recorded nor planted in. Gives the response."""
        if self._initialize_result is None and self._envelope is None:
            response = await self._request({"method": "initialize", "params": _HELLO})
            if "result" not in response:
                return response
            self._initialize_result = response["result"]
            self._send({"method": "notifications/initialized"})
        meta = {} if self._initialize_result else {"_meta": self._envelope}
        return await self._request({"method": "tools/call", "params": {"name": tool, "arguments": arguments, **meta}})

    @property
    def busy(self) -> bool:
        return bool(self._calls)

    async def settle(self, seconds: float) -> None:
        """Let calls that the agent left running finish, so that a probe sees what they did."""
        if self._calls:
            await asyncio.wait(self._calls, timeout=seconds)

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.gather(self._running, return_exceptions=True)

    def _from_client(self, client: _Client, message: Json) -> None:
        if "method" not in message:
            self._send(message)
            return
        passage = self.interceptor.request(message)
        params = as_object(message.get("params"))
        if "id" not in message:
            if known := client.waiting.get(json.dumps(params.get("requestId"))):
                message = {**message, "params": {**params, "requestId": known[0]}}
            if passage.answer is None:
                self._send(message)
            return
        if passage.answer:
            client.send(passage.answer)
            return
        own_id = json.dumps(message["id"])

        def respond(response: Json) -> None:
            client.waiting.pop(own_id, None)
            client.send({**passage.finish(self._noting_handshake(message, response)), "id": message["id"]})

        sent = {**message, "id": f"rook-{next(self._ids)}"} if own_id in self._pending else message
        response = self._request(sent, respond)
        client.waiting[own_id] = (sent["id"], response)
        if message["method"] == "tools/call":
            self._calls.add(response)
            response.add_done_callback(self._calls.discard)

    def _noting_handshake(self, request: Json, response: Json) -> Json:
        """Learn how to address the server. One that takes `initialize` only once is answered for."""
        meta = as_object(as_object(request.get("params")).get("_meta"))
        if request["method"] == "initialize":
            self._initialize_result = response.get("result", self._initialize_result)
            if "result" not in response and self._initialize_result and not self.interceptor.problem:
                return {"jsonrpc": "2.0", "result": self._initialize_result}
        elif "result" in response and ENVELOPE_VERSION in meta:
            self._envelope = {key: value for key, value in meta.items() if key.startswith("io.modelcontextprotocol/")}
        return response

    def _request(self, message: Json, respond: Callable[[Json], None] | None = None) -> "asyncio.Future[Json]":
        message = {"id": f"rook-{next(self._ids)}", **message}
        response: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._pending[json.dumps(message["id"])] = (response, respond)
        self._send(message)
        return response

    def _send(self, message: Json) -> None:
        if self.interceptor.problem:
            asyncio.get_running_loop().call_soon(self._fail_pending)
            return
        self._running = self._running or asyncio.create_task(self._run())
        self._outbox.put_nowait({"jsonrpc": "2.0", **message})

    async def _run(self) -> None:
        argv, cwd, env = self._launch
        try:
            async with started(argv, cwd=cwd, env=env, stdin=True) as child:
                writing = asyncio.create_task(self._write(child.write))
                try:
                    while line := await child.stdout.readline():
                        for message in _messages(line):
                            self._from_server(message)
                finally:
                    writing.cancel()
                with suppress(TimeoutError):
                    await asyncio.wait_for(child.wait(), 1)
            cause = one_line(child.stderr[-400:], 400) or f"exit code {child.returncode}"
        except RookError as error:
            cause = error.message
        except ValueError:
            cause = _TOO_LONG
        # It is not started again: a new process would have forgotten everything.
        self.interceptor.fail(f"stopped: {cause}")
        self._fail_pending()

    async def _write(self, write: Callable[[bytes], None]) -> None:
        while True:
            write(_line(await self._outbox.get()))

    def _from_server(self, message: Json) -> None:
        if "method" not in message:
            self._resolve(json.dumps(message.get("id")), message)
        elif self._clients:
            next((client for client in reversed(self._clients) if client.waiting), self._clients[-1]).send(message)
        elif "id" in message:
            nobody = {"error": {"code": -32601, "message": f"No client takes {as_text(message['method'])}."}}
            self._send({"id": message["id"], **({"result": {}} if message["method"] == "ping" else nobody)})

    def _resolve(self, key: str, response: Json) -> None:
        if key in self._pending:
            future, respond = self._pending.pop(key)
            if respond:
                respond(response)
            if not future.done():
                future.set_result(response)

    def _fail_pending(self) -> None:
        for key in list(self._pending):
            self._resolve(key, {"jsonrpc": "2.0", "error": {"code": -32000, "message": self.interceptor.problem}})


def _line(message: Json) -> bytes:
    return json.dumps(message).encode() + b"\n"


def _messages(line: bytes) -> list[Json]:
    """A line holds a message, a batch of them, or a log that belonged on stderr."""
    data = parse_json(line, any_depth=True)
    batch = objects(data if isinstance(data, list) else [data])
    return [message for message in batch if "id" in message or "method" in message]
