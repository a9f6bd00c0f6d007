"""The server under both taps."""

import asyncio
import logging
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest

from rook_tui.errors import RookError
from rook_tui.observe import loopback
from rook_tui.observe.loopback import listening
from rook_tui.observe.upstream import pieces


class Stalled:
    """A handler that never answers."""

    def __init__(self):
        self.entered, self.left = asyncio.Event(), asyncio.Event()

    async def __call__(self, exchange):
        self.entered.set()
        try:
            await asyncio.Event().wait()
        finally:
            self.left.set()

    async def asked(self, address):
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(address).port)
        writer.write(b"GET / HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n")
        await self.entered.wait()
        return reader, writer


async def test_an_agent_that_hangs_up_stops_its_request():
    stalled = Stalled()
    async with listening(stalled) as address:
        _, writer = await stalled.asked(address)
        writer.close()
        await stalled.left.wait()


async def test_nothing_outlives_the_block_and_the_port_is_free_again():
    stalled, before = Stalled(), asyncio.all_tasks()
    async with listening(stalled) as address:
        reader, writer = await stalled.asked(address)
        with pytest.raises(RookError, match="Stop what is using it"):
            await listening(stalled, urlsplit(address).port).__aenter__()
    assert (stalled.left.is_set(), asyncio.all_tasks(), await reader.read()) == (True, before, b"")
    writer.close()
    async with listening(stalled, urlsplit(address).port) as again:
        assert again == address


async def test_a_handler_finishes_its_work_after_it_has_answered(monkeypatch):
    answered, finished = asyncio.Event(), asyncio.Event()

    async def handle(exchange):
        await exchange.answer(200, [exchange.target, exchange.body.decode()])
        await answered.wait()
        finished.set()

    monkeypatch.setattr(loopback, "BODY_BYTES", 4)
    async with listening(handle) as address, httpx.AsyncClient(base_url=address, verify=False) as client:
        assert (await client.post("/a%2Fb?c=%20", content="four")).json() == ["/a%2Fb?c=%20", "four"]
        answered.set()
        await finished.wait()
        assert (await client.post("/", content="three")).status_code == 413
        assert (await client.get("/", headers={"sec-fetch-site": "cross-site"})).status_code == 403


async def test_signals_and_logging_are_left_alone():
    def settings():
        loggers = map(logging.getLogger, ("", "uvicorn", "uvicorn.error", "uvicorn.access"))
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        return handlers, [(logger.level, logger.propagate, list(logger.handlers)) for logger in loggers]

    before = settings()
    async with listening(Stalled()):
        assert settings() == before


async def test_a_stream_s_pieces_are_its_own_bytes():
    events = ["data: é\r\n\r\n".encode(), b": \xff\n\n", b"data: cut \xc3"]

    async def one_by_one():
        for byte in b"".join(events):
            yield bytes([byte])

    response = httpx.Response(200, headers={"content-type": "text/event-stream"}, content=one_by_one())
    assert [piece.raw async for piece in pieces(response)] == events


def test_only_a_tap_on_http_imports_the_server():
    code = "import sys, rook_tui.runner.attempt.instance, rook_tui.observe.mcp_tap.tap; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"uvicorn", "starlette"} & set(imported)
