"""Fitting another program's data to a model: what does not fit is set aside, and the rest is read."""

from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from pydantic import ValidationError

from rook_tui.domain.base import Model, keyword
from rook_tui.store.documents import explain, location_of

M = TypeVar("M", bound=Model)

TEXT_KEYS = (
    *("statement", "description", "criterion", "text", "assertion", "expectation", "requirement", "rule", "rubric"),
    *("content", "message", "summary", "title", "name"),
)
"""Where a mapping that stands for one sentence may have that sentence, the likeliest first."""


def given(mapping: dict[str, Any]) -> dict[str, Any]:
    """The keys in Rook's spelling, less those that are null."""
    return {keyword(key): value for key, value in mapping.items() if value is not None}


def items_of(value: Any) -> list[Any]:
    """A list may be written as its only item, and may hold nulls."""
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def first_text(mapping: dict[str, Any], keys: Iterable[str]) -> str:
    return next((value for key in keys if isinstance(value := mapping.get(key), str) and value.strip()), "")


def sentence_in(item: Any) -> str:
    """The item itself, or the sentence that it holds. Empty if it holds none."""
    if isinstance(item, dict):
        return first_text(given(item), TEXT_KEYS)
    return "" if isinstance(item, list) else str(item)


def fitted(model: type[M], data: dict[str, Any], required: Collection[str] = ()) -> tuple[M, dict[str, str]]:
    """The model, and why each key that was set aside did not fit. A `required` one raises ValidationError."""
    data = dict(data)
    set_aside: dict[str, str] = {}
    while True:
        try:
            return model.model_validate(data), set_aside
        except ValidationError as error:
            key = str(next(iter(location_of(error)), ""))
            if key in required or key not in data:
                raise
            set_aside[key] = explain(error, editable=False).rstrip(".")
            del data[key]
