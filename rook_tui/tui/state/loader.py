"""Keeping the board up to date with the disk, without ever reading on the event loop."""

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
        board: AppState,
        session: Callable[[], Session],
        spawn: Callable[[Coroutine[Any, Any, object]], object],
        loaded: Callable[[Part, RookError | None], None],
    ) -> None:
        self._board, self._session, self._spawn, self._loaded = board, session, spawn, loaded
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
        board, session = self._board, self._session()
        try:
            cards, card = await asyncio.to_thread(load_agents, session)
        except RookError:
            board.cards = board.cards or []
            raise
        if session.workspace != board.workspace:
            return
        board.cards = cards
        if (card and card.store) != (board.card and board.card.store):
            live = board.live
            board.activate(card)
            board.live = live if live and card and live.run.agent_id == card.store.id else None
            self.reload("past", "marks", "suite")
        elif card and board.card and card.agent != board.card.agent:
            self.reload("suite")
        board.card = card

    async def _suite(self) -> None:
        board = self._board
        if card := board.card:
            try:
                suite = await asyncio.to_thread(load_suite, self._session(), card.store)
            except RookError:
                board.suite = board.suite or Suite()
                raise
            if board.card and board.card.store == card.store:
                first, board.suite = board.suite is None, suite
                if first and len(suite.entries) > _LARGE:
                    gc.freeze()  # Each full collection would walk all of it, and hold up a key while it did.

    async def _past(self) -> None:
        board = self._board
        if card := board.card:
            view, live = board.view, board.live
            ended = live is not None and live.over
            past = await asyncio.to_thread(load_past, card.store, view, live.run.id if live and not ended else None)
            if board.card and board.card.store == card.store and board.view == view:
                board.past, board.view = past, past.view
                if ended and board.live is live:
                    board.live = None

    async def _marks(self) -> None:
        board = self._board
        if card := board.card:
            marks = await asyncio.to_thread(load_marks, card.store)
            if board.card and board.card.store == card.store:
                board.marks = marks

    async def _approvals(self) -> None:
        board = self._board

        def read() -> list[Any]:
            from rook_tui.guard import approvals

            return approvals.pending(approvals.folder(board.home), board.workspace.root)

        board.approvals = await asyncio.to_thread(read)

    async def _spend(self) -> None:
        def read() -> SpendChanged:
            from rook_tui.llm.spending import spend

            now = spend(self._board.home)
            return SpendChanged(now.usd, now.cap, now.unpriced_calls)

        self._board.spend = await asyncio.to_thread(read)
