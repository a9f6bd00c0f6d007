"""Which model plays each role, as the user sees and sets it."""

from typing import NamedTuple

from rook_tui.errors import RookError, Step
from rook_tui.llm import settings
from rook_tui.llm.prices import Tokens, price
from rook_tui.llm.settings import ROLES, Role
from rook_tui.session import Session


class Casting(NamedTuple):
    role: Role
    model: str
    base_url: str
    key_source: str | None
    input_price: float | None
    """USD per million tokens, for a short prompt."""
    output_price: float | None
    max_tokens: int | None


def cast(session: Session) -> list[Casting]:
    def per_million(model: str, tokens: Tokens) -> float | None:
        usd = price(session.home, model, tokens)
        return None if usd is None else round(usd * 1000, 6)

    found = []
    for role in ROLES:
        each = settings.endpoint(session.home, role)
        rates = per_million(each.model, Tokens(input=1000)), per_million(each.model, Tokens(output=1000))
        found.append(Casting(role, each.model, each.base_url, each.key_source, *rates, each.max_tokens))
    return found


def choose(session: Session, roles: list[str], model: str | None, base_url: str | None, max_tokens: int | None) -> None:
    if not ((model or "").strip() or base_url or max_tokens):
        raise RookError("There is nothing to set.", next_step=Step.GIVE_MODEL_SETTING)
    chosen = _roles(roles)
    settings.choose(session.home, chosen, model, base_url, max_tokens)
    changed = [each for each in cast(session) if each.role in (chosen or ROLES)]
    if keyless := next((each.base_url for each in changed if each.key_source is None), None):
        session.say(f"There is no key for {keyless} yet.", "warning", Step.LOG_IN_AT.on(keyless))
    if unpriced := next((each.model for each in changed if each.input_price is None), None):
        session.say(f"The price of {unpriced} is unknown.", "warning", Step.SET_PRICE.on(unpriced))


def forget(session: Session, roles: list[str]) -> None:
    settings.forget(session.home, _roles(roles))


def _roles(names: list[str]) -> list[Role]:
    if unknown := next((name for name in names if name.lower() not in ROLES), None):
        raise RookError(f"Unknown role `{unknown}`. Choose from: {', '.join(ROLES)}.")
    return [role for role in ROLES if role in map(str.lower, names)]
