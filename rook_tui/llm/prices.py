"""What tokens cost. A price that is not known is None, never zero."""

from contextlib import suppress
from typing import NamedTuple

from pydantic import Field, ValidationError

from rook_tui.domain.base import Model
from rook_tui.errors import RookError, Step
from rook_tui.llm.presets import PRESETS
from rook_tui.llm.settings import Endpoint
from rook_tui.store.home import Home
from rook_tui.text.strings import plural

_ALIASES = {family: f"claude-{family}-5-5" for family in ("haiku", "sonnet", "opus")}


class Tokens(NamedTuple):
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_write + self.cache_read


class _Rates(Model):
    """USD per million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)


class Cost(NamedTuple):
    """An estimate."""

    usd: float | None
    model: str
    calls: int

    def __str__(self) -> str:
        amount = "price unknown" if self.usd is None else f"about {dollars(self.usd)}" if self.usd else "free"
        return f"{amount} ({self.model}, {plural(self.calls, 'call')})"


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd == 0 or usd >= 0.01 else f"${max(usd, 0.0001):.4f}"


def price(home: Home, endpoint: Endpoint, tokens: Tokens) -> float | None:
    """By the user's own rates for this model, else by the list that genai-prices ships."""
    model, price_list = endpoint.model, PRESETS[endpoint.provider].price_list
    if stored := home.read("prices").get(model):
        rates = _rates(model, stored)
        # Reads from the cache count in full and writes a quarter more, so that these rates never undercount.
        return ((tokens.prompt + tokens.cache_write / 4) * rates.input + tokens.output * rates.output) / 1e6
    if price_list is None:
        return None if model.endswith("cloud") else 0.0
    if endpoint.provider == "claude-code":
        model = _ALIASES.get(model, model)
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.prompt,
        cache_write_tokens=tokens.cache_write,
        cache_read_tokens=tokens.cache_read,
        output_tokens=tokens.output,
    )
    if endpoint.provider == "openai":  # Such an address may be that of a vendor with a price list of its own.
        with suppress(LookupError):
            return float(calc_price(usage, model, provider_api_url=endpoint.base_url).total_price)
    try:
        return float(calc_price(usage, model, provider_id=price_list).total_price)
    except LookupError:
        return None


def set_price(home: Home, model: str, per_input: float, per_output: float) -> None:
    rates = _rates(model, {"input": per_input, "output": per_output})
    with home.edit("prices") as prices:
        prices[model] = rates.data()


def _rates(model: str, given: object) -> _Rates:
    try:
        return _Rates.model_validate(given)
    except ValidationError as error:
        raise RookError(
            f"The price of {model} is not a pair of amounts.", next_step=Step.SET_PRICE.on(model)
        ) from error
