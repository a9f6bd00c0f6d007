"""JSON that a response or a recording holds, of which an audit reads gigabytes. What comes out can be saved again."""

from typing import Any

from pydantic_core import from_json

from rook_tui.text.json_data import Json, is_too_deep, json_or_text, load_json, may_be_too_deep, objects
from rook_tui.text.strings import map_strings, storable


def loaded(raw: bytes) -> Any:
    """The data, or the ValueError of Python's own reader, which is slower but more lenient, and says more."""
    try:
        return from_json(raw)
    except ValueError:
        return map_strings(load_json(raw.decode()), storable)


def as_data(value: Any) -> Any:
    """An object or an array that is held in a string, as data. One that is nested past the limit stays text."""
    if not isinstance(value, str) or value.lstrip()[:1] not in ("{", "["):
        return value
    try:
        data = from_json(value)
    except ValueError:
        return map_strings(json_or_text(value), storable)
    return value if may_be_too_deep(value) and is_too_deep(data) else data


def within_nesting(value: Any) -> Any:
    """The value as data. Raises RecursionError if it is nested past the limit, since it could not be saved."""
    if isinstance(value, dict | list) and is_too_deep(value):
        raise RecursionError
    return as_data(value)


def unquoted(value: Any) -> Any:
    """A string that was written as JSON, without its quotation marks."""
    return map_strings(json_or_text(value), storable) if isinstance(value, str) and value.startswith('"') else value


def first(holder: Json, *keys: str) -> Any:
    """The value of the first of these keys that has one."""
    for key in keys:
        if (value := holder.get(key)) is not None:
            return value
    return None


def listed_objects(value: Any) -> list[Json]:
    """For a place that holds either one object or a list of them."""
    return [value] if isinstance(value, dict) else objects(value)
