"""JSONPath, as RFC 9535 defines it."""

import re
from functools import lru_cache
from typing import Any

from rook_tui.errors import RookError

_NAMES_ONLY = re.compile(r"\$(?:\.[A-Za-z_]\w*)*")


@lru_cache(maxsize=512)
def _compiled(path: str) -> Any:
    import jsonpath_rfc9535

    try:
        return jsonpath_rfc9535.compile(path)
    except jsonpath_rfc9535.JSONPathError as error:
        raise RookError(f"`{path}` is not a JSONPath ({error}). Write it like `$.items[0].name`.") from error


def check_path(path: str) -> None:
    if not _NAMES_ONLY.fullmatch(path):
        _compiled(path)


def find(path: str, data: Any) -> list[Any]:
    """Every value that the path selects."""
    if not _NAMES_ONLY.fullmatch(path):
        return list(_compiled(path).find(data).values())
    # Most paths only name members, and those need neither the library's import nor its parser.
    for name in path.split(".")[1:]:
        if not isinstance(data, dict) or name not in data:
            return []
        data = data[name]
    return [data]
