"""`budget …`."""

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import next_step, stack, table
from rook_tui.llm import spending as money
from rook_tui.llm.budget import Spend
from rook_tui.llm.prices import dollars
from rook_tui.session import Session
from rook_tui.text.strings import plural


async def show(session: Session) -> Outcome:
    return _outcome(money.spend(session.home))


async def set_(session: Session, usd: str) -> Outcome:
    return _outcome(money.set_cap(session, usd))


async def reset(session: Session) -> Outcome:
    return _outcome(money.reset(session))


async def clear(session: Session) -> Outcome:
    return _outcome(money.set_cap(session, None))


def _outcome(spend: Spend) -> Outcome:
    rows = [("Spent", f"{dollars(spend.usd)} in {plural(spend.calls - spend.unpriced_calls, 'call')}")]
    if spend.unpriced_calls:
        rows.append(("Not counted", f"{plural(spend.unpriced_calls, 'call')} of unknown price"))
    if spend.reserved:
        rows.append(("Reserved", f"{dollars(spend.reserved)} for calls under way"))
    rows.append(("Cap", "none" if spend.cap is None else f"{dollars(spend.cap)}, {dollars(spend.left or 0)} left"))
    data = {"cap_usd": spend.cap, "spent_usd": spend.usd, "reserved_usd": spend.reserved, "left_usd": spend.left}
    data |= {"calls": spend.calls, "unpriced_calls": spend.unpriced_calls}
    return Outcome(data, stack(table(rows), next_step("rook budget set USD") if spend.cap is None else None))
