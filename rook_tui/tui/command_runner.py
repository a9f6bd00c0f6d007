"""Running commands, each in a session and a worker of its own, and passing their events on. It draws nothing."""

import asyncio
import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from textual.message import Message
from textual.reactive import var
from textual.widget import Widget

from rook_tui.commands.execute import execute
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.parse import Invocation
from rook_tui.domain import events
from rook_tui.domain.options import Options
from rook_tui.errors import RookError
from rook_tui.report.history import History
from rook_tui.session import Control, Session
from rook_tui.store.home import Home
from rook_tui.tui.asker import DialogAsker
from rook_tui.tui.handlers import ReportsErrors
from rook_tui.tui.messages import FilesChanged
from rook_tui.tui.state.app_state import Activity, AppState
from rook_tui.tui.state.live import LiveRun, Progress
from rook_tui.tui.state.suite import LARGE_SUITE
from rook_tui.tui.workers import background

# These call the agent, or change what a run reads. One goes at a time.
_ALONE = {
    *("demo", "run", "audit", "explore", "generate", "shrink", "sync", "try"),
    *("profile test", "profile fix", "agent use", "project use"),
}
_IN_BACKGROUND = {"ui"}
_BATCH_SECONDS = 0.1


@dataclass(eq=False)
class Job:
    name: str
    session: Session
    watches: bool = False
    live: LiveRun | None = None
    """The last run that it started."""
    audited: bool = False


class CommandRunner(ReportsErrors, Widget):
    DEFAULT_CSS = "CommandRunner { display: none; }"
    state: var[AppState] = var(AppState.unread, init=False)

    @dataclass
    class Reported(Message):
        """An event that is no part of a run's progress."""

        event: events.Event
        shows_debug: bool

    @dataclass
    class Progressed(Message):
        progress: Progress

    @dataclass
    class ActivityChanged(Message):
        activity: Activity

    @dataclass
    class Finished(Message):
        job: Job
        outcome: Outcome

    def __init__(self, home: Home, options: Options, clock: Callable[[], float], keyboard_free: asyncio.Event) -> None:
        super().__init__()
        self.jobs: list[Job] = []
        self.cwd = Path.cwd()
        self._home, self._options, self._clock, self._keyboard_free = home, options, clock, keyboard_free
        self._step = ""
        self._granted_to_run: dict[str, frozenset[str]] = {}

    @property
    def foreground(self) -> list[Job]:
        return [job for job in self.jobs if job.name not in _IN_BACKGROUND]

    @property
    def running(self) -> Job | None:
        return next((job for job in self.jobs if job.live or job.watches), None)

    def session(self, name: str = "", options: Options | None = None) -> Session:
        control, ours, given = Control(), self._options, options or Options()
        merged = Options(
            given.json,
            given.yes or ours.yes,
            given.allow + ours.allow,
            given.offline or ours.offline,
            given.verbose or ours.verbose,
        )
        asker = DialogAsker(self.app, control, name, self._keyboard_free)
        session = Session(
            self.state.workspace, self._home, lambda event: self._hear(event, session), asker, merged, control, self.cwd
        )
        return session

    @contextmanager
    def job(self, name: str) -> Iterator[Session]:
        """For a screen that works with the engine itself. With the name `try`, no run can start meanwhile."""
        job = self._begin(name)
        try:
            yield job.session
        finally:
            self._end(job)

    def start(self, invocation: Invocation, granted: Iterable[str] = ()) -> None:
        command = invocation.command
        if not command.slash:
            raise RookError(f"`{command.name}` is a command for the shell, not for this screen.")
        if any(value == "-" or (isinstance(value, list) and "-" in value) for value in invocation.values.values()):
            raise RookError("`-` reads the shell's input, which this screen is using. Name a file instead.")
        job = self._begin(command.name, invocation.options)
        job.watches = bool(invocation.values.get("watch"))
        # A yes that was given for a run holds for the rest of it. A target that has changed has another key.
        job.session.granted.update(granted, self._granted_to_run.get(invocation.values.get("resume") or "", ()))
        if command.name in _ALONE:
            self._step = "starting the run…" if command.name == "run" else f"/{command.name}…"
        self._announce()
        self._execute(invocation, job)

    def pause_or_resume(self, job: Job) -> bool:
        """Whether it is paused now."""
        control = job.session.control
        (control.pause if control.unpaused.is_set() else control.resume)()
        self._announce()
        return not control.unpaused.is_set()

    def stop(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            job.session.control.stop()
        self._announce()

    async def stop_all(self) -> None:
        """Returns once every command has wound down, and its child processes have been reaped."""
        self.stop(self.jobs)
        commands = [worker.wait() for worker in self.workers if worker.group == "command"]
        await asyncio.shield(asyncio.gather(*commands, return_exceptions=True))

    async def on_unmount(self) -> None:
        await self.stop_all()

    def _begin(self, name: str, options: Options | None = None) -> Job:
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
        return job

    def _end(self, job: Job) -> None:
        self.jobs.remove(job)
        if not any(other.name in _ALONE for other in self.jobs):
            self._step = ""
        if job.live:
            job.live.end()
            self._granted_to_run = {job.live.run.id: frozenset(job.session.granted)}
        self._announce()
        self.post_message(FilesChanged())

    @background("command")
    async def _execute(self, invocation: Invocation, job: Job) -> None:
        try:
            if not invocation.command.standalone:
                await asyncio.to_thread(_import, invocation)
            outcome = await execute(invocation, job.session)
        finally:
            self._end(job)
        self.post_message(self.Finished(job, outcome))

    def _announce(self) -> None:
        activity = Activity("", self._step, tuple(job.name for job in self.jobs if job.name not in _ALONE))
        if job := self.running:
            control = job.session.control
            if control.stopping.is_set():
                activity = activity._replace(mode="stopping")
            elif not control.unpaused.is_set():
                activity = activity._replace(mode="paused")
            else:
                activity = activity._replace(mode="watching" if job.watches else "running")
        self.post_message(self.ActivityChanged(activity))

    def _hear(self, event: events.Event, session: Session) -> None:
        job = next((job for job in self.jobs if job.session is session), None)
        match event:
            case events.StepStarted(step, detail) if job:
                self._step = f"{step}: {detail}" if detail else f"{step}…"
                self._announce()
            case events.RunStarted(run) if job:
                last = self.state.latest.shown
                comparable = last and last.run.profile_id == run.profile_id and last.run.id != run.id
                job.live = LiveRun(run, self._clock, self.state.latest.history if comparable else History.empty())
                if len(run.planned) > LARGE_SUITE:
                    gc.freeze()  # As the loader does for the suite: the run has its own copy of every scenario.
                self._step = ""
                self._announce()
                self.post_message(self.Reported(event, session.options.verbose))
                self._report_progress(job.live)
            case events.RunFinished() if job and job.live:
                job.live.end()
            case events.Notice() | events.WorkspaceChanged() | events.SpendChanged() | events.AuditProgressed():
                if isinstance(event, events.WorkspaceChanged) and event.root:
                    self.cwd = Path(event.root)
                if job and isinstance(event, events.AuditProgressed):
                    job.audited = True
                self.post_message(self.Reported(event, session.options.verbose))
            case _ if job and job.live:
                job.live.apply(event)

    @background("progress")
    async def _report_progress(self, live: LiveRun) -> None:
        """A run can send thousands of events a second. Those that come close together make one message."""
        while True:
            await live.changed.wait()
            progress = await live.progress()
            self.post_message(self.Progressed(progress))
            if progress.over:
                return
            await asyncio.sleep(_BATCH_SECONDS)


def _import(invocation: Invocation) -> None:
    """A handler may take seconds to import. If that fails, `execute` meets the same error and explains it."""
    with suppress(Exception):
        invocation.preload()
