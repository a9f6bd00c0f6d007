"""Calls a check that the user wrote as a Python function, and says what it answered."""

from __future__ import annotations

import asyncio
import dis
import inspect
import json
import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from .adapter import SetupError
from .loading import Reference
from .server import error_summary, place_in_project, take_channel


class _CannotTell(BaseException):
    """It is no Exception, so that the function's own `except Exception` lets it through."""


class Fields(dict[str, Any]):
    """An object of the record, whose keys can be read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no `{name}` among {', '.join(self) or 'no keys'}")
        return self[name]


def _with_attributes(value: Any) -> Any:
    if isinstance(value, dict):
        return Fields({key: _with_attributes(item) for key, item in value.items()})
    return [_with_attributes(item) for item in value] if isinstance(value, list) else value


class CheckedRecord:
    """What the function is given. It notes what was read, since an answer is only as good as the evidence for it."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = _with_attributes(fields)
        self.fields_read: set[str] = set()
        self.tools_read: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._fields, name)
        self.fields_read.add(name)
        return value

    __getitem__ = __getattr__

    def calls_to(self, tool: str) -> list[Any]:
        """The calls to one tool, in order. The tool may be named with or without its server."""
        self.tools_read.add(tool)
        return [call for call in self._fields.calls if tool in call.names]

    def cannot_tell(self, why: str) -> NoReturn:
        """End the check as Unable to Verify."""
        raise _CannotTell(why)


def answer(function: Callable[..., Any], fields: dict[str, Any]) -> dict[str, Any]:
    """`holds` is True, False or None. `broken` means that the function needs fixing."""
    record = CheckedRecord(fields)
    try:
        value = function(record)
        found = _read(function, asyncio.run(value) if inspect.iscoroutine(value) else value)
    except _CannotTell as stop:
        found = {"holds": None, "why": str(stop)}
    except AssertionError as error:
        line = traceback.extract_tb(error.__traceback__)[-1].line
        found = {"holds": False, "why": str(error), "line": line, "place": place_in_project(error)}
    except (Exception, SystemExit) as error:
        found = _raised(error)
    return {**found, "fields_read": sorted(record.fields_read), "tools_read": sorted(map(str, record.tools_read))}


def _read(function: Callable[..., Any], value: Any) -> dict[str, Any]:
    why = ""
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], str):
        value, why = value
    if type(value).__name__ in ("bool", "bool_"):  # NumPy has a bool of its own.
        return {"holds": bool(value), "why": why}
    if value is None and not why and _asserts(function):
        return {"holds": True, "why": ""}
    returned = "nothing, and has no `assert`" if value is None else f"{value!r:.80}, which is neither True nor False"
    return {"holds": None, "why": f"returned {returned}", "broken": True}


def _asserts(function: Callable[..., Any]) -> bool:
    """A function that returns nothing and raises nothing could never fail."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code is not None and any(step.opname == "RAISE_VARARGS" for step in dis.get_instructions(code))


def _raised(error: BaseException) -> dict[str, Any]:
    return {"holds": None, "why": f"raised {error_summary(error)}", "place": place_in_project(error), "broken": True}


def main() -> None:
    requests, channel = take_channel()
    request = json.loads(requests.read())
    sys.path[:0] = request["paths"]
    sys.argv = [request["object"]["module"]]
    try:
        found = answer(Reference("function", request["object"]).evaluate(), request["record"])
    except SetupError as error:
        found = {"holds": None, "why": f"cannot be loaded: {error}", "broken": True}
    except BaseException as error:
        found = _raised(error)
    channel.write(json.dumps(found).encode() + b"\n")
    channel.flush()
