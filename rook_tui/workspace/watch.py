"""Watch mode: run, wait for the agent's source to change, and run again with the last failures first."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from watchfiles import Change, DefaultFilter, awatch

from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.runner.request import RunRequest, RunResult
from rook_tui.runner.run import run
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import content_version
from rook_tui.store.workspace import FOLDER
from rook_tui.text.strings import one_line
from rook_tui.workspace.missing_steps import ready_agent

_CODE = frozenset(".py .js .mjs .cjs .jsx .ts .tsx .mts .go .rs .rb .java .kt .cs .php .sh .prompt .j2 .jinja".split())
_DATA = frozenset({".json", ".jsonl", ".csv", ".db", ".sqlite", ".log"})
_SETTLE_MS = 150


class _Sources:
    """Tells a person's edits from what the agent writes."""

    def __init__(self, root: Path, store: AgentStore, profile_id: str | None) -> None:
        self.root = root
        self.known = set(store.load().files)
        self._outputs = [str(FOLDER.parent), *(path.strip("/") for path in store.profiles.load(profile_id).watch)]
        self._ordinary = DefaultFilter()
        self._versions = {name: content_version(root, [name]) for name in self.known}
        self._during_last_run: set[str] = set()
        self.touched: set[str] = set()

    def accepts(self, change: Change, path: str) -> bool:
        file = Path(path).relative_to(self.root)
        if str(file) in self.known:
            return True
        output = any(file.is_relative_to(folder) for folder in self._outputs)
        return file.suffix in _CODE and not output and self._ordinary(change, str(file))

    def take(self) -> set[str]:
        """The touched files whose content differs from when they were last taken."""
        now = {name: content_version(self.root, [name]) for name in self.touched}
        self.touched.clear()
        changed = {name for name, version in now.items() if version != self._versions.get(name)}
        self._versions.update(now)
        return changed

    def take_after_run(self) -> set[str]:
        """During a run only the agent's own code counts, and not a file that changes with every run."""
        changed = self.take()
        edits = {name for name in changed & self.known if Path(name).suffix not in _DATA} - self._during_last_run
        self._during_last_run = changed
        return edits


async def run_on_change(session: Session, request: RunRequest) -> RunResult:
    """Goes on until it is stopped, and returns the last run."""
    # A replay has nothing to play until the earlier steps are done, and those may use a model.
    is_a_replay = request.recordings == "replay"
    store = session.workspace.active_agent() if is_a_replay else await ready_agent(session, to_run=True)
    sources = _Sources(session.workspace.root, store, request.profile)
    async with _watching(sources) as quiet:
        with session.control.winding_down():
            result = await run(session, request)
            while changed := await _next_change(session, sources, quiet, result):
                session.say(f"Changed: {one_line(', '.join(sorted(changed)))}. Running again, failures first.")
                session.emit(WorkspaceChanged())
                failures = [row.scenario_id for row in result.report.scenarios if row.status == Status.FAIL]
                try:
                    result = await run(session, replace(request, first=failures))
                except RookError as error:
                    session.say(error.message, "warning", error.next_step)
    return result


async def _next_change(session: Session, sources: _Sources, quiet: asyncio.Event, last: RunResult) -> set[str]:
    """Empty once the session is stopping."""

    async def settle() -> None:
        quiet.clear()
        await quiet.wait()

    stopping = session.control.stopping
    await settle()  # So that the run's last writes are counted as the run's.
    changed = sources.take_after_run()
    if not changed and not stopping.is_set():
        totals = last.report.totals
        counts = f"{totals.passed} passed, {totals.failed} failed, {totals.unverifiable} unverified."
        session.say(f"{last.run.halted.reason if last.run.halted else counts} Watching the source for changes.")
    while not changed and not stopping.is_set():
        await settle()
        changed = sources.take()
    return set() if stopping.is_set() else changed


@asynccontextmanager
async def _watching(sources: _Sources) -> AsyncIterator[asyncio.Event]:
    """Collect touched files. The event is set each time that nothing has changed for a moment."""
    quiet, done = asyncio.Event(), asyncio.Event()

    async def collect() -> None:
        async for changes in awatch(
            sources.root,
            watch_filter=sources.accepts,
            stop_event=done,
            rust_timeout=_SETTLE_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            sources.touched.update(str(Path(path).relative_to(sources.root)) for _, path in changes)
            if not changes:
                quiet.set()

    async with asyncio.TaskGroup() as group:
        group.create_task(collect())
        try:
            await quiet.wait()
            yield quiet
        finally:
            done.set()
