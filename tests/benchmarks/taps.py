"""What the observers cost, each against the same work without them. Run: python -m tests.benchmarks.taps"""

import asyncio
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import httpx

from rook_tui.domain.agent import Agent
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.loopback import listening
from rook_tui.observe.mcp_tap.tap import open_tap
from rook_tui.observe.model_tap.proxy import open_proxy
from rook_tui.targets.process import started
from tests.observe.openai_api import openai_api
from tests.observe.rig import notes_server

ROUNDS = 100
PING = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize"}\n'
CALL = b'{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "read_notes", "arguments": {}}}\n'


async def compare(label, plain, tapped):
    """The two alternate, so that a busy machine slows both."""
    times = ([], [])
    for _ in range(ROUNDS):
        for work, taken in zip((plain, tapped), times, strict=True):
            start = perf_counter()
            await work()
            taken.append((perf_counter() - start) * 1000)
    without, with_ = map(statistics.median, times)
    print(f"{label:<46} {without:6.2f} ms  {with_:6.2f} ms  {with_ / without:4.1f}x")


def running(argv):
    return started(argv, cwd=Path.cwd(), env=os.environ, stdin=True)


async def ask(child, line):
    child.write(line)
    assert await child.stdout.readline()


async def start(argv):
    async with running(argv) as child:
        await ask(child, PING)


async def bare_listener():
    (await asyncio.start_server(print, "127.0.0.1", 0)).close()


async def tap_listener():
    async with listening(print):
        pass


async def main():
    await compare("start and stop: a bare socket; a tap's server", bare_listener, tap_listener)
    server, call_log = notes_server(), CallLog(Agent(id="a", name="a"))
    with tempfile.TemporaryDirectory() as folder:
        async with open_tap([server], Path(folder), Path.cwd(), os.environ, call_log) as tap:
            entry = json.loads(tap.config.read_text())["mcpServers"]["notes"]
            shim, bare = [entry["command"], *entry["args"]], [sys.executable, "-I", "-S", "-c", "print()"]
            await compare("a bare interpreter; the shim's first answer", lambda: start(bare), lambda: start(shim))
            async with running([server.command, *server.args]) as direct, running(shim) as through:
                await ask(direct, PING)
                await compare("an MCP call: direct; tapped", lambda: ask(direct, CALL), lambda: ask(through, CALL))
    body = {"model": "m", "messages": [], "stream": True}
    with openai_api() as api:
        async with open_proxy({"openai": f"{api.url}/v1"}, None) as proxy, httpx.AsyncClient() as client:
            proxy.attach(call_log, [])
            await compare(
                "a streamed model request: direct; tapped",
                lambda: client.post(f"{api.url}/v1/chat/completions", json=body),
                lambda: client.post(f"{proxy.address}/openai/chat/completions", json=body),
            )


if __name__ == "__main__":
    asyncio.run(main())
