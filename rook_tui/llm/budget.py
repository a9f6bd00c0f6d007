"""The spend so far and its cap, shared by every Rook process of one user.

A call's worst case is reserved before it is sent, and exchanged for its real cost afterwards.
"""

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

from pydantic import Field, ValidationError

from rook_tui.domain.base import Model
from rook_tui.errors import Exit, RookError, Step
from rook_tui.llm.prices import dollars
from rook_tui.store.files import locked, read_json, shown, write_json
from rook_tui.store.home import Home

_POLL_SECONDS = 0.05
_LONGEST_CALL_SECONDS = 3600


class Hold(Model):
    usd: float | None
    pid: int
    at: float

    @property
    def abandoned(self) -> bool:
        try:
            os.kill(self.pid, 0)
        except ProcessLookupError:
            return True
        except PermissionError:
            pass
        return time.time() - self.at > _LONGEST_CALL_SECONDS


class Spend(Model):
    cap: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    usd: float = Field(default=0, ge=0, allow_inf_nan=False)
    calls: int = 0
    unpriced_calls: int = 0
    """Calls to a model whose price is unknown. They are not in `usd`."""
    holds: dict[str, Hold] = Field(default_factory=dict)

    @property
    def reserved(self) -> float:
        return sum(hold.usd or 0 for hold in self.holds.values())

    @property
    def left(self) -> float | None:
        return None if self.cap is None else max(0, self.cap - self.usd)

    def add(self, usd: float | None) -> None:
        self.usd += usd or 0
        self.calls += 1
        self.unpriced_calls += usd is None


@dataclass(frozen=True)
class BudgetStore:
    home: Home

    @property
    def path(self) -> Path:
        """The first release had another name for it, and a cap that was set then still holds."""
        path = self.home.state / "spend" / "budget_store.json"
        return earlier if not path.exists() and (earlier := path.with_name("ledger.json")).exists() else path

    def read(self) -> Spend:
        try:
            spend = Spend.model_validate(read_json(self.path))
        except ValidationError as error:
            raise RookError(f"{shown(self.path)} is damaged. Delete it.", next_step=Step.SET_BUDGET) from error
        # Nobody knows what the call of a killed process cost, so it counts in full.
        for name in [name for name, hold in spend.holds.items() if hold.abandoned]:
            spend.add(spend.holds.pop(name).usd)
        return spend

    def set_cap(self, cap: float | None) -> Spend:
        """A first cap starts the count afresh; changing a cap keeps it."""
        with self._editing() as spend:
            if spend.cap is None and cap is not None:
                spend.usd = spend.calls = spend.unpriced_calls = 0
            spend.cap = cap
        return spend

    def reset(self) -> Spend:
        with self._editing() as spend:
            spend.usd = spend.calls = spend.unpriced_calls = 0
        return spend

    async def reserve(self, model: str, worst: float | None) -> str:
        """Wait while other calls' reservations are in the way. Raise when the money is really gone."""
        name = token_hex(8)
        while not self._try_to_hold(name, model, worst):  # noqa: ASYNC110 - the others may be in other processes
            await asyncio.sleep(_POLL_SECONDS)
        return name

    def settle(self, name: str, usd: float | None, *, sent: bool = True) -> Spend:
        with self._editing() as spend:
            if spend.holds.pop(name, None) and sent:
                spend.add(usd)
        return spend

    def _try_to_hold(self, name: str, model: str, worst: float | None) -> bool:
        with self._editing() as spend:
            if spend.cap is not None:
                if worst is None:
                    raise _unpriced(model)
                if worst and spend.usd + worst > spend.cap:
                    raise _exhausted(spend.usd, spend.cap, worst)
                if worst and spend.usd + spend.reserved + worst > spend.cap:
                    return False
            spend.holds[name] = Hold(usd=worst, pid=os.getpid(), at=time.time())
        return True

    @contextmanager
    def _editing(self) -> Iterator[Spend]:
        with locked(self.path.parent):
            spend = self.read()
            before = spend.data()
            yield spend
            if spend.data() != before:
                write_json(self.path, spend.data(), mode=0o600)


def _exhausted(spent: float, cap: float, worst: float) -> RookError:
    message = (
        f"The budget is used up: {dollars(spent)} of {dollars(cap)} is spent, and the next call could cost "
        f"{dollars(worst)}. Finished work is kept."
    )
    return RookError(message, "topup", next_step=Step.RAISE_BUDGET, exit_code=Exit.BUDGET)


def _unpriced(model: str) -> RookError:
    message = f"The price of {model} is unknown, so the budget cannot hold for it."
    return RookError(message, next_step=Step.SET_PRICE_OR_CLEAR_BUDGET.on(model), exit_code=Exit.BUDGET)
