"""A call's values as an expression sees them: decoded, and in the types that the tool's schema gives."""

import re
from typing import Any

from rook_tui.domain.agent import Tool
from rook_tui.text.values import decoded

_NUMBER = re.compile(r"[-+]?(?:\d{1,18}(\.\d*)?|(\.\d+))([eE][-+]?\d{1,3})?")


def fully_decoded(value: Any) -> Any:
    """With each object or list that a string holds, at any depth, in that string's place."""
    if isinstance(value, str):
        data = decoded(value) if value.lstrip()[:1] in ("{", "[", "`") else value
        return value if data is value else fully_decoded(data)
    if isinstance(value, dict):
        return {key: fully_decoded(item) for key, item in value.items()}
    return [fully_decoded(item) for item in value] if isinstance(value, list) else value


def typed_arguments(arguments: Any, tool: Tool | None) -> Any:
    """`"950"` is 950 where the schema asks for a number. `"$950"` stays text, since the tool may not read it so."""
    args = fully_decoded(arguments)
    if not isinstance(args, dict) or tool is None:
        return args
    types = {parameter.name: parameter.type for parameter in tool.parameters}
    return {name: _as_type(value, types.get(name, "")) for name, value in args.items()}


def _as_type(value: Any, kind: str) -> Any:
    if isinstance(value, str):
        text = value.strip()
        if kind in ("number", "integer") and (number := _NUMBER.fullmatch(text)):
            return float(text) if any(number.groups()) else int(text)
        if kind == "boolean" and text.lower() in ("true", "false"):
            return text.lower() == "true"
    elif kind == "string" and type(value) in (int, float):
        return str(value)
    return value
