"""Comparing values past their spelling: money, numbers, booleans, and data that is held in a string."""

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Iterator
from decimal import Context, Decimal
from typing import Any, NamedTuple

from rook_tui.text.compare import plain, same_but_for_typography
from rook_tui.text.json_data import NOT_JSON, parse_json
from rook_tui.text.truth import Truth, all_of, any_of

_CURRENCIES = {
    "$": "usd",
    "dollar": "usd",
    "€": "eur",
    "euro": "eur",
    "£": "gbp",
    "pound": "gbp",
    "¥": "jpy",
    "₹": "inr",
}
_UNIT = r"(?:us|c|a)?[$€£¥₹₩₽₺₪]|[a-z]{3}|dollars?|euros?|pounds?"
_FIGURE = r"\d[\d.,' _]{0,40}\d|\d|\.\d{1,30}"
_AMOUNT = re.compile(rf"([+-]?) ?({_UNIT})? ?([+-]?)({_FIGURE})(e[+-]?\d{{1,3}})?\.? ?({_UNIT})?")
_CODES = frozenset(
    "usd eur gbp jpy inr cad aud nzd chf cny hkd sgd sek nok dkk pln czk brl mxn zar krw aed try".split()
)
_IN_PROSE = re.compile(r"(?<![\w.,])\d+(?:[.,'\u00a0\u202f]\d+)*(?!\w)")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "1": True, "0": False}
_FENCED = re.compile(r"```[\w-]*+(.*?)```", re.DOTALL)
_LONGEST_LITERAL = 100_000
# Enough for any real amount, and too few for the error in a sum such as 0.1 + 0.2.
_PRECISION = Context(prec=14)


class _Amount(NamedTuple):
    readings: tuple[Decimal, ...]
    """More than one where a mark may group thousands or begin the decimals, as in €1.200."""
    currency: str = ""


def decoded(value: Any) -> Any:
    """The object or list that a string holds, as JSON, fenced or not, or as Python prints it. Else the value itself."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    text = fenced[1].strip() if text[:3] == "```" and (fenced := _FENCED.fullmatch(text)) else text
    if text[:1] not in ("{", "["):
        return value
    data = parse_json(text)
    data = _literal(text) if data is NOT_JSON else data
    return data if isinstance(data, dict | list) else value


def _literal(text: str) -> Any:
    if len(text) > _LONGEST_LITERAL:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(text)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def documents_in(text: str) -> list[Any]:
    """The objects and lists in a text: all of it, its fenced blocks, or the one that its prose surrounds."""
    for candidates in ([text], _FENCED.findall(text), [text[text.find("{") : text.rfind("}") + 1]]):
        if found := [data for data in map(decoded, candidates) if not isinstance(data, str)]:
            return found
    return []


def leaves(value: Any) -> Iterator[Any]:
    value = decoded(value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif value is not None:
        yield value


def amount_of(value: Any) -> Decimal | None:
    """The number that a value stands for, if it can be read in only one way."""
    amount = _amount(value)
    return amount.readings[0] if amount and len(amount.readings) == 1 else None


def amounts_in(text: str) -> list[Decimal]:
    """Each number that stands by itself in prose, in each way that it can be read."""
    amounts = (_amount(found[0]) for found in _IN_PROSE.finditer(text))
    return [reading for amount in amounts if amount for reading in amount.readings]


def _amount(value: Any) -> _Amount | None:
    value = decoded(value)
    if isinstance(value, dict | list):
        found = [amount for amount in map(_amount, leaves(value)) if amount]
        return found[0] if len(found) == 1 else None
    if isinstance(value, int | float) and not isinstance(value, bool):
        exact = Decimal(value) if isinstance(value, int) else Decimal(str(value))
        return _Amount((_rounded(exact),)) if exact.is_finite() else None
    written = _AMOUNT.fullmatch(plain(value)) if isinstance(value, str) and len(value) < 80 else None
    if not written:
        return None
    sign, before, inner_sign, figure, exponent, after = written.groups("")
    units = [_CURRENCIES.get(unit.removesuffix("s"), unit) for unit in (before, after) if unit]
    if not all(unit in _CODES or unicodedata.category(unit[-1]) == "Sc" for unit in units):
        return None
    minus = "-" if "-" in (sign, inner_sign) else ""
    readings = _readings(figure, is_money=bool(units) and units[-1] != "usd")
    numbers = tuple(_rounded(Decimal(f"{minus}{reading}{exponent}")) for reading in readings)
    return _Amount(numbers, units[-1] if units else "") if numbers else None


def _readings(figure: str, *, is_money: bool) -> list[str]:
    if re.fullmatch(r"\d*\.\d+|\d+", figure):
        grouped = is_money and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", figure)
        return [figure, figure.replace(".", "")] if grouped else [figure]
    grouped = re.fullmatch(r"([1-9]\d{0,2}([.,' _])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?", figure)
    if grouped:
        return [f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"]
    return [figure.replace(",", ".")] if re.fullmatch(r"\d+,\d+", figure) else []


def _rounded(number: Decimal) -> Decimal:
    return number if number == number.to_integral_value() else _PRECISION.plus(number)


def _agreed(answers: set[bool]) -> Truth:
    return Truth.of(answers.pop()) if len(answers) == 1 else Truth.UNSURE


def beyond(bound: Any, actual: Any, *, above: bool) -> Truth:
    """Whether `actual` is above the bound, or below it. What is no number, or is in another currency, can't tell."""
    limit, amount = _amount(bound), _amount(actual)
    if limit is None or amount is None or len({limit.currency, amount.currency} - {""}) > 1:
        return Truth.UNSURE
    return _agreed({(one > other if above else one < other) for one in amount.readings for other in limit.readings})


def equal(expected: Any, actual: Any) -> Truth:
    """249, 249.0, "249.00" and "$249" are one value. Letter case counts."""
    if isinstance(expected, dict | list):
        return _equal_data(expected, decoded(actual))
    if isinstance(expected, bool) or isinstance(actual, bool):
        return Truth.of(_boolean(expected) is _boolean(actual))
    if isinstance(expected, str) and isinstance(actual, str) and same_but_for_typography(expected, actual):
        return Truth.YES
    if isinstance(actual := decoded(actual), dict | list):
        if isinstance(data := decoded(expected), dict | list):
            return _equal_data(data, actual)
        return any_of(equal(expected, leaf) for leaf in leaves(actual)).at_most_unsure
    if (wanted := _amount(expected)) is None or is_code(expected) or is_code(actual):
        return Truth.of(expected == actual)
    if (amount := _amount(actual)) is None:
        mentioned = isinstance(actual, str) and not set(wanted.readings).isdisjoint(amounts_in(actual))
        return Truth.UNSURE if mentioned else Truth.NO
    if len({wanted.currency, amount.currency} - {""}) > 1:
        return Truth.NO
    return _agreed({one == other for one in wanted.readings for other in amount.readings})


def _equal_data(expected: dict[str, Any] | list[Any], actual: Any) -> Truth:
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        return all_of(equal(value, actual[key]) for key, value in expected.items())
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return all_of(map(equal, expected, actual))
    return Truth.UNSURE if is_broken_data(actual) else Truth.NO


def is_broken_data(value: Any) -> bool:
    """Text that opens as an object or a list and is neither, as when it was cut."""
    return isinstance(value, str) and value.lstrip()[:1] in ("{", "[") and isinstance(decoded(value), str)


def _boolean(value: Any) -> Any:
    return _BOOLEANS.get(str(value).strip().lower())


def is_code(value: Any) -> bool:
    """Digits that name something, such as 007 or 12e3, and so differ from the number that they spell."""
    return isinstance(value, str) and re.fullmatch(r"0\d+|\d+[eE]\d+", value.strip()) is not None
