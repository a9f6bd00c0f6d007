"""Tables of the keys that people write in files, made from the models that read those files."""

import json
from collections.abc import Collection, Iterator
from itertools import groupby
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from rook_tui.domain import action, agent, profile, rule, scenario, taps, user
from rook_tui.domain.criterion import CHECKS, BaseCheck
from tests.manual.declarations import attribute_meaning, class_meaning
from tests.manual.markdown import code, table

_HEADINGS = ("Key", "Type", "Default", "Meaning")
_PLAIN = {str: "text", int: "whole number", float: "number", bool: "true or false", Any: "any"}
_LISTED_ELSEWHERE = {
    BaseCheck: "[check](scenarios.md#checks)",
    user.User: "[test user](scenarios.md#the-test-user)",
    action.Action: "[action](profiles.md#actions)",
    taps.Taps: "[taps](evidence.md#the-keys-of-taps)",
}
_KEPT_BY_ROOK = (
    *(scenario.Origin, agent.Snapshot, agent.Edits, agent.Excerpt, agent.Feature),
    *(agent.StatedRule, agent.Confidential, agent.Example, agent.McpServer),
)
"""Nobody writes these by hand, so their keys are not listed."""
_SPECIAL_TYPES = {
    (scenario.Scenario, "model"): "[script](playing-the-model.md)",
    (scenario.Scenario, "class_"): "[class](#classes-and-categories)",
    (scenario.Scenario, "category"): "[category](#classes-and-categories)",
    (profile.Profile, "protocol"): "[protocol](protocols.md)",
    (profile.Profile, "hook_env"): "mapping",
    (profile.Profile, "env"): "list",
    (rule.After, "same"): "list of text, or mapping",
}
_FILLED_IN = {
    (scenario.Scenario, "id"): "the file's name",
    (scenario.Scenario, "class_"): "",
    (scenario.Scenario, "category"): "",
    (profile.Profile, "id"): "the file's name",
    (CHECKS["call"], "expect"): "`called`",
}
"""The models require these, and reading a file supplies them."""


def keys(model: type[BaseModel], *, only: Collection[str] = (), without: Collection[str] = ()) -> str:
    names = [name for name in model.model_fields if (name in only or not only) and name not in without]
    return table(_HEADINGS, _rows(model, names))


def checks() -> str:
    return table(("`check`", "Holds when"), ((f"`{name}`", class_meaning(kind)) for name, kind in CHECKS.items()))


def check_keys() -> str:
    """Neighbours with the same keys share their rows."""

    def own_rows(check: str) -> list[tuple[str, ...]]:
        shared = {"check", *BaseCheck.model_fields}
        return list(_rows(CHECKS[check], [name for name in CHECKS[check].model_fields if name not in shared]))

    rows = []
    for own, group in groupby(CHECKS, own_rows):
        names = code(group)
        rows += [("" if at else names, *row) for at, row in enumerate(own)]
    return table(("`check`", *_HEADINGS), rows)


def _rows(model: type[BaseModel], names: Collection[str], prefix: str = "") -> Iterator[tuple[str, ...]]:
    for name in names:
        field = model.model_fields[name]
        key = prefix + (field.alias or name)
        kind = _SPECIAL_TYPES.get((model, name)) or _type(field.annotation)
        yield f"`{key}`", kind, _FILLED_IN.get((model, name), _default(field)), attribute_meaning(model, name)
        for inner, step in _nested(field.annotation):
            yield from _rows(inner, inner.model_fields, f"{key}{step}.")


def _nested(annotation: Any, step: str = "") -> Iterator[tuple[type[BaseModel], str]]:
    """The model in a field whose keys belong in the same table, and how a path steps into it."""
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    if is_model and not issubclass(annotation, (*_LISTED_ELSEWHERE, *_KEPT_BY_ROOK)):
        yield annotation, step
    for part in get_args(annotation):
        yield from _nested(part, step + {list: "[]", dict: ".*"}.get(get_origin(annotation), ""))


def _type(annotation: Any) -> str:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type(parts[0])
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(_type(part) for part in parts if part is not NoneType))
    if origin is Literal:
        return code(part if isinstance(part, str) else json.dumps(part) for part in parts)
    if origin is list:
        item = _type(parts[0])
        return "list" if item in ("any", "mapping") else f"list of {item}"
    if origin is dict:
        value = _type(parts[1])
        return f"mapping to {value}" if value.startswith("[") else "mapping"
    if annotation in _PLAIN:
        return _PLAIN[annotation]
    return next((link for model, link in _LISTED_ELSEWHERE.items() if issubclass(annotation, model)), "mapping")


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, str):
        return field.default and f"`{field.default}`"
    return f"`{json.dumps(field.default)}`" if isinstance(field.default, int | float) else ""
