"""Commands, each in a session of its own, and what their events do to the board."""

import asyncio
import json
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import RenderableType

from rook_tui.commands.execute import execute
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.parse import Invocation, parse
from rook_tui.commands.views import stack, text
from rook_tui.domain import events
from rook_tui.domain.options import Options
from rook_tui.errors import RookError
from rook_tui.report.history import History
from rook_tui.session import Control, Session
from rook_tui.store.workspace import Workspace
from rook_tui.text.strings import clip, plural
from rook_tui.tui import theme
from rook_tui.tui.asker import DialogAsker
from rook_tui.tui.state.live import Live
from rook_tui.tui.state.past import View

if TYPE_CHECKING:
    from rook_tui.tui.main_screen import MainScreen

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


class Runner:
    def __init__(self, desk: "MainScreen", options: Options) -> None:
        self._desk, self._board, self._options = desk, desk.board, options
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
        asker = DialogAsker(self._desk.app, control, name, self._desk.bar.free)
        session = Session(
            self._board.workspace,
            self._board.home,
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
            self._board.step = ""
        if job.ran and self._board.live:
            self._board.live.over = True
        if not self.jobs:
            self._idle.set()
        self._desk.loader.reload()
        self._desk.sync()

    def type(self, words: Sequence[str]) -> None:
        self.start(parse(words), shlex.join(words))

    def start(self, invocation: Invocation, typed: str = "") -> None:
        command = invocation.command
        if not command.slash:
            raise RookError(f"`rook {command.name}` is for the shell, not for this screen.")
        if "-" in invocation.values.values():
            raise RookError("`-` reads the shell's input, which this screen is using. Name a file instead.")
        job = self.begin(command.name, invocation.options)
        job.watches = bool(invocation.values.get("watch"))
        if command.name in _ALONE:
            self._board.step = f"{command.name}…"
        self._desk.status.note(
            text(f"/{clip(typed, 200) if command.name in _ALONE and typed else command.name}", f"bold {theme.ACCENT}")
        )
        self._desk.spawn(self._execute(invocation, job))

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
        status = self._desk.status
        view: RenderableType | None = (
            json.dumps(outcome.document(), indent=2, default=str) if job.session.options.json else outcome.view
        )
        error = text(outcome.error.message, theme.BAD) if outcome.error else None
        if job.ran and not job.session.options.json:
            status.note(stack(view))
            if outcome.error:
                status.say(outcome.error.message, theme.UNSURE if job.session.control.stopping.is_set() else theme.BAD)
            elif job.watches:
                status.say("Watch mode is off.")
        elif view is not None:
            await self._desk.present(job.name, stack(view, error))
        elif outcome.error:
            status.say(outcome.error.message, theme.BAD)

    def _hear(self, event: events.Event, session: Session) -> None:
        board, desk = self._board, self._desk
        match event:
            case events.Notice(said, level) if level != "debug" or session.options.verbose:
                desk.status.add(said, theme.UNSURE if level == "warning" else "")
            case events.StepStarted(step, detail):
                board.step = f"{step}: {detail}" if detail else f"{step}…"
            case events.WorkspaceChanged(root):
                if root:
                    board.workspace, board.cards, self._cwd = Workspace(Path(root)), None, Path(root)
                    board.activate(None)
                board.step = board.step and "working…"
                desk.loader.reload("agents", "suite")
            case events.RunStarted(run):
                self._run_started(event, session)
                desk.loader.reload("agents", "past")
                desk.status.note(text(f"Run {run.id}: {plural(len(run.planned), 'scenario')} against {run.profile_id}"))
            case events.RunFinished() if board.live:
                board.live.over = True
                desk.loader.reload("past")
                desk.run_ended()
            case events.SpendChanged():
                board.spend = event
            case _ if board.live:
                board.live.apply(event)
        desk.sync_soon()

    def _run_started(self, event: events.RunStarted, session: Session) -> None:
        board, shown = self._board, self._board.past.shown
        comparable = shown and shown.run.profile_id == event.run.profile_id and not board.past.view.run_id
        board.live = Live(event.run, board.clock, board.past.history if comparable else History.empty())
        board.view, board.step, self._desk.touched = View(), "", False
        for job in self.jobs:
            job.ran |= job.session is session


def _import(invocation: Invocation) -> None:
    """A handler may take seconds to import. If that fails, `execute` meets the same error and explains it."""
    with suppress(Exception):
        invocation.handler()
