"""Calling a Python object in a process of its own, which lasts from one conversation to the next."""

import asyncio
import json
import os
from contextlib import AsyncExitStack
from time import perf_counter
from typing import Any

from rook_tui import limits
from rook_tui.domain.action import Action
from rook_tui.domain.record import Failure
from rook_tui.errors import RookError, Step
from rook_tui.targets.base import OVER_LIMIT, Conversation, Exchange, Message, Transport, timed_out
from rook_tui.targets.context import Context
from rook_tui.targets.process import Child, ending, last_words, started
from rook_tui.targets.python.decoder import HostDecoder
from rook_tui.targets.python.project import HOST, Project, profile_error
from rook_tui.targets.redirect import redirecting
from rook_tui.text.strings import one_line
from rook_tui.text.template import fill_text

_JSON_LINES = "application/x-ndjson"
_LEAST_START_SECONDS = 120
"""Importing a framework can take far longer than a turn does."""


class PythonTransport(Transport):
    decoder = HostDecoder

    def __init__(self, context: Context) -> None:
        self._context = context
        self._stack = AsyncExitStack()
        self._child: Child | None = None

    async def start(self, action: Action) -> None:
        """With hooks it waits for the first message: they may set up what the import needs, or be all that runs."""
        if not self._context.profile.hooks:
            await self._launch(action)

    async def close(self) -> None:
        self._child = None
        await self._stack.aclose()

    async def _launch(self, action: Action) -> Child:
        await self.close()
        context = self._context
        project = Project.find(action, context.root, context.variables)
        _, _, env = context.command(action, context.values())
        own = project.variables()
        context.mask.add_environment(own)
        python = project.interpreter(action.python and fill_text(action.python, {}, context.variables), env.get("PATH"))
        env = redirecting({"PYTHONUNBUFFERED": "1", **own, **env})
        if (python.parent.parent / "pyvenv.cfg").is_file():
            env["VIRTUAL_ENV"] = str(python.parent.parent)
            env["PATH"] = os.pathsep.join((str(python.parent), env.get("PATH", os.defpath)))
        try:
            argv = [str(python), str(HOST)]
            child = await self._stack.enter_async_context(started(argv, cwd=project.cwd, env=env, stdin=True))
            await self._load(child, project, project.shown(python))
        except BaseException:
            await self.close()
            raise
        self._child = child
        return child

    async def _load(self, child: Child, project: Project, python: str) -> None:
        _write(child, project.for_host())
        seconds = max(self._context.profile.timeout_seconds, _LEAST_START_SECONDS)
        try:
            async with asyncio.timeout(seconds):
                while (line := await _next_line(child)) and not line.startswith(
                    ('{"type": "ready', '{"type": "unready')
                ):
                    pass
        except TimeoutError:
            raise profile_error(
                f"Importing `{project.agent.written}` did not end within {seconds:g} s.{last_words(child.stderr)}\n"
                "If the module starts a program, set `invoke.script: true`. "
                "If it only needs longer, raise `timeout_seconds`."
            ) from None
        if not line:
            await child.ended_within(1)
            raise profile_error(
                f"`{python}` {ending(child.returncode or 0)} before it had loaded `{project.agent.written}`."
                f"{last_words(child.stderr)}\nIt must be Python 3.9 or later. Name another as `invoke.python`."
            )
        if (event := json.loads(line))["type"] == "unready":
            raise profile_error(event.get("problem") or _import_problem(event, project, python))

    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        child = self._child
        if child is None or child.returncode is not None:
            if message.turn.number:
                raise RookError("The agent's process has ended, and this conversation went with it.")
            child = await self._launch(action)
        child.forget_stderr()
        request = {
            "session": conversation.session,
            "message": message.text,
            "approves": message.turn.approves,
            "attachments": [str(path.absolute()) for path in message.attachments],
            "session_state": message.turn.session_state,
            "last_reply": conversation.turns[-1].reply if conversation.turns else "",
        }
        exchange = Exchange(request=f"{action.object}\n\n{message.text}", content_type=_JSON_LINES)
        lines: list[str] = []
        message.reader.begin(_JSON_LINES)
        message.reader.start_clock()
        start, end = perf_counter(), None
        _write(child, request)
        try:
            end = await self._follow(child, message, exchange, lines)
        finally:
            exchange.latency_ms = (perf_counter() - start) * 1000
            if end is None:
                await self.close()  # It may still be at work, and its next lines would answer the wrong turn.
        exchange.text = "".join(lines)
        exchange.stderr = child.stderr + (end or {}).get("traceback", "")
        if end and "failure" in end:
            exchange.failure = self._failure(end)
        elif end and (data := _returned_data(lines)):
            # Read as a whole JSON response, so that the profile's paths apply to it.
            exchange.text, exchange.content_type = data, "application/json"
            message.reader.begin(exchange.content_type)
        return exchange

    @staticmethod
    async def _follow(child: Child, message: Message, exchange: Exchange, lines: list[str]) -> dict[str, Any] | None:
        """The event that ends the turn. Without one, the exchange is given its failure."""
        size = 0
        try:
            async with asyncio.timeout(message.timeout):
                while line := await _next_line(child):
                    if (size := size + len(line)) > limits.RESPONSE_BYTES:
                        raise OverflowError
                    lines.append(line)
                    message.reader.feed(line)
                    if line.startswith('{"type": "end"'):
                        await asyncio.sleep(0)  # What it printed just before is waiting on the other pipe.
                        end: dict[str, Any] = json.loads(line)
                        return end
        except TimeoutError:
            exchange.failure = timed_out(message.timeout)
        except OverflowError:
            exchange.failure, exchange.truncated = OVER_LIMIT, True
        else:
            await child.ended_within(1)
            exchange.exit_code = child.returncode
            said = f"The agent's process {ending(child.returncode or 0)}.{last_words(child.stderr)}"
            exchange.failure = Failure(kind="crashed", message=said)
        return None

    def _failure(self, end: dict[str, Any]) -> Failure:
        kind, error = end["failure"], one_line(self._context.mask(end["error"]), 400)
        if kind == "never_ran":
            said = f"The agent could not be made: {error}" if "traceback" in end else error
            return Failure(kind=kind, message=said, remedy="fix_input", next_step=Step.FIX_PROFILE)
        opening = {"crashed": "The agent raised ", "outcome_unknown": "The agent reported an error: "}.get(kind, "")
        return Failure(kind=kind, message=opening + error)


def _write(child: Child, request: dict[str, Any]) -> None:
    child.write(json.dumps(request).encode() + b"\n")


async def _next_line(child: Child) -> str:
    """Empty once the process has gone. Raises OverflowError for a line over the limit."""
    try:
        line = await child.stdout.readline()
    except ValueError:
        raise OverflowError from None
    return line.decode(errors="replace") if line.endswith(b"\n") else ""


def _returned_data(lines: list[str]) -> str | None:
    """What a function returned, if that was an object or a list."""
    if len(lines) != 3 or json.loads(lines[0]).get("framework") != "function":
        return None
    event = json.loads(lines[1])
    is_data = event["type"] == "returned" and isinstance(event.get("value"), dict | list)
    return json.dumps(event["value"], ensure_ascii=False) if is_data else None


def _import_problem(event: dict[str, Any], project: Project, python: str) -> str:
    place = f" at {event['place']}" if "place" in event else ""
    problem = f"Loading `{project.agent.written}` with `{python}` raised {one_line(event['error'], 400)}{place}."
    missing = event.get("missing")
    named = [reference for reference in (project.agent, project.context) if reference and not reference.path]
    if missing and any(f"{reference.module}.".startswith(f"{missing}.") for reference in named):
        return (
            f"{problem}\nRook looked in `{project.shown(project.cwd)}`, in its `src` and among the installed packages. "
            "Correct the name, set `invoke.cwd`, or write `path/to/file.py:name`."
        )
    if missing:
        return (
            f"{problem}\nInstall the project's dependencies for that interpreter, or name the one that has them "
            "as `invoke.python`, such as `.venv/bin/python`."
        )
    if event["wrong_versions"]:
        return f"{problem}\nIf the project needs another Python or other packages, name its own as `invoke.python`."
    if event["ran_program"]:
        return (
            f"{problem}\nThe module runs a program when it is imported. Set `invoke.script: true`, "
            'or put that part under `if __name__ == "__main__":`.'
        )
    return f"{problem}\nIf it needs a variable, set that in the project's `.env` or under `invoke.env`."
