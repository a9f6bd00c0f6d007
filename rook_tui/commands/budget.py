"""The `budget` commands."""

from typing import TYPE_CHECKING, Annotated

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import next_step, stack, table
from rook_tui.text.strings import plural

if TYPE_CHECKING:
    from rook_tui.llm.budget import Spend
    from rook_tui.session import Session


@command("budget show", "Show what has been spent, and the cap", default=True)
async def show_budget(session: "Session") -> Outcome:
    from rook_tui.llm import spending

    return _outcome(spending.spend(session.home))


@command(
    "budget set",
    "Cap what models may cost",
    details="A hard cap over all your Rook processes. A first cap starts the count at zero; changing it keeps the "
    "count. Reaching it keeps the finished work and exits 4.",
    examples=("rook budget set 5",),
)
async def set_budget(session: "Session", *, usd: Annotated[str, Param("USD", "The cap, in US dollars.")]) -> Outcome:
    from rook_tui.llm import spending

    return _outcome(spending.set_cap(session, usd))


@command("budget reset", "Start the count again from zero")
async def reset_budget(session: "Session") -> Outcome:
    from rook_tui.llm import spending

    return _outcome(spending.reset(session))


@command("budget clear", "Remove the cap")
async def clear_budget(session: "Session") -> Outcome:
    from rook_tui.llm import spending

    return _outcome(spending.set_cap(session, None))


def _outcome(spend: "Spend") -> Outcome:
    from rook_tui.llm.prices import dollars

    rows = [("Spent", f"{dollars(spend.usd)} in {plural(spend.calls - spend.unpriced_calls, 'call')}")]
    if spend.unpriced_calls:
        rows.append(("Not counted", f"{plural(spend.unpriced_calls, 'call')} of unknown price"))
    if spend.reserved:
        rows.append(("Reserved", f"{dollars(spend.reserved)} for calls under way"))
    rows.append(("Cap", "none" if spend.cap is None else f"{dollars(spend.cap)}, {dollars(spend.left or 0)} left"))
    data = {"cap_usd": spend.cap, "spent_usd": spend.usd, "reserved_usd": spend.reserved, "left_usd": spend.left}
    data |= {"calls": spend.calls, "unpriced_calls": spend.unpriced_calls}
    return Outcome(data, stack(table(rows), next_step("rook budget set USD") if spend.cap is None else None))
