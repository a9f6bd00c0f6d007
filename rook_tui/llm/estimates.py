"""Estimates, from the tokens that a call of each role is expected to take. The budget does not rely on them."""

from rook_tui.llm.access import endpoint_for
from rook_tui.llm.prices import Cost, Tokens, price
from rook_tui.llm.settings import Role
from rook_tui.session import Session

# How many calls one piece of work takes, and the tokens of each.
_TYPICAL: dict[Role, tuple[int, Tokens]] = {
    "explore": (10, Tokens(cache_write=4000, cache_read=15_000, output=700)),
    "generate": (1, Tokens(input=3000, output=2500)),
    "user": (1, Tokens(input=1200, output=200)),
    "judge": (1, Tokens(input=2000, output=400)),
    "explain": (4, Tokens(cache_write=3000, cache_read=5000, output=400)),
    "ask": (1, Tokens(input=3000, output=100)),
}


def step_cost(session: Session, step: Role, count: int = 1) -> Cost | None:
    """For `count` projects, features, turns, criteria, clusters or sentences. None if no model would be used."""
    endpoint = endpoint_for(session, step) if count else None
    if endpoint is None:
        return None
    calls, tokens = _TYPICAL[step]
    per_call = price(session.home, endpoint, tokens)
    return Cost(None if per_call is None else per_call * calls * count, endpoint.model, calls * count)


def total(*costs: Cost | None) -> Cost | None:
    paid = [cost for cost in costs if cost]
    if not paid:
        return None
    usd = None if any(cost.usd is None for cost in paid) else sum(cost.usd or 0 for cost in paid)
    return Cost(usd, ", ".join(dict.fromkeys(cost.model for cost in paid)), sum(cost.calls for cost in paid))
