import os
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path
from uuid import uuid4

from rook_tui.domain.agent import McpServer
from rook_tui.domain.profile import Profile
from rook_tui.targets.base import Conversation, TargetConfig
from rook_tui.targets.target import open_target

FIXTURES = Path(__file__).parent / "fixtures"
AWKWARD_GOALS = [
    'say "hi"',
    "two\nlines\r\n",
    "C:\\new",
    "{{goal}} {{session}}",
    "{# x",
    "${HOME}",
    "$(id) `id`",
    "-rf",
    "a&b=c+d %20 é😀",
]


def conversation(**fields):
    return Conversation(str(uuid4()), **fields)


def post(url, body=None, **more):
    return {"url": url, "body": body or {"input": "{{goal}}"}, **more}


def python(code, *words):
    return {"argv": ["{{python}}", "-S", "-c", code, *words]}


def mcp_server(*flags, name="desk", **fields):
    return McpServer(name=name, command=sys.executable, args=["-S", str(FIXTURES / "mcp_server.py"), *flags], **fields)


@asynccontextmanager
async def opened(invoke=None, *, variables=None, servers=(), **fields):
    profile = Profile.model_validate({"id": "test", "invoke": invoke, **fields})
    async with open_target(TargetConfig(profile, Path.cwd(), variables or {}, servers)) as target:
        yield target


async def talk(invoke, *messages, **fields):
    """The turns of one conversation."""
    async with opened(invoke, **fields) as target:
        held = conversation()
        return [await target.send(held, message) for message in messages]


async def ask(invoke, message="hello", **fields):
    return (await talk(invoke, message, **fields))[0]


def streamed(request, data, kind="text/event-stream", *, piece=None, whole=True):
    """Answer in chunks of `piece` bytes. Unless `whole`, the connection is dropped before the last chunk."""
    data = data.encode() if isinstance(data, str) else data
    out, piece = request.handler.wfile, piece or len(data)
    out.write(
        f"HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ntransfer-encoding: chunked\r\nconnection: close\r\n\r\n".encode()
    )
    for at in range(0, len(data), piece):
        chunk = data[at : at + piece]
        out.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
    if whole:
        out.write(b"0\r\n\r\n")


def running(pid):
    """A zombie that nobody has collected yet is not."""
    try:
        os.kill(pid, 0)
        return not Path("/proc/self").exists() or Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (ProcessLookupError, FileNotFoundError):
        return False


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value
