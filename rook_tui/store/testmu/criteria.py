"""TestMu's criteria as Rook's checks. One that has no counterpart is kept as a check that never passes."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from rook_tui.domain.base import keyword
from rook_tui.domain.criterion import CHECKS, Criterion
from rook_tui.domain.criterion_format import read_criterion
from rook_tui.store.documents import explain
from rook_tui.store.scenario_keys import ignored_in_criterion
from rook_tui.store.testmu.fitting import TEXT_KEYS, first_text, given
from rook_tui.text.json_data import json_or_text
from rook_tui.text.strings import as_text, one_line

_TOOL_KEYS = ("tool", "tool_name", "to", "name")
_ARGUMENT_KEYS = ("arguments", "args", "with", "params", "parameters")
_SOUGHT_KEYS = ("value", "pattern", "regex", "expected")
_WITH_ARGUMENTS = {"called_with": "called", "not_called_with": "not_called"}
_TEXT_CHECKS = ("contains", "not_contains", "regex", "not_regex")


def is_about_a_call(item: Any) -> bool:
    return isinstance(item, dict) and "expect" in (keys := given(item)) and bool(first_text(keys, _TOOL_KEYS))


def unread(statement: str, cause: str, criterion_id: str = "") -> Criterion:
    return read_criterion({"check": "unread", "id": criterion_id, "statement": statement, "doubt": cause})


def criterion_from(item: Any, *, is_call: bool = False) -> Criterion:
    if not isinstance(item, dict):
        item = {"tool" if is_call else "statement": as_text(item)}
    keys = given(item) | {key: None for key in item if key == "equals" and item[key] is None}
    statement = first_text(keys, (key for key in TEXT_KEYS if not (is_call and key == "name")))
    named = {"id": as_text(keys.pop("local_id", keys.get("id", ""))), "statement": statement}
    check = keyword(as_text(keys.get("check") or _kind_named(keys)))
    is_call = is_call or check == "call" or (is_about_a_call(keys) and check not in ("file", "probe", "handoff"))
    try:
        return _checked(_as_call(keys) | named if is_call else _as_check(check, keys) | named)
    except ValueError as error:
        cause = explain(error, editable=False).rstrip(".") if isinstance(error, ValidationError) else str(error)
    if statement and not is_call:
        # A model can still hold the agent to the statement. Until one has, the scenario does not pass.
        return read_criterion({**named, "essential": True})
    return unread(statement or one_line(as_text(item), 200), cause, named["id"])


def _kind_named(keys: dict[str, Any]) -> str:
    return next((kind for key in ("type", "kind") if (kind := keyword(as_text(keys.get(key)))) in CHECKS), "llm_judge")


def _checked(keys: dict[str, Any]) -> Criterion:
    criterion = read_criterion(keys)
    if ignored := next(ignored_in_criterion(criterion), None):
        raise ValueError(f"Rook does not read its `{ignored[-2]}`")
    return criterion


def _as_check(check: str, keys: dict[str, Any]) -> dict[str, Any]:
    if check not in CHECKS:
        raise ValueError(f"Rook has no check `{check}`")
    if check in _TEXT_CHECKS and (key := next((key for key in _SOUGHT_KEYS if key in keys), None)):
        keys["value"] = keys.pop(key)
    if check in (*_TEXT_CHECKS, "json_path") and not keys.get("supporting"):
        keys.setdefault("essential", True)  # Its pattern or path may turn out to be one that Rook cannot use.
    return {**keys, "check": check}


def _as_call(keys: dict[str, Any]) -> dict[str, Any]:
    tool, server = first_text(keys, _TOOL_KEYS), first_text(keys, ["server"])
    expect = keyword(as_text(keys.get("expect", "called")))
    arguments = next((_arguments(keys[key]) for key in _ARGUMENT_KEYS if key in keys), {})
    if expect in _WITH_ARGUMENTS and not arguments:
        raise ValueError(f"it says `{expect}`, and gives no `arguments`")
    rest = {key: value for key, value in keys.items() if key not in (*_TOOL_KEYS, *_ARGUMENT_KEYS)}
    name = f"{server}.{tool}" if tool and server and "." not in tool and "__" not in tool else tool
    return {**rest, "check": "call", "tool": name, "expect": _WITH_ARGUMENTS.get(expect, expect), "args": arguments}


def _arguments(written: Any) -> dict[str, Any]:
    """From a mapping, the JSON text of one, or a list of names with their values."""
    value = json_or_text(written) if isinstance(written, str) else written
    if isinstance(value, dict):
        return value
    if isinstance(value, list) and len(pairs := dict(_pairs(value))) == len(value):
        return pairs
    raise ValueError("its `arguments` are not names with their values")


def _pairs(items: list[Any]) -> Iterator[tuple[str, Any]]:
    for item in items:
        if isinstance(item, dict) and item.keys() == {"name", "value"}:
            yield as_text(item["name"]), item["value"]
