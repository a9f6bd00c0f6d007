"""Starting a program in a process group of its own, and leaving nothing of that group behind."""

import asyncio
import codecs
import errno
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.targets.lifeline import LIFELINE

_GRACE_SECONDS = 1.0
_LINGER_SECONDS = 0.2
_LOG_CHECKS, _LOG_CHECK_SECONDS = 10, 0.025
_TRACE_START = re.compile(rb'\n\s+(?:File "|at )')
_TAIL_BYTES = 16 * 1024
_STACK_FRAME = re.compile(r'[\s^~]*$|\s+(?:File "|at )|Traceback ')
_PYTHON_RAISED = re.compile(r"^Traceback \(most recent call last\):\n(?:[ \t].*\n)+(\S.*)", re.MULTILINE)
_NODE_THREW = re.compile(r"^(\w*Error\b.*)\n(?:(?![ \t]+at ).*\n){0,8}[ \t]+at ", re.MULTILINE)
_NODE_DIED = re.compile(r"\nNode\.js v[\d.]+\s*$")
_USE_STDIN = "Leave `{{goal}}` out of `argv`, and the goal goes to stdin."


class _Tail(asyncio.Protocol):
    """Keeps the end of a stream, so that the child never waits on a full pipe."""

    def __init__(self) -> None:
        self.data = b""
        self.closed = asyncio.Event()

    def data_received(self, data: bytes) -> None:
        self.data = (self.data + data)[-_TAIL_BYTES:]

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


class Child:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.pid = process.pid
        self.stdout = asyncio.StreamReader(limit=limits.RESPONSE_BYTES)
        self._process = process
        self._tail = _Tail()
        self._exited = asyncio.Event()
        self._stdin: asyncio.WriteTransport | None = None
        self._readers: list[asyncio.ReadTransport] = []

    async def _attach(self) -> None:
        loop, process = asyncio.get_running_loop(), self._process
        threading.Thread(target=self._await_exit, args=(loop,), daemon=True).start()
        self._readers.append((await loop.connect_read_pipe(lambda: self._tail, process.stderr or process.stdout))[0])
        if process.stderr:
            protocol = asyncio.StreamReaderProtocol(self.stdout)
            self._readers.append((await loop.connect_read_pipe(lambda: protocol, process.stdout))[0])
        if process.stdin:
            self._stdin = (await loop.connect_write_pipe(asyncio.Protocol, process.stdin))[0]

    def _await_exit(self, loop: asyncio.AbstractEventLoop) -> None:
        # asyncio's own `wait` also waits for the pipes, which a grandchild can hold open for ever.
        self._process.wait()
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(self._exited.set)

    @property
    def returncode(self) -> int | None:
        return self._process.returncode

    @property
    def stderr(self) -> str:
        """The end of what it wrote there. A traceback's paths do not name the user."""
        text, home = self._tail.data.decode(errors="replace"), os.environ.get("HOME", "").rstrip("/")
        return text.replace(f'"{home}/', '"~/').replace(f" {home}/", " ~/") if home else text

    async def log_settled(self) -> None:
        """Wait briefly for its log to stop growing. Many servers answer first and log the traceback afterwards."""
        for _ in range(_LOG_CHECKS):
            before = self._tail.data
            await asyncio.sleep(_LOG_CHECK_SECONDS)
            if self._tail.data == before and (self._tail.closed.is_set() or _TRACE_START.search(before)):
                return

    def forget_stderr(self) -> None:
        self._tail.data = b""

    def write(self, data: bytes) -> None:
        """Never waits, and is ignored once the child has stopped reading."""
        if self._stdin and not self._stdin.is_closing():
            self._stdin.write(data)

    def close_stdin(self) -> None:
        if self._stdin:
            self._stdin.close()

    async def wait(self) -> int:
        await self._exited.wait()
        return self._process.returncode

    async def ended_within(self, seconds: float) -> bool:
        """Whether it exits in that time. If so, its last words are in `stderr`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._exited.wait()
        if self._exited.is_set() and not self._tail.closed.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_LINGER_SECONDS):
                    await self._tail.closed.wait()
        return self._exited.is_set()

    async def stop(self) -> None:
        """Ask the whole group to end, then insist."""
        try:
            if self._signal(signal.SIGTERM):
                await self.ended_within(_GRACE_SECONDS)
        finally:
            self._signal(signal.SIGKILL)
        await self.ended_within(_GRACE_SECONDS)

    def _signal(self, number: int) -> bool:
        try:
            os.killpg(self.pid, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True

    def _detach(self) -> None:
        if self._stdin and (self._stdin.get_write_buffer_size() or not self._stdin.is_closing()):
            self._stdin.abort()
        for reader in self._readers:
            reader.close()
        for pipe in (self._process.stdin, self._process.stdout, self._process.stderr):
            if pipe:
                pipe.close()


@asynccontextmanager
async def started(
    argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], stdin: bool = False, merged: bool = False
) -> AsyncIterator[Child]:
    """`env` is the whole environment. With `merged`, stdout is only a log, and joins `stderr`."""
    LIFELINE.prepare()
    try:
        process = subprocess.Popen(  # noqa: ASYNC220 - the lifeline must hear of the child before the loop runs again
            [_program(argv[0], env), *argv[1:]],
            cwd=cwd,
            env=env,
            bufsize=0,
            stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merged else subprocess.PIPE,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise RookError(f"Cannot start `{Path(argv[0]).name}`: {_why_not(error, cwd)}") from error
    LIFELINE.hold(process.pid)
    child = Child(process)
    try:
        await child._attach()
        yield child
    finally:
        try:
            await child.stop()
        finally:
            LIFELINE.release(process.pid)
            child._detach()


def _program(name: str, env: Mapping[str, str]) -> str:
    if name == "python" and not shutil.which(name, path=env.get("PATH")):
        return shutil.which("python3", path=env.get("PATH")) or sys.executable
    return name


def _why_not(error: OSError | ValueError, cwd: Path) -> str:
    if not isinstance(error, OSError):
        return f"an argument holds a NUL or invalid Unicode, which no program can be given. {_USE_STDIN}"
    if not cwd.is_dir():
        return f"there is no folder `{cwd.name}` to start it in. Correct `cwd`."
    return {
        errno.E2BIG: f"its arguments are longer than this system allows. {_USE_STDIN}",
        errno.ENOENT: "there is no such program. Install it, or give its path.",
        errno.EACCES: "it is not executable. Run `chmod +x` on it, or put its interpreter before it.",
        errno.ENOEXEC: "it has no `#!` line. Add one, or put its interpreter before it.",
    }.get(error.errno or 0, f"{error.strerror}.")


@dataclass(frozen=True)
class Finished:
    exit_code: int | None
    """None if Rook had to stop it."""
    stdout: str
    stderr: str
    timed_out: bool = False
    truncated: bool = False


async def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: bytes = b"",
    timeout: float,
    on_output: Callable[[str], None] | None = None,
) -> Finished:
    """Run to the end, the time-out or the output limit. Raises RookError only if it cannot start."""
    output = bytearray()
    async with started(argv, cwd=cwd, env=env, stdin=bool(stdin)) as child:
        child.write(stdin)
        child.close_stdin()
        reading = asyncio.create_task(_gather(child.stdout, output, on_output))
        exiting = asyncio.create_task(child.wait())
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    await asyncio.wait((reading, exiting), return_when=asyncio.FIRST_COMPLETED)
                    if len(output) <= limits.RESPONSE_BYTES:
                        await exiting
            exit_code = child.returncode
            if exit_code is not None:
                # Something that it left behind, such as a `tee`, may still be passing its output on.
                await asyncio.wait((reading,), timeout=_LINGER_SECONDS)
            await child.stop()
            await asyncio.wait((reading,), timeout=_GRACE_SECONDS)
        finally:
            reading.cancel()
            exiting.cancel()
    truncated = len(output) > limits.RESPONSE_BYTES
    del output[limits.RESPONSE_BYTES :]
    timed_out = exit_code is None and not truncated
    return Finished(exit_code, output.decode("utf-8-sig", "replace"), child.stderr, timed_out, truncated)


async def _gather(stream: asyncio.StreamReader, output: bytearray, on_output: Callable[[str], None] | None) -> None:
    decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
    while len(output) <= limits.RESPONSE_BYTES and (chunk := await stream.read(256 * 1024)):
        output += chunk
        if on_output:
            on_output(decoder.decode(chunk))


def last_words(stderr: str, lines: int = 4) -> str:
    """The end of a program's stderr, to follow a sentence."""
    if _NODE_DIED.search(stderr):  # Its error is followed by the error's fields, which would fill these lines.
        stderr = last_raised(stderr) or stderr
    said = [line.strip() for line in stderr.splitlines() if not _STACK_FRAME.match(line)][-lines:]
    return f" It said: {' | '.join(said)[-600:].rstrip('.')}." if said else ""


def last_raised(log: str) -> str:
    """The error of the last Python traceback in a log, or else of the last Node stack."""
    return "".join((_PYTHON_RAISED.findall(log) or _NODE_THREW.findall(log))[-1:])


def ending(exit_code: int) -> str:
    return f"was killed by signal {-exit_code}" if exit_code < 0 else f"exited with code {exit_code}"
