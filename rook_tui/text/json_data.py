"""JSON from outside, which may be broken or have any shape. The guard uses this, so it imports nothing heavy."""

import json
from typing import Any

from rook_tui import limits

Json = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)
NOT_JSON = object()


def load_json(text: str | bytes, *, comments: bool = False) -> Any:
    """The data, or a ValueError that says what is wrong. `comments` allows them, and the rest of JSON5."""
    text = _decoded(text)
    try:
        try:
            return _DECODER.decode(text)
        except ValueError:
            if not comments:
                raise
        # This reader is much slower, so plain JSON never pays for it.
        import json5

        return json5.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _decoded(text: str | bytes) -> str:
    return text if isinstance(text, str) else text.decode(json.detect_encoding(text), "surrogatepass")


def parse_json(text: str | bytes, *, any_depth: bool = False) -> Any:
    """The data, or NOT_JSON.

    So is data nested past the limit, which could not be saved. A tap has to pass that on, and asks for `any_depth`.
    """
    try:
        data = load_json(text := _decoded(text))
    except ValueError:
        return NOT_JSON
    return NOT_JSON if not any_depth and may_be_too_deep(text) and is_too_deep(data) else data


def may_be_too_deep(text: str) -> bool:
    """Counting brackets is far quicker than walking the data."""
    return text.count("{") + text.count("[") > limits.NESTING


def is_too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(limits.NESTING):
        holders = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not (level := [inner for holder in holders for inner in holder]):
            return False
    return True


def json_or_text(text: str) -> Any:
    data = parse_json(text)
    return text if data is NOT_JSON else data


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
