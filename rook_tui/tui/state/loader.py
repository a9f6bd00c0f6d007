"""Keeping the app's state up to date with the disk, without ever reading on the event loop."""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Literal

from rook_tui.domain.events import SpendChanged
from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.store.triage import load_marks
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.past import load_past
from rook_tui.tui.state.suite import Suite, load_agents, load_suite

Part = Literal["agents", "suite", "past", "marks", "approvals", "spend"]
_LARGE = 1000


class Loader:
    """Each part has at most one read under way, and one more if it was asked for meanwhile."""

    def __init__(
        self,
        state: AppState,
        session: Callable[[], Session],
        spawn: Callable[[Coroutine[Any, Any, object]], object],
        loaded: Callable[[Part, RookError | None], None],
    ) -> None:
        self._state, self._session, self._spawn, self._loaded = state, session, spawn, loaded
        self._wanted: set[Part] = set()
        self._reading: set[Part] = set()
        self._readers: dict[Part, Callable[[], Awaitable[None]]] = {
            "agents": self._agents,
            "suite": self._suite,
            "past": self._past,
            "marks": self._marks,
            "approvals": self._approvals,
            "spend": self._spend,
        }

    @property
    def busy(self) -> bool:
        return bool(self._reading)

    def reload(self, *parts: Part) -> None:
        for part in parts or self._readers:
            self._wanted.add(part)
            if part not in self._reading:
                self._reading.add(part)
                self._spawn(self._read(part))

    async def _read(self, part: Part) -> None:
        try:
            while part in self._wanted:
                self._wanted.discard(part)
                try:
                    await self._readers[part]()
                except RookError as error:
                    self._loaded(part, error)
                else:
                    self._loaded(part, None)
        finally:
            self._reading.discard(part)

    async def _agents(self) -> None:
        state, session = self._state, self._session()
        try:
            cards, card = await asyncio.to_thread(load_agents, session)
        except RookError:
            state.cards = state.cards or []
            raise
        if session.workspace != state.workspace:
            return
        state.cards = cards
        if (card and card.store) != (state.card and state.card.store):
            live = state.live
            state.activate(card)
            state.live = live if live and card and live.run.agent_id == card.store.id else None
            self.reload("past", "marks", "suite")
        elif card and state.card and card.agent != state.card.agent:
            self.reload("suite")
        state.card = card

    async def _suite(self) -> None:
        state = self._state
        if card := state.card:
            try:
                suite = await asyncio.to_thread(load_suite, self._session(), card.store)
            except RookError:
                state.suite = state.suite or Suite()
                raise
            if state.card and state.card.store == card.store:
                first, state.suite = state.suite is None, suite
                if first and len(suite.entries) > _LARGE:
                    gc.freeze()  # Each full collection would walk all of it, and hold up a key while it did.

    async def _past(self) -> None:
        state = self._state
        if card := state.card:
            view, live = state.view, state.live
            ended = live is not None and live.over
            past = await asyncio.to_thread(load_past, card.store, view, live.run.id if live and not ended else None)
            if state.card and state.card.store == card.store and state.view == view:
                state.past, state.view = past, past.view
                if ended and state.live is live:
                    state.live = None

    async def _marks(self) -> None:
        state = self._state
        if card := state.card:
            marks = await asyncio.to_thread(load_marks, card.store)
            if state.card and state.card.store == card.store:
                state.marks = marks

    async def _approvals(self) -> None:
        state = self._state

        def read() -> list[Any]:
            from rook_tui.guard import approvals

            return approvals.pending(approvals.folder(state.home), state.workspace.root)

        state.approvals = await asyncio.to_thread(read)

    async def _spend(self) -> None:
        def read() -> SpendChanged:
            from rook_tui.llm.spending import spend

            now = spend(self._state.home)
            return SpendChanged(now.usd, now.cap, now.unpriced_calls)

        self._state.spend = await asyncio.to_thread(read)
