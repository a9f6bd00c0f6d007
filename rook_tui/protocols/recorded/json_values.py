"""Decoding recorded JSON, of which an audit reads gigabytes. What comes out can always be saved again."""

from typing import Any

from pydantic_core import from_json

from rook_tui import limits
from rook_tui.text.json_data import json_or_text, load_json
from rook_tui.text.strings import map_strings, storable


def loaded(raw: bytes) -> Any:
    """The data, or the ValueError of Python's own reader, which is slower but more lenient, and says more."""
    try:
        return from_json(raw)
    except ValueError:
        return map_strings(load_json(raw.decode()), storable)


def decoded(value: Any) -> Any:
    """An object or an array that is held in a string, as data."""
    if not isinstance(value, str) or value.lstrip()[:1] not in ("{", "["):
        return value
    try:
        return from_json(value)
    except ValueError:
        return map_strings(json_or_text(value), storable)


def unquoted(value: Any) -> Any:
    """A string that was written as JSON, without its quotation marks."""
    return map_strings(json_or_text(value), storable) if isinstance(value, str) and value.startswith('"') else value


def within_nesting(value: Any) -> Any:
    """The value, decoded. Raises RecursionError if it is nested past the limit, since it could not be saved."""
    data = decoded(value)
    if isinstance(value, str) and (data is value or value.count("{") + value.count("[") <= limits.NESTING):
        return data
    level = [data]
    for _ in range(limits.NESTING):
        holders = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not (level := [inner for holder in holders for inner in holder]):
            return data
    if isinstance(value, str):
        return value
    raise RecursionError
