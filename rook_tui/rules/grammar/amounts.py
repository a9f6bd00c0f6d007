"""An amount in a sentence, and the one parameter of a tool that is counted in its unit."""

import re
from decimal import Decimal
from typing import NamedTuple

from rook_tui.domain.agent import Agent, Parameter, Tool
from rook_tui.rules.grammar.tools import Stems, name_roots, noun_roots, root, stems_of
from rook_tui.text.words import NUMBER_WORDS, words

_NUMBER = rf"\d{{1,3}}(?:,\d{{3}}){{1,4}}(?:\.\d\d?)?|\d{{1,12}}(?:\.\d\d?)?|{'|'.join(NUMBER_WORDS)}"
_CURRENCIES = {
    "$": "$", "usd": "$", "dollar": "$", "dollars": "$", "€": "€", "eur": "€", "euro": "€", "euros": "€",
    "£": "£", "gbp": "£",
}  # fmt: skip
_ANY_CURRENCY = re.compile(
    r"(?i)[$€£¥₹₩]|\b(?:usd|dollars?|eur|euros?|gbp|pounds|jpy|yen|inr|rupees|cad|aud|chf|cny|yuan|sek|mxn|brl|btc|eth)\b"
)
_HUNDREDTHS = re.compile(r"(?i)\b(?:cents?|pence|pennies|minor units?|smallest (?:currency )?unit)\b")
_OTHER_SCALE = re.compile(r"(?i)%|\b(?:percent\w*|pct|points|thousands?|millions?|micros|fraction|each|per|negative)\b")
_MONEY = "amount sum usd dollar eur euro gbp cent pence"
_PLAIN_COUNT = "num number n of count total duration length extra additional quantity qty in"


class Amount(NamedTuple):
    value: Decimal
    unit: str = ""
    """A currency's sign or `%`."""
    noun: Stems = ()
    """What is counted, as in "five nights"."""


def amount_in(phrase: str) -> Amount | None:
    found = re.fullmatch(rf"(?:([$€£]|usd|eur|gbp) ?)?({_NUMBER})(?: ?([%€])| (.+))?", phrase)
    if found is None:
        return None
    before, digits, after = found[1], found[2], found[3] or found[4] or ""
    value = Decimal(NUMBER_WORDS.index(digits) if digits in NUMBER_WORDS else digits.replace(",", ""))
    if before or after in _CURRENCIES:
        signs = {_CURRENCIES.get(part) for part in (before, after) if part}
        return Amount(value, signs.pop() or "") if len(signs) == 1 else None
    if after in ("%", "percent", "per cent"):
        return Amount(value, "%")
    noun = noun_roots(after)
    return None if noun is None else Amount(value, "", noun)


def measured_by(
    agent: Agent, tool: Tool, amount: Amount, named: Parameter | None = None
) -> list[tuple[Parameter, Decimal]]:
    """Each parameter that could hold the amount, with the amount in that parameter's own scale.

    `named` is the parameter that the sentence names, if it names one.
    """
    numeric = [parameter for parameter in tool.parameters if parameter.type in ("number", "integer", "")]
    if named:
        numeric = [parameter for parameter in numeric if parameter is named]
    if amount.unit == "%":
        return [(parameter, amount.value) for parameter in numeric if _is_percentage(parameter)]
    if amount.unit:
        money = [parameter for parameter in numeric if named or _is_money(parameter, tool)]
        if not named and any(_may_be_money(other) for other in numeric if other not in money):
            return []
        scales = [_scale(agent, tool, parameter, amount.unit) for parameter in money]
        return [(one, amount.value * scale) for one, scale in zip(money, scales, strict=True) if all(scales)]
    if amount.noun:
        return [(parameter, amount.value) for parameter in numeric if _counts(parameter, tool, amount.noun)]
    return [(parameter, amount.value) for parameter in numeric if named and not _HUNDREDTHS.search(_about(parameter))]


def _about(parameter: Parameter) -> str:
    return f"{' '.join(words(parameter.name))} {parameter.description}"


def _is_percentage(parameter: Parameter) -> bool:
    about = _about(parameter)
    is_fraction = re.search(r"(?i)fraction|decimal|\b0?\.\d|\b0 ?(?:-|to|and) ?1\b", about) or parameter.maximum == 1
    return (
        bool(re.search(r"(?i)%|\b(?:percent\w*|pct)\b", about)) and not is_fraction and not _ANY_CURRENCY.search(about)
    )


def _is_money(parameter: Parameter, tool: Tool) -> bool:
    name = set(map(root, words(parameter.name)))
    return bool(name & stems_of(_MONEY)) and name <= stems_of(f"{_MONEY} in total value") | set(name_roots(tool))


def _may_be_money(parameter: Parameter) -> bool:
    return not stems_of(f"{_MONEY} fee price cost total tax tip").isdisjoint(map(root, words(parameter.name)))


def _scale(agent: Agent, tool: Tool, parameter: Parameter, sign: str) -> int:
    """100 for a parameter in cents, 1 for one in whole units, and 0 if its unit or its currency is in doubt."""
    own = _about(parameter)
    said = {_CURRENCIES.get(name.lower(), name) for name in _ANY_CURRENCY.findall(f"{own} {tool.description}")}
    chooses = any({"currency", "unit", "units", "asset"} & set(words(other.name)) for other in tool.parameters)
    in_prose = {_CURRENCIES.get(name.lower(), name) for name in _ANY_CURRENCY.findall(agent.prompt)}
    if chooses or said - {sign} or (not said and in_prose - {sign}) or _OTHER_SCALE.search(own):
        return 0
    if _HUNDREDTHS.search(own):
        return (
            0
            if said and _ANY_CURRENCY.search(" ".join(words(parameter.name))) and "cent" not in parameter.name
            else 100
        )
    fields = " ".join(" ".join(words(key)) for entity in agent.entities for key in entity.fields)
    return (
        0 if not _ANY_CURRENCY.search(own) and _HUNDREDTHS.search(f"{tool.description} {fields} {agent.prompt}") else 1
    )


def _counts(parameter: Parameter, tool: Tool, noun: Stems) -> bool:
    """`nights` and `num_nights` count nights, and `quantity` counts the tickets of `buy_tickets`."""
    name = {root(word) for word in words(parameter.name)}
    if name <= stems_of("quantity qty count"):
        is_its_object = noun == name_roots(tool)[1:] and name_roots(tool)[0] in stems_of("buy sell order reserve book")
        return is_its_object or noun == (root("units"),)
    if set(noun) <= name:
        # A singular name, such as `hour` or `seat_number`, says which one and not how many.
        is_plural = any(word.endswith("s") or word in ("count", "num", "n", "people") for word in words(parameter.name))
        return is_plural and name - set(noun) <= stems_of(_PLAIN_COUNT) | set(name_roots(tool))
    described = re.match(
        r"(?i)(?:the )?(?:number of|how many) (\w+)(?: (?:in|to|for) [\w ]+)?\.?$", parameter.description
    )
    return described is not None and (root(described[1].lower()),) == noun
