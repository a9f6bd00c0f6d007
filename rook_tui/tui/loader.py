"""Reading the workspace in threads, and reading it again when its files change. It draws nothing."""

import asyncio
import gc
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, get_args

from textual.message import Message
from textual.reactive import var
from textual.widget import Widget

from rook_tui.domain.events import SpendChanged
from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.store.home import Home
from rook_tui.store.triage import load_marks
from rook_tui.tui.handlers import ReportsErrors
from rook_tui.tui.messages import Failed, FilesChanged, Part
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.follow import Follower, folders_of
from rook_tui.tui.state.past import View, load_latest, load_replies, load_view
from rook_tui.tui.state.rules import load_rules
from rook_tui.tui.state.suite import LARGE_SUITE, Suite, load_agents, load_suite
from rook_tui.tui.workers import background

_OF_AN_AGENT = ("suite", "past", "marks", "rules")


class Loader(ReportsErrors, Widget):
    """Each part has at most one read under way, and one more if it was asked for meanwhile."""

    DEFAULT_CSS = "Loader { display: none; }"
    state: var[AppState] = var(AppState.unread, init=False)

    @dataclass
    class Loaded(Message):
        fields: dict[str, Any]
        """The fields of `AppState` that were read."""
        asked_in: AppState
        """If the workspace or the agent has changed since, the answer is of no use."""
        view: View | None = None
        """The view that past runs were read for, if they were."""

    @dataclass
    class CaughtUp(Message):
        """It follows the `Loaded` messages that someone is waiting for."""

        shown: asyncio.Event

    def __init__(self, home: Home, session: Callable[[], Session]) -> None:
        super().__init__()
        self.view = View()
        """The run to open, if not the latest results."""
        self.follower = Follower(lambda: folders_of(self.state, home), time.time())
        self._home, self._session = home, session
        self._wanted: set[Part] = set()
        self._reading: set[Part] = set()
        self._awaited: list[FilesChanged] = []
        self._large_read = asyncio.Lock()
        """Results and scenario files take turns, so that the results are on screen seconds sooner."""

    def on_unmount(self) -> None:
        self.follower.stop()

    @background("follow")
    async def follow(self) -> None:
        async for parts in self.follower.changes():
            self.reload(*parts)

    def reload(self, *parts: Part) -> None:
        for part in parts or get_args(Part):
            self._wanted.add(part)
            if part not in self._reading:
                self._reading.add(part)
                self._read(part)

    def catch_up(self, change: FilesChanged) -> None:
        self._awaited.append(change)
        self.reload(*change.parts)

    def open(self, view: View) -> None:
        self.view = view
        self.reload("past")

    @background("load")
    async def _read(self, part: Part) -> None:
        try:
            while part in self._wanted:
                self._wanted.discard(part)
                state, view = self.state, self.view
                if state.card is None and part in _OF_AN_AGENT:
                    continue
                try:
                    async with self._large_read if state.suite is None and part in ("past", "suite") else nullcontext():
                        fields = await asyncio.to_thread(self._fields, part, state, view, self._session())
                except RookError as error:
                    self.post_message(Failed(error))
                    empty: dict[Part, dict[str, Any]] = {
                        "agents": {"cards": state.cards or []},
                        "suite": {"suite": state.suite or Suite()},
                    }
                    fields = empty.get(part, {})
                self.post_message(self.Loaded(fields, state, view if part == "past" else None))
        finally:
            self._reading.discard(part)
            awaited, self._awaited = self._awaited, []
            for change in awaited:
                if self._reading.isdisjoint(change.parts or get_args(Part)):
                    self.post_message(self.CaughtUp(change.shown))
                else:
                    self._awaited.append(change)

    def _fields(self, part: Part, state: AppState, view: View, session: Session) -> dict[str, Any]:
        match part:
            case "agents":
                cards, card = load_agents(session)
                return {"cards": cards, "card": card}
            case "suite":
                suite = load_suite(session, state.store)
                if state.suite is None and len(suite.entries) > LARGE_SUITE:
                    gc.freeze()  # Each full collection would walk all of it, and hold up a key while it did.
                return {"suite": suite}
            case "past":
                latest = load_latest(state.store, state.live.run.id if state.live and not state.live.over else None)
                opened = load_view(state.store, view, latest)
                return {"latest": latest, "opened": None if opened is latest else opened, "replies": {}}
            case "marks":
                return {"marks": load_marks(state.store)}
            case "rules":
                return {"rules": load_rules(state.active)}
            case "approvals":
                from rook_tui.guard import approvals

                return {"approvals": approvals.pending(approvals.folder(self._home), state.workspace.root)}
            case "spend":
                from rook_tui.llm.spending import spend

                now = spend(self._home)
                return {"spend": SpendChanged(now.usd, now.cap, now.unpriced_calls)}

    @background("replies")
    async def read_replies(self) -> None:
        state = self.state
        replies = await asyncio.to_thread(load_replies, state.store, state.findings)
        self.post_message(self.Loaded({"replies": replies}, state))
