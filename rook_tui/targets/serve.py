"""An agent that Rook starts, on a port of its own."""

import asyncio
import socket
from collections import deque
from contextlib import AsyncExitStack, suppress
from typing import Any

from rook_tui.domain.action import command_line
from rook_tui.domain.profile import Serve
from rook_tui.errors import RookError, Step
from rook_tui.targets.context import Context
from rook_tui.targets.http.client import as_http, parse_url
from rook_tui.targets.http.transport import HttpTransport
from rook_tui.targets.process import Child, last_words, started
from rook_tui.targets.redirect import redirecting
from rook_tui.text.template import fill_url

_handed_out: deque[int] = deque(maxlen=1024)
_PORT_TRIES = 3


def free_port() -> int:
    """A port that nothing listens on, and that no other instance in this process is about to take."""
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port: int = probe.getsockname()[1]
        if port not in _handed_out:
            _handed_out.append(port)
            return port


async def listens(host: str, port: int, timeout: float = 1) -> bool:
    with suppress(OSError, TimeoutError):
        async with asyncio.timeout(timeout):
            transport, _ = await asyncio.get_running_loop().create_connection(asyncio.Protocol, host, port)
        transport.abort()
        return True
    return False


class Served:
    def __init__(self, serve: Serve, context: Context, http: HttpTransport) -> None:
        self._serve, self._context, self._http = serve, context, http
        self._stack = AsyncExitStack()
        self._name = f"`{command_line(serve.argv)}`"
        self.child: Child | None = None

    @property
    def alive(self) -> bool:
        return self.child is not None and self.child.returncode is None

    async def start(self) -> None:
        """Start it, or start it again. Another program can take the port first, so that is worth another try."""
        for tries_left in reversed(range(_PORT_TRIES)):
            await self.stop()
            child = await self._launch()
            if await self._comes_up(child):
                return
            if not tries_left or "in use" not in child.stderr.lower():
                break
        raise RookError(
            f"{self._name} exited with code {child.returncode} before it was ready.{last_words(child.stderr)}\n"
            "Check `serve` in the profile.",
            next_step=Step.FIX_PROFILE,
        )

    async def stop(self) -> None:
        await self._stack.aclose()
        await self._http.close()
        self.child = None

    async def _launch(self) -> Child:
        context = self._context
        context.fixed["port"] = free_port()
        values: dict[str, Any] = context.values()
        chosen = {} if context.profile.fixed_port else {"PORT": str(context.fixed["port"])}
        if not chosen and await listens(*(address := self._address())):
            raise RookError(
                f"Port {address[1]} is in use, so {self._name} cannot start. Stop what is running there, "
                "or write `{{port}}` in the profile so that Rook picks a free one."
            )
        argv, cwd, env = context.command(self._serve, values, defaults=chosen)
        self.child = await self._stack.enter_async_context(started(argv, cwd=cwd, env=redirecting(env), merged=True))
        return self.child

    def _address(self) -> tuple[str, int]:
        invoke = self._context.profile.invoke
        written = self._serve.ready or (invoke and invoke.url) or "http://127.0.0.1:{{port}}"
        url = parse_url(as_http(fill_url(written, self._context.values(), self._context.variables)))
        return url.host, url.port or (443 if url.scheme == "https" else 80)

    async def _comes_up(self, child: Child) -> bool:
        pause = 0.01
        try:
            async with asyncio.timeout(self._serve.timeout_seconds):
                while not await self._ready():
                    if await child.ended_within(pause):
                        return False
                    pause = min(pause * 1.3, 0.1)
        except TimeoutError:
            raise RookError(
                f"{self._name} did not answer at {self._serve.ready or 'its port'} within "
                f"{self._serve.timeout_seconds:g} s.{last_words(child.stderr)}\nIt must listen on the port that it is "
                "given as `{{port}}` or $PORT. If it only needs longer, raise `serve.timeout_seconds`."
            ) from None
        return not child.returncode

    async def _ready(self) -> bool:
        if not await listens(*self._address()):
            return False
        if not self._serve.ready:
            return True
        return await self._http.answers(self._serve.ready)
