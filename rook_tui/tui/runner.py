"""Commands, each in a session of its own, and what their events do to the app's state."""

import asyncio
import json
import shlex
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from rich.console import RenderableType
from textual.app import App

from rook_tui.commands.catalog import CATALOG
from rook_tui.commands.execute import execute
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.parse import Invocation
from rook_tui.commands.views import stack, text
from rook_tui.domain import events
from rook_tui.domain.options import Options
from rook_tui.errors import RookError
from rook_tui.report.history import History
from rook_tui.session import Control, Session
from rook_tui.store.workspace import Workspace
from rook_tui.text.next_steps import COMMAND_BAR, explained, with_step
from rook_tui.text.strings import clip, plural
from rook_tui.tui import theme
from rook_tui.tui.asker import DialogAsker
from rook_tui.tui.bar.bar import Bar
from rook_tui.tui.bar.status import Status
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.live import Live
from rook_tui.tui.state.loader import Loader
from rook_tui.tui.state.past import View

# These call the agent, or change what a run reads. One goes at a time.
_ALONE = {
    "demo",
    "run",
    "explore",
    "generate",
    "shrink",
    "sync",
    "profile test",
    "profile fix",
    "agent use",
    "project use",
    "try",
}
_IN_BACKGROUND = {"ui"}


@dataclass(eq=False)
class Job:
    name: str
    session: Session
    watches: bool = False
    ran: bool = False
    """It started a run, so the panes show its result."""


class Host(Protocol):
    """What commands need of the screen that shows them."""

    bar: Bar
    status: Status
    loader: Loader
    touched: bool

    @property
    def app(self) -> App[Any]: ...
    def spawn(self, work: Coroutine[Any, Any, object]) -> None: ...
    def sync(self) -> None: ...
    def sync_soon(self) -> None: ...
    def run_ended(self) -> None: ...
    async def present(self, heading: str, view: RenderableType) -> None: ...


class Runner:
    def __init__(self, screen: Host, state: AppState, options: Options) -> None:
        self._screen, self._state, self._options = screen, state, options
        self._cwd = Path.cwd()
        self._idle = asyncio.Event()
        self.jobs: list[Job] = []

    @property
    def foreground(self) -> list[Job]:
        return [job for job in self.jobs if job.name not in _IN_BACKGROUND]

    @property
    def unseen(self) -> list[str]:
        """The commands under way that the run pane does not show."""
        return [job.name for job in self.jobs if job.name not in _ALONE]

    @property
    def running(self) -> Job | None:
        return next((job for job in self.jobs if job.ran or job.watches), None)

    @property
    def mode(self) -> str:
        job = self.running
        if job is None:
            return ""
        control = job.session.control
        return (
            "stopping"
            if control.stopping.is_set()
            else "paused"
            if not control.unpaused.is_set()
            else "watching" * job.watches
        )

    def session(self, name: str = "", options: Options | None = None) -> Session:
        control, ours, given = Control(), self._options, options or Options()
        merged = Options(
            given.json,
            given.yes or ours.yes,
            given.allow + ours.allow,
            given.offline or ours.offline,
            given.verbose or ours.verbose,
        )
        asker = DialogAsker(self._screen.app, control, name, self._screen.bar.free)
        session = Session(
            self._state.workspace,
            self._state.home,
            lambda event: self._hear(event, session),
            asker,
            merged,
            control,
            self._cwd,
        )
        return session

    def begin(self, name: str, options: Options | None = None) -> Job:
        """Whoever begins a job must `end` it."""
        for other in self.jobs:
            if name == other.name and name in _IN_BACKGROUND:
                raise RookError(f"`{name}` is on already. Press L to see where.")
            if name in _ALONE and other.name in _ALONE:
                raise RookError(
                    "Watch mode is on. Press w to turn it off."
                    if other.watches
                    else f"`{other.name}` is still going. Wait for it, or stop it with Ctrl+C."
                )
        self.jobs.append(job := Job(name, self.session(name, options)))
        self._idle.clear()
        return job

    def end(self, job: Job) -> None:
        self.jobs.remove(job)
        if not self.foreground:
            self._state.step = ""
        if job.ran and self._state.live:
            self._state.live.over = True
        if not self.jobs:
            self._idle.set()
        self._screen.loader.reload()
        self._screen.sync()

    def type(self, words: Sequence[str]) -> None:
        self.start(CATALOG.parse(words), shlex.join(words))

    def start(self, invocation: Invocation, typed: str = "") -> None:
        command = invocation.command
        if not command.slash:
            raise RookError(f"`rook {command.name}` is for the shell, not for this screen.")
        if "-" in invocation.values.values():
            raise RookError("`-` reads the shell's input, which this screen is using. Name a file instead.")
        job = self.begin(command.name, invocation.options)
        job.watches = bool(invocation.values.get("watch"))
        if command.name in _ALONE:
            self._state.step = f"{command.name}…"
        self._screen.status.note(
            text(f"/{clip(typed, 200) if command.name in _ALONE and typed else command.name}", f"bold {theme.ACCENT}")
        )
        self._screen.spawn(self._execute(invocation, job))

    async def _execute(self, invocation: Invocation, job: Job) -> None:
        try:
            if not invocation.command.standalone:
                await asyncio.to_thread(_import, invocation)
            outcome = await execute(invocation, job.session)
        finally:
            self.end(job)
        await self._deliver(outcome, job)

    def stop(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            job.session.control.stop()

    async def stop_all(self) -> None:
        """Returns once every child process has been reaped."""
        while self.jobs:
            self.stop(self.jobs)
            await self._idle.wait()

    async def _deliver(self, outcome: Outcome, job: Job) -> None:
        status = self._screen.status
        view: RenderableType | None = (
            json.dumps(outcome.document(), indent=2, default=str) if job.session.options.json else outcome.view
        )
        problem = explained(outcome.error, COMMAND_BAR) if outcome.error else ""
        error = text(problem, theme.BAD) if outcome.error else None
        if job.ran and not job.session.options.json:
            status.note(stack(view))
            if outcome.error:
                status.say(problem, theme.UNSURE if job.session.control.stopping.is_set() else theme.BAD)
            elif job.watches:
                status.say("Watch mode is off.")
        elif view is not None:
            await self._screen.present(job.name, stack(view, error))
        elif outcome.error:
            status.say(problem, theme.BAD)

    def _hear(self, event: events.Event, session: Session) -> None:
        state, screen = self._state, self._screen
        match event:
            case events.Notice(said, level) if level != "debug" or session.options.verbose:
                screen.status.add(
                    with_step(said, event.next_step, COMMAND_BAR), theme.UNSURE if level == "warning" else ""
                )
            case events.StepStarted(step, detail):
                state.step = f"{step}: {detail}" if detail else f"{step}…"
            case events.WorkspaceChanged(root):
                if root:
                    state.workspace, state.cards, self._cwd = Workspace(Path(root)), None, Path(root)
                    state.activate(None)
                state.step = state.step and "working…"
                screen.loader.reload("agents", "suite")
            case events.RunStarted(run):
                self._run_started(event, session)
                screen.loader.reload("agents", "past")
                screen.status.note(
                    text(f"Run {run.id}: {plural(len(run.planned), 'scenario')} against {run.profile_id}")
                )
            case events.RunFinished() if state.live:
                state.live.over = True
                screen.loader.reload("past")
                screen.run_ended()
            case events.SpendChanged():
                state.spend = event
            case _ if state.live:
                state.live.apply(event)
        screen.sync_soon()

    def _run_started(self, event: events.RunStarted, session: Session) -> None:
        state, shown = self._state, self._state.past.shown
        comparable = shown and shown.run.profile_id == event.run.profile_id and not state.past.view.run_id
        state.live = Live(event.run, state.clock, state.past.history if comparable else History.empty())
        state.view, state.step, self._screen.touched = View(), "", False
        for job in self.jobs:
            job.ran |= job.session is session


def _import(invocation: Invocation) -> None:
    """A handler may take seconds to import. If that fails, `execute` meets the same error and explains it."""
    with suppress(Exception):
        invocation.preload()
