"""Talking to one MCP server, over stdio or streamable HTTP. Every error is a RookError with the server's last words."""

import asyncio
import logging
import os
import re
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, TypeVar

from rook_tui import limits
from rook_tui.domain.agent import McpServer
from rook_tui.errors import RookError
from rook_tui.targets.mcp.results import ToolResult, tool_result
from rook_tui.targets.process import Child, ending, last_words, started
from rook_tui.text.secrets import Masker
from rook_tui.text.strings import one_line
from rook_tui.text.template import fill, fill_text, fill_url

T = TypeVar("T")
START_SECONDS = 60.0
_PAGES = 1000
_QUIET = logging.NullHandler()


class McpError(RookError):
    """`kind` says what became of a call: the server refused it, died of it, or left its outcome unknown."""

    def __init__(self, message: str, kind: Literal["never_ran", "crashed", "outcome_unknown"]) -> None:
        super().__init__(message)
        self.kind = kind


def require_recent_sdk() -> None:
    """Rook installs beside any `mcp`, since agent frameworks hold it back. Only its own calls need a recent one."""
    from importlib.metadata import version

    installed = version("mcp")
    if tuple(map(int, re.findall(r"\d+", installed)[:2])) < (2, 4):
        raise RookError(
            f"To call an MCP server itself, Rook needs `mcp` 2.4 or later, and this environment has {installed}. "
            "Run `pip install 'mcp>=2.4,<3'`, or if your agent needs the older one, give Rook its own environment."
        )


@dataclass(frozen=True)
class RemoteTool:
    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool | None
    """The server's own claim."""


def launch_of(server: McpServer, root: Path, variables: Mapping[str, str]) -> tuple[list[str], Path, dict[str, str]]:
    """The argv, the folder and the whole environment of a stdio server, as the agent's own harness would start it."""
    known = {"CLAUDE_PROJECT_DIR": str(root), "workspaceFolder": str(root), **variables}
    argv = [fill_text(word, {}, known) for word in (server.command or "", *server.args)]
    return argv, root / fill_text(server.cwd, {}, known), {**os.environ, **variables, **fill(server.env, {}, known)}


class Connection:
    """The SDK's client must be entered and left in one task, and cancels that task on errors; so it gets its own."""

    def __init__(
        self, server: McpServer, root: Path, variables: Mapping[str, str], env: Mapping[str, str] | None = None
    ) -> None:
        self._server, self._root, self._variables, self._env = server, root, variables, env or {}
        self._mask = Masker(root)
        self._mask.add_variables(server.brief(), variables)
        self._mask.add_environment({**variables, **server.env})
        self._child: Child | None = None
        self._client: Any = None
        self._http_status: int | None = None
        self._flooded = False
        self._up, self._closing = asyncio.Event(), asyncio.Event()
        self._holder: asyncio.Task[None] | None = None

    @property
    def alive(self) -> bool:
        ended = self._child is not None and self._child.returncode is not None
        return self._holder is not None and not self._holder.done() and not ended and not self._flooded

    async def open(self, timeout: float = START_SECONDS) -> None:
        require_recent_sdk()
        self._holder = asyncio.create_task(self._hold())
        try:
            await self._guarded(self._up.wait(), "start", timeout)
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        if holder := self._holder:
            self._closing.set()
            try:
                await asyncio.wait((holder,), timeout=2 if self._up.is_set() else 0)
            finally:
                holder.cancel()
            await asyncio.gather(holder, return_exceptions=True)

    async def tools(self, timeout: float = 30) -> list[RemoteTool]:
        """Every page of them."""
        found: dict[str, RemoteTool] = {}
        cursor = None
        for _ in range(_PAGES):
            page = await self._guarded(self._client.list_tools(cursor=cursor), "list its tools", timeout)
            for tool in page.tools:
                hint = tool.annotations.read_only_hint if tool.annotations else None
                found[tool.name] = RemoteTool(tool.name, tool.description or "", tool.input_schema, hint)
            if page.next_cursor in (None, "", cursor):
                break
            cursor = page.next_cursor
        return list(found.values())

    async def call(self, name: str, arguments: Mapping[str, Any], timeout: float = 60) -> ToolResult:
        result = await self._guarded(self._client.call_tool(name, dict(arguments)), f"answer `{name}`", timeout)
        raw = result.model_dump(mode="json", by_alias=True, exclude_unset=True)
        return tool_result(raw)

    async def _hold(self) -> None:
        async with AsyncExitStack() as stack:
            if not self._server.url:
                argv, cwd, env = launch_of(self._server, self._root, self._variables)
                process = started(argv, cwd=cwd, env={**env, **self._env}, stdin=True)
                self._child = await stack.enter_async_context(process)
            # The import takes over a second, during which the server is starting too.
            transports = await asyncio.to_thread(import_module, "rook_tui.targets.mcp.sdk")
            logging.getLogger("mcp").addHandler(_QUIET)
            if self._child:
                opened = transports.over_pipes(self._child, self._saw_flood)
            else:
                url = fill_url(self._server.url or "", {}, self._variables)
                headers = fill(self._server.headers, {}, self._variables)
                sse = self._server.model_copy(update={"url": url}).uses_sse
                opened = transports.over_http(url, headers, self._saw_status, sse=sse)
            self._client = await stack.enter_async_context(opened)
            self._up.set()
            await self._closing.wait()

    def _saw_flood(self) -> None:
        self._flooded = True

    def _saw_status(self, status: int) -> None:
        self._http_status = status if status >= 400 else None

    async def _guarded(self, work: Awaitable[T], doing: str, timeout: float) -> T:
        assert self._holder is not None
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait((task, self._holder), timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        finally:
            if waiting := not task.done():
                task.cancel()
        if not waiting and task.exception() is None:
            return task.result()
        if waiting and not self._holder.done():
            raise await self._error(f"did not {doing} within {timeout:g} s", None)
        cause = task.exception() if not waiting else None if self._holder.cancelled() else self._holder.exception()
        raise await self._error(f"failed to {doing}", cause)

    async def _error(self, what: str, cause: BaseException | None) -> McpError:
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        refused = getattr(cause, "code", None) in (-32600, -32601, -32602) or self._http_status in (401, 403, 429, 503)
        why = f": {one_line(self._mask(str(cause)) or type(cause).__name__, 300).rstrip('.')}" if cause else ""
        if self._http_status:
            why = f": HTTP {self._http_status}"
        child, died = self._child, False
        if self._flooded:
            why = f": it sent a message over the limit of {limits.RESPONSE_BYTES // limits.MIB} MiB"
        elif child and cause and not refused and await child.ended_within(0.3):
            why, died = f": it {ending(child.returncode or 0)}", True
        said = last_words(self._mask(child.stderr)) if child else ""
        message = f"The MCP server `{self._server.name}` {what}{why}.{said}"
        return McpError(message, "never_ran" if refused else "crashed" if died else "outcome_unknown")


@asynccontextmanager
async def connect(
    server: McpServer, root: Path, variables: Mapping[str, str], timeout: float = START_SECONDS
) -> AsyncIterator[Connection]:
    connection = Connection(server, root, variables)
    await connection.open(timeout)
    try:
        yield connection
    finally:
        await connection.close()
