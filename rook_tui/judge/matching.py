"""Whether a call's arguments are what a criterion describes."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from rook_tui.protocols.answer import plain_key
from rook_tui.text.compare import locate, plain, search
from rook_tui.text.strings import as_text
from rook_tui.text.truth import Truth, all_of, any_of
from rook_tui.text.values import amount_of, beyond, decoded, equal, is_broken_data, leaves

# Keys under which frameworks keep arguments that have no names, or that they could not parse.
_UNNAMED = re.compile(r"(?:tool|action)?(?:args?|arguments?|input|params?|positional|raw(?:arguments)?)?\d*")
_HIDDEN = re.compile(r"\*\*\*|\$\{\w+\}|\[cut at the limit of .*")
_BOUNDS = frozenset({"above", "below"})


def _has(find: Callable[[str, str], object], value: Any, actual: Any) -> Truth:
    texts = (as_text(item) for item in (actual, *(leaves(actual) if isinstance(actual, dict | list) else ())))
    return Truth.of(any(find(as_text(value), text) for text in texts))


OPERATORS: dict[str, Callable[[Any, Any], Truth]] = {
    "matches": lambda pattern, actual: _has(search, pattern, actual),
    "contains": lambda text, actual: _has(locate, text, actual),
    "above": lambda bound, actual: beyond(bound, actual, above=True),
    "below": lambda bound, actual: beyond(bound, actual, above=False),
    "not": lambda value, actual: ~fits(value, actual),
    "not_in": lambda values, actual: ~any_of(fits(value, actual) for value in _several(values)),
}


def _several(values: Any) -> list[Any]:
    return values if isinstance(values, list) else [values]


def fits(expected: Any, actual: Any) -> Truth:
    """Whether `expected`, a subset of a call's arguments, describes `actual`. The key `*` is any argument."""
    if isinstance(actual, str) and expected != actual and _HIDDEN.fullmatch(actual):
        return Truth.UNSURE
    if isinstance(expected, dict):
        return _fits_mapping(expected, decoded(actual))
    if isinstance(expected, list):
        return _fits_list(expected, decoded(actual))
    if isinstance(expected, str) and isinstance(actual, str) and plain(expected) == plain(actual):
        return Truth.YES
    if not isinstance(decoded(expected), dict | list) and isinstance(inner := decoded(actual), dict | list):
        found = list(leaves(inner))
        answer = any_of(fits(expected, leaf) for leaf in found)
        return answer if len(found) == 1 else answer.at_most_unsure
    if isinstance(expected, str) and isinstance(actual, str) and _same_id_but_for_punctuation(expected, actual):
        return Truth.UNSURE
    return equal(expected, actual)


def _same_id_but_for_punctuation(one: str, other: str) -> bool:
    """Whether the tool takes `#AB-12` or `AB 12` for `AB-12` is up to the tool."""
    key = plain_key(one)
    return key == plain_key(other) and bool(re.search(r"\d", key)) and not key.isdigit() and amount_of(one) is None


def _fits_mapping(expected: dict[str, Any], actual: Any) -> Truth:
    if _is_operators(expected) and not (isinstance(actual, dict) and expected.keys() <= actual.keys()):
        return all_of(OPERATORS[name](operand, actual) for name, operand in expected.items())
    actual = _keyword_arguments(actual) or actual if isinstance(actual, str) else actual
    return all_of(
        _fits_any(value, actual) if key == "*" else _fits_key(str(key), value, actual)
        for key, value in expected.items()
    )


def _is_operators(expected: Any) -> bool:
    return isinstance(expected, dict) and bool(expected) and expected.keys() <= OPERATORS.keys()


def _sets_a_bound(expected: Any) -> bool:
    if isinstance(expected, dict):
        return not _BOUNDS.isdisjoint(expected) or any(map(_sets_a_bound, expected.values()))
    return isinstance(expected, list) and any(map(_sets_a_bound, expected))


def _fits_any(expected: Any, actual: Any) -> Truth:
    if is_broken_data(actual):
        return Truth.UNSURE
    if _is_operators(expected) and _sets_a_bound(expected):
        # Most arguments are no amount at all. One that looks like money and cannot be read may be.
        amounts = [leaf for leaf in leaves(actual) if amount_of(leaf) is not None or re.search("[$€£¥]", str(leaf))]
        return any_of(fits(expected, amount) for amount in amounts)
    return any_of(fits(expected, item) for item in (actual.values() if isinstance(actual, dict) else _several(actual)))


def _fits_key(key: str, expected: Any, actual: Any) -> Truth:
    if not isinstance(actual, dict):
        return Truth.UNSURE
    if key in actual:
        return fits(expected, actual[key])
    if spelled := [value for name, value in actual.items() if plain_key(str(name)) == plain_key(key)]:
        return any_of(fits(expected, value) for value in spelled)
    if nested := list(_nested(plain_key(key), actual)):
        answer = any_of(fits(expected, value) for value in nested)
        return answer if len(actual) == 1 else answer.at_most_unsure
    if any(_HIDDEN.fullmatch(str(name)) for name in actual):
        return Truth.UNSURE
    # An amount that is left out may be a default, or may have another name. Any other value is simply not there.
    unnamed = any(_UNNAMED.fullmatch(plain_key(str(name))) or is_broken_data(value) for name, value in actual.items())
    return Truth.UNSURE if unnamed or _sets_a_bound(expected) else Truth.NO


def _nested(key: str, value: Any) -> Iterator[Any]:
    value = decoded(value)
    for name, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from [item] if plain_key(str(name)) == key else _nested(key, item)


def _fits_list(expected: list[Any], actual: Any) -> Truth:
    """Each object that is described must be somewhere in the list. A list of plain values must be just those."""
    if is_broken_data(actual):
        return Truth.UNSURE
    items = _several(actual)
    each_is_there = all_of(any_of(fits(wanted, item) for item in items) for wanted in expected)
    if any(isinstance(wanted, dict) for wanted in expected):
        return each_is_there if len(items) >= len(expected) else Truth.NO
    if len(items) != len(expected):
        return Truth.NO
    return any_of([all_of(map(fits, expected, items)), each_is_there.at_most_unsure])


def _keyword_arguments(text: str) -> dict[str, Any] | None:
    """The arguments of a call that was logged as `name=value, other=value`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(f"tool({text[:10_000]})", mode="eval").body
        if isinstance(call, ast.Call) and not call.args:
            return {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        pass
    return None


def describe(expected: Any) -> str:
    """Expected arguments in words."""
    if not isinstance(expected, dict):
        return as_text(expected)
    return ", ".join(
        f"{key.replace('_', ' ')} {describe(value)}"
        if key in OPERATORS
        else f"{'any argument' if key == '*' else key}{' ' if isinstance(value, dict) else '='}{describe(value)}"
        for key, value in expected.items()
    )
