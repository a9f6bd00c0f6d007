"""One role's model: every request is reserved against the budget, retried while that helps, and paid for."""

import asyncio
import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rook_tui.domain.events import Listener, SpendChanged
from rook_tui.errors import RookError
from rook_tui.llm.budget import BudgetStore
from rook_tui.llm.errors import TransientError, UnusableError
from rook_tui.llm.prices import Tokens, price
from rook_tui.llm.providers.base import Meter, load_provider
from rook_tui.llm.settings import Endpoint, secrets
from rook_tui.store.home import Home
from rook_tui.text.strings import map_strings, storable

BACKOFF_SECONDS = (0.5, 2.0, 6.0)
THINKING_TOKENS = 8192
_GIVE_UP_AFTER = 2
# The API wraps a request in prompts of its own, for tools and for the output format.
_OVERHEAD_TOKENS = 1500


@dataclass
class Client:
    endpoint: Endpoint
    home: Home
    emit: Listener
    down: RookError | None = None
    """Why no more requests are sent: a run of 10,000 scenarios must not wait out 10,000 outages."""
    _outages: int = 0

    async def send(self, request: dict[str, Any], on_text: Callable[[str], None] = lambda text: None) -> dict[str, Any]:
        """The reply's `content` and `stop_reason`, or a RookError."""
        body = {**self._cleaned(request), "model": self.endpoint.model}
        body["max_tokens"] = self.endpoint.max_tokens or self._with_room_to_think(body)
        try:
            reply = await self._with_retries(body, on_text)
        except UnusableError:
            raise
        except RookError as error:
            self._outages += 1
            if self._outages >= _GIVE_UP_AFTER or not isinstance(error, TransientError):
                self.down = self.down or error
            raise
        self._outages = 0
        return reply

    def _with_room_to_think(self, body: dict[str, Any]) -> int:
        """Thinking counts towards the limit. Near the end of a budget, the answer alone must still be affordable."""
        with_thinking: int = body["max_tokens"] + THINKING_TOKENS
        left = BudgetStore(self.home).read().left
        is_affordable = left is None or (self._worst_case({**body, "max_tokens": with_thinking}) or 0) <= left
        return with_thinking if is_affordable else with_thinking - THINKING_TOKENS

    def _worst_case(self, body: dict[str, Any]) -> float | None:
        """No token is shorter than a byte, and no input costs more than a write to the cache."""
        size = len(json.dumps(body, ensure_ascii=False).encode()) + _OVERHEAD_TOKENS
        return price(self.home, self.endpoint, Tokens(cache_write=size, output=body["max_tokens"]))

    async def _with_retries(self, body: dict[str, Any], on_text: Callable[[str], None]) -> dict[str, Any]:
        for backoff in BACKOFF_SECONDS:
            try:
                return await self._once(body, on_text)
            except TransientError as error:
                await asyncio.sleep(backoff * random.uniform(0.75, 1.25) if error.delay is None else error.delay)
        return await self._once(body, on_text)

    async def _once(self, body: dict[str, Any], on_text: Callable[[str], None]) -> dict[str, Any]:
        if self.down:
            raise self.down
        provider = await load_provider(self.endpoint)
        budget_store, worst = BudgetStore(self.home), self._worst_case(body)
        hold = await budget_store.reserve(self.endpoint.model, worst)
        meter = Meter()
        try:
            reply = await provider.send(self.endpoint, body, meter, on_text)
        finally:
            cost = price(self.home, self.endpoint, meter.tokens) if meter.tokens else worst
            spend = budget_store.settle(hold, cost, sent=meter.billable)
            self.emit(SpendChanged(spend.usd, spend.cap, spend.unpriced_calls))
        return reply

    def _cleaned(self, request: dict[str, Any]) -> dict[str, Any]:
        keys = [key for key in secrets(self.home) if len(key) >= 12]

        def clean(text: str) -> str:
            for key in keys:
                text = text.replace(key, "[key]")
            return storable(text)

        cleaned: dict[str, Any] = map_strings(request, clean)
        return cleaned
