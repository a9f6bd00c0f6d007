"""The cap on what models may cost."""

import re

from rook_tui.domain.events import SpendChanged
from rook_tui.errors import RookError, Step
from rook_tui.llm.budget import BudgetStore, Spend
from rook_tui.session import Session
from rook_tui.store.home import Home
from rook_tui.text.strings import one_line


def spend(home: Home) -> Spend:
    return BudgetStore(home).read()


def set_cap(session: Session, usd: str | None) -> Spend:
    if usd is not None and not re.fullmatch(r"\$?(\d{1,9}(\.\d*)?|\.\d+)", usd):
        raise RookError(f"`{one_line(usd, 40)}` is not an amount in dollars.", next_step=Step.SET_BUDGET)
    return _shown(session, BudgetStore(session.home).set_cap(None if usd is None else float(usd.lstrip("$"))))


def reset(session: Session) -> Spend:
    return _shown(session, BudgetStore(session.home).reset())


def _shown(session: Session, now: Spend) -> Spend:
    session.emit(SpendChanged(now.usd, now.cap, now.unpriced_calls))
    return now
