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


class _Turn(Fields):
    """Reading a turn's calls counts as reading the record's."""

    def __init__(self, fields: dict[str, Any], fields_read: set[str]) -> None:
        super().__init__(fields)
        self._fields_read = fields_read

    def __getitem__(self, name: str) -> Any:
        if name in ("calls", "observed", "events"):
            self._fields_read.add("calls")
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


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
        self._fields["turns"] = [_Turn(turn, self.fields_read) for turn in self._fields.turns]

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
    except _pytest_outcome("skip") as stop:
        found = {"holds": None, "why": str(stop)}
    except (AssertionError, _pytest_outcome("fail")) as error:
        line = traceback.extract_tb(error.__traceback__)[-1].line if isinstance(error, AssertionError) else None
        found = {"holds": False, "why": str(error), "line": line, "place": place_in_project(error)}
    except (Exception, SystemExit) as error:
        found = _raised(error)
    return {**found, "fields_read": sorted(record.fields_read), "tools_read": sorted(map(str, record.tools_read))}


def _pytest_outcome(name: str) -> type[BaseException]:
    """What pytest's function of this name raises. Without pytest, a kind that has been caught already."""
    return getattr(getattr(sys.modules.get("pytest"), name, None), "Exception", _CannotTell)


def _read(function: Callable[..., Any], value: Any) -> dict[str, Any]:
    why = ""
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], str):
        value, why = value
    if type(value).__name__ in ("bool", "bool_"):  # NumPy has a bool of its own.
        return {"holds": bool(value), "why": why}
    code = getattr(inspect.unwrap(function), "__code__", None)
    steps = list(dis.get_instructions(code)) if code else []
    if value is not None or why or _returns_values(steps):
        returned = f"{value!r:.80}, which is neither True nor False"
    elif any(map(_can_fail, steps)):
        return {"holds": True, "why": ""}
    else:
        returned = "nothing, and has no `assert`"  # So it could never fail.
    return {"holds": None, "why": f"returned {returned}", "broken": True}


def _can_fail(step: dis.Instruction) -> bool:
    """An `assert`, or a helper that stands for one, such as `pytest.fail` or `assertEqual`."""
    name = step.argval if step.opname in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD", "LOAD_DEREF") else ""
    is_a_helper = name == "fail" or name.startswith("assert")
    return is_a_helper or step.opname == "LOAD_ASSERTION_ERROR" or "AssertionError" in step.argrepr


def _returns_values(steps: list[dis.Instruction]) -> bool:
    """If so, its None may well mean no, as that of `return re.search(…)` does."""
    for at, step in enumerate(steps):
        if step.opname == "RETURN_CONST" and step.argval is not None:
            return True
        if step.opname == "RETURN_VALUE":
            loaded = steps[at - 1]
            if step.is_jump_target or not (loaded.opname.startswith("LOAD_") and loaded.argrepr == "None"):
                return True
    return False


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
