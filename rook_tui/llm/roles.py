"""Which model plays each role, as the user sees and sets it."""

from typing import NamedTuple

from rook_tui.errors import RookError, Step
from rook_tui.llm import settings
from rook_tui.llm.addresses import usual_url
from rook_tui.llm.presets import PRESETS, ProviderName
from rook_tui.llm.prices import Tokens, price
from rook_tui.llm.settings import ROLES, Endpoint, Role
from rook_tui.session import Session


class RoleModel(NamedTuple):
    role: Role
    model: str
    base_url: str
    key_source: str | None
    input_price: float | None
    """USD per million tokens, for a short prompt."""
    output_price: float | None
    max_tokens: int | None
    provider: ProviderName


def role_models(session: Session) -> list[RoleModel]:
    def per_million(endpoint: Endpoint, tokens: Tokens) -> float | None:
        usd = price(session.home, endpoint, tokens)
        return None if usd is None else round(usd * 1000, 6)

    found = []
    for role in ROLES:
        endpoint = settings.endpoint(session.home, role)
        rates = per_million(endpoint, Tokens(input=1000)), per_million(endpoint, Tokens(output=1000))
        found.append(
            RoleModel(
                role,
                endpoint.model,
                endpoint.base_url,
                endpoint.key_source,
                *rates,
                endpoint.max_tokens,
                endpoint.provider,
            )
        )
    return found


def choose(
    session: Session,
    roles: list[str],
    model: str | None,
    base_url: str | None,
    max_tokens: int | None,
    provider: ProviderName | None = None,
) -> None:
    named = (model or "").strip()
    if not (named or base_url or max_tokens or provider):
        raise RookError("There is nothing to set.", next_step=Step.GIVE_MODEL_SETTING)
    if provider and not (named or PRESETS[provider].model):
        raise RookError(f"The provider {provider} has no usual model. Give the name of yours too.")
    if provider == "claude-code" and base_url:
        raise RookError("The `claude` command knows its own address. Leave the base URL out.")
    if provider and not base_url:
        usual_url(provider)  # It raises if there is none.
    chosen = _roles(roles)
    settings.choose(session.home, chosen, model, base_url, max_tokens, provider)
    changed = [used for used in role_models(session) if used.role in (chosen or ROLES)]
    if keyless := next((used.base_url for used in changed if used.key_source is None), None):
        session.say(f"There is no key for {keyless} yet.", "warning", Step.LOG_IN_AT.on(keyless))
    if unpriced := next((used.model for used in changed if used.input_price is None), None):
        session.say(f"The price of {unpriced} is unknown.", "warning", Step.SET_PRICE.on(unpriced))


def forget(session: Session, roles: list[str]) -> None:
    settings.forget(session.home, _roles(roles))


def _roles(names: list[str]) -> list[Role]:
    if unknown := next((name for name in names if name.lower() not in ROLES), None):
        raise RookError(f"Unknown role `{unknown}`. Choose from: {', '.join(ROLES)}.")
    return [role for role in ROLES if role in map(str.lower, names)]
