"""JSON from outside, which may be broken or have any shape."""

import json
from typing import Any

from rook_tui import limits

Json = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)
NOT_JSON = object()


def parse_json(text: str) -> Any:
    """The data, or NOT_JSON. So is data nested past the limit, which could not be saved."""
    try:
        data = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return NOT_JSON
    if text.count("{") + text.count("[") > limits.NESTING:
        level = [data]
        for _ in range(limits.NESTING):
            holders = [item for item in level if isinstance(item, dict | list)]
            level = [inner for item in holders for inner in (item.values() if isinstance(item, dict) else item)]
        if level:
            return NOT_JSON
    return data


def json_or_text(text: str) -> Any:
    data = parse_json(text)
    return text if data is NOT_JSON else data


def parsed(data: bytes | str) -> Any:
    """The JSON in it, or None."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
