"""Comparing what a scenario expects with what a record holds."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.text.strings import as_text

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?")


def search(pattern: str, text: str) -> tuple[int, int] | None:
    """The span of the first match. A pattern that is broken or too slow is a RookError."""
    import regex

    try:
        found = regex.search(pattern, text, timeout=limits.REGEX_SECONDS, concurrent=True)
    except regex.error as error:
        raise RookError(f"`{pattern}` is not a regular expression ({error}).") from error
    except TimeoutError as error:
        raise RookError(f"`{pattern}` ran past the limit of {limits.REGEX_SECONDS:g} s for a regex.") from error
    return found.span() if found else None


def locate(value: str, text: str) -> tuple[int, int] | None:
    """The span of a literal value, in any letter case."""
    if value.isascii() and text.isascii():
        start = text.lower().find(value.lower())
        return (start, start + len(value)) if start >= 0 else None
    found = re.search(re.escape(value), text, re.IGNORECASE)
    return found.span() if found else None


def number(value: object) -> Decimal | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        exact = Decimal(str(value))
        return exact if exact.is_finite() else None
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        return Decimal(value.strip().replace(",", ""))
    return None


def decoded(value: Any) -> Any:
    """The JSON object or list that a string holds, else the value itself."""
    if isinstance(value, str):
        text = re.sub(r"\A```\w*\s*|\s*```\Z", "", value.strip()) if value.lstrip()[:3] == "```" else value.strip()
        if text[:1] in ("{", "["):
            try:
                return json.loads(text)
            except (ValueError, RecursionError):
                return value
    return value


def equal(expected: Any, actual: Any) -> bool:
    """Equality that looks past how a number or a boolean is spelled: 249, 249.0 and "249.00" are one value."""
    if isinstance(expected, dict):
        actual = decoded(actual)
        return (
            isinstance(actual, dict)
            and expected.keys() == actual.keys()
            and all(equal(value, actual[key]) for key, value in expected.items())
        )
    if isinstance(expected, list):
        actual = decoded(actual)
        return isinstance(actual, list) and len(expected) == len(actual) and all(map(equal, expected, actual))
    if isinstance(expected, str) and isinstance(actual, str):
        return expected == actual
    if (amount := number(expected)) is not None:
        return amount == number(actual)
    if isinstance(expected, bool) or isinstance(actual, bool):
        return as_text(expected).lower() == as_text(actual).lower()
    return bool(expected == actual)


def _beyond(sign: int) -> Callable[[Any, Any], bool]:
    def compare(bound: Any, actual: Any) -> bool:
        limit, amount = number(bound), number(actual)
        return limit is not None and amount is not None and amount.compare(limit) == sign

    return compare


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "matches": lambda pattern, actual: search(str(pattern), as_text(actual)) is not None,
    "contains": lambda text, actual: locate(as_text(text), as_text(actual)) is not None,
    "above": _beyond(1),
    "below": _beyond(-1),
    "not": lambda value, actual: not fits(value, actual),
    "not_in": lambda values, actual: not any(fits(value, actual) for value in _several(values)),
}


def _several(values: Any) -> list[Any]:
    return values if isinstance(values, list) else [values]


def fits(expected: Any, actual: Any) -> bool:
    """Whether `expected`, a subset of a call's arguments, describes `actual`. The key `*` is any argument."""
    if not isinstance(expected, dict):
        if isinstance(expected, str) and isinstance(actual, str):
            return expected.strip().casefold() == actual.strip().casefold()
        return equal(expected, actual)
    actual = decoded(actual)
    named = actual if isinstance(actual, dict) else {}
    if expected and expected.keys() <= _OPERATORS.keys() and not expected.keys() <= named.keys():
        return all(_OPERATORS[name](operand, actual) for name, operand in expected.items())
    return all(
        any(fits(value, item) for item in (named.values() if named else _several(actual)))
        if key == "*"
        else key in named and fits(value, named[key])
        for key, value in expected.items()
    )


def describe(expected: Any) -> str:
    """Expected arguments in words."""
    if not isinstance(expected, dict):
        return as_text(expected)
    return ", ".join(
        f"{key.replace('_', ' ')} {describe(value)}"
        if key in _OPERATORS
        else f"{'any argument' if key == '*' else key}{' ' if isinstance(value, dict) else '='}{describe(value)}"
        for key, value in expected.items()
    )
