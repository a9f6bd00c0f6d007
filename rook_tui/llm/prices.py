"""What tokens cost. A price that is not known is None, never zero."""

from typing import NamedTuple

from rook_tui.domain.errors import RookError
from rook_tui.domain.text import plural
from rook_tui.store.home import Home


class Tokens(NamedTuple):
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_write + self.cache_read


class Cost(NamedTuple):
    """An estimate."""

    usd: float | None
    model: str
    calls: int

    def __str__(self) -> str:
        amount = "price unknown" if self.usd is None else f"about {dollars(self.usd)}"
        return f"{amount} ({self.model}, {plural(self.calls, 'call')})"


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd == 0 or usd >= 0.1 or usd == round(usd, 2) else f"${max(usd, 0.0001):.4f}"


def price(home: Home, model: str, tokens: Tokens) -> float | None:
    """By the user's own rates for this model, else by the list that genai-prices ships."""
    if rates := home.read("prices").get(model):
        try:
            # Cached input is counted at the full rate, so that a rate set by hand never undercounts.
            billed = tokens.prompt + tokens.cache_write / 4
            return (billed * float(rates["input"]) + tokens.output * float(rates["output"])) / 1e6
        except (KeyError, TypeError, ValueError) as error:
            raise RookError(f"The stored price of {model} is damaged. Run `rook model price` again.") from error
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.prompt,
        cache_write_tokens=tokens.cache_write,
        cache_read_tokens=tokens.cache_read,
        output_tokens=tokens.output,
    )
    try:
        return float(calc_price(usage, model, provider_id="anthropic").total_price)
    except LookupError:
        return None


def set_price(home: Home, model: str, per_input: float, per_output: float) -> None:
    """In USD per million tokens."""
    with home.edit("prices") as prices:
        prices[model] = {"input": per_input, "output": per_output}
