"""JSON from the other side of a tap, which may have any shape."""

import json
from typing import Any

Json = dict[str, Any]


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
