"""What the models share: how they are read from files and written back."""

import re
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from rook_tui.errors import RookError
from rook_tui.text.jsonpath import check_path


@lru_cache(maxsize=1024)
def keyword(text: str) -> str:
    """`Happy-Path ` and `happy path` are both `happy_path`."""
    return re.sub(r"[\s-]+", "_", text.strip().lower())


@lru_cache(maxsize=1024)
def misspelling(key: str, words: tuple[str, ...]) -> str | None:
    """The one of `words` that `key` is, or nearly is."""
    return next(iter(get_close_matches(key, words, n=1, cutoff=0.8)), None)


def valid_json_path(path: str) -> str:
    """The path itself, for a field's validator. Pydantic reports only a ValueError at its key."""
    try:
        check_path(path)
    except RookError as error:
        raise ValueError(error.message.rstrip(".")) from error
    return path


class BadKeyError(ValueError):
    """One key of a mapping is at fault, so a message can name that key's line."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def _keyword(value: object) -> object:
    return keyword(value) if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


T = TypeVar("T")
Keyword = Annotated[T, BeforeValidator(_keyword)]
"""One of a fixed set of words, in any letter case."""
Many = Annotated[list[T], BeforeValidator(_listed)]
"""A list, which a person may write as its only item."""


class Model(BaseModel):
    """Data that Rook writes. Unknown keys are ignored, so that adding a field needs no new format."""

    model_config = ConfigDict(
        validate_by_name=True, serialize_by_alias=True, defer_build=True, coerce_numbers_to_str=True
    )

    def data(self) -> dict[str, Any]:
        """Every field, as JSON-like data."""
        return self.model_dump(mode="json")

    def brief(self) -> dict[str, Any]:
        """Only the fields that differ from their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Authored(Model):
    """Data that people write too: keys in any letter case, a blank value as left out, unknown keys kept."""

    model_config = ConfigDict(extra="allow")
    vital: ClassVar[tuple[str, ...]] = ()
    """Keys that change a verdict, so that a misspelling of one must not be kept as an unknown key."""
    nullable: ClassVar[tuple[str, ...]] = ("equals",)
    """Keys for which null says something."""

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        keyed: dict[str, Any] = {}
        for written, value in data.items():
            key = keyword(str(written))
            if keyed.get(key) not in (None, value):
                raise BadKeyError(str(written), f"the key `{key}` is given twice, in two spellings; keep one")
            keyed[key] = value
        meant = cls.rewrite({key: value for key, value in keyed.items() if value is not None or key in cls.nullable})
        for key in meant.keys() - cls.__pydantic_fields__.keys() if cls.vital else ():
            if (close := misspelling(key, cls.vital)) and close not in meant:
                raise BadKeyError(key, f"`{key}` would be ignored; write `{close}` if that is what you mean")
        return meant

    @classmethod
    def rewrite(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Turn other accepted spellings into the model's own."""
        return data
