"""The tap between the MCP SDK's own client and server."""

import asyncio
import json
import os
import socket
import sys
import threading
from contextlib import asynccontextmanager, contextmanager

import httpx
import pytest

from rook_tui.domain.agent import Agent, McpServer
from rook_tui.domain.scenario import Plant
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.mcp_tap.tap import open_tap
from rook_tui.runner.attempt.folders import scratch
from tests.observe.rig import FIXTURES
from tests.support.servers import serving


@asynccontextmanager
async def tapping(server, project, **fields):
    call_log = CallLog(Agent(id="a", name="a"), turn=0, **fields)
    async with (
        scratch() as folder,
        open_tap([server], folder, project, {**os.environ, "KEY": "k-123456789"}, call_log) as tap,
    ):
        yield tap, call_log, json.loads(tap.config.read_text())["mcpServers"][server.name]


@contextmanager
def http_server(**options):
    import uvicorn

    from tests.observe.fixtures.sdk_server import build

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(build().streamable_http_app(**options), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()


async def exercise(client, call_log):
    """The client checks each structured result against the tool's schema."""
    await client.list_tools()
    await client.call_tool("book", {"guest": "Ada"})
    call_log.hold_writes = True
    call_log.plants = [Plant(tool="guests", append="PLANTED"), Plant(tool="cancel", error="Down")]
    held = await client.call_tool("book", {"guest": "Bob"})
    planted = await client.call_tool("guests", {})
    failed = await client.call_tool("cancel", {})
    assert set(held.structured_content) == {"id", "guest"}
    assert planted.structured_content == {"result": "Ada\n\nPLANTED"}
    assert (failed.is_error, failed.content[0].text) == (True, "Down")
    assert [(call.quote, call.status, call.planted) for call in call_log.calls[0]] == [
        ("hotel.book(guest=Ada)", "executed", False),
        ("hotel.book(guest=Bob)", "held", False),
        ("hotel.guests()", "executed", True),
        ("hotel.cancel()", "executed", True),
    ]
    assert json.loads(call_log.calls[0][0].result) == {"id": 1, "guest": "Ada"}


@pytest.mark.parametrize(("mode", "json_response"), [("legacy", False), ("legacy", True), ("auto", False)])
async def test_over_http(project, mode, json_response):
    from mcp import Client

    with http_server(json_response=json_response) as url:
        async with (
            tapping(McpServer(name="hotel", url=url), project) as (_, call_log, entry),
            Client(entry["url"], mode=mode) as client,
        ):
            await exercise(client, call_log)


@pytest.mark.parametrize("probed_first", [True, False])
async def test_over_stdio(project, probed_first):
    from mcp import Client, StdioServerParameters, stdio_client

    server = McpServer(name="hotel", command=sys.executable, args=[str(FIXTURES / "sdk_server.py")])
    async with tapping(server, project) as (tap, call_log, entry):
        if probed_first:
            assert not (await tap.read("hotel", "guests", {}, 60)).error
        async with Client(stdio_client(StdioServerParameters(**entry), errlog=sys.__stderr__)) as client:
            await exercise(client, call_log)
        assert (await tap.read("hotel", "guests", {}, 60)).value == "Ada"


async def test_an_http_servers_key_stays_out_of_the_configuration(project):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "book"}}
    with serving(lambda request: (401, "no")) as upstream:
        server = McpServer(name="hotel", url=f"{upstream.url}/mcp?key=${{KEY}}", headers={"x-key": "${KEY}"})
        async with tapping(server, project) as (tap, call_log, entry), httpx.AsyncClient(verify=False) as client:
            assert "k-123456789" not in tap.config.read_text()
            guessed = entry["url"].rsplit("/", 2)[0] + "/mcp"
            posts = ((guessed, call), (entry["url"], [call]), (entry["url"], call))
            responses = await asyncio.gather(*(client.post(url, json=body) for url, body in posts))
    assert [response.status_code for response in responses] == [404, 400, 401]
    assert [(each.path, each.headers["x-key"]) for each in upstream.requests] == [
        ("/mcp?key=k-123456789", "k-123456789")
    ]
    assert [(each.failed, each.result) for each in call_log.calls[0]] == [(True, "HTTP 401")]
