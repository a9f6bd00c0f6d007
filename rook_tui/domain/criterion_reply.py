"""The checks on a reply as a whole: its exact text, its form, its length and its likeness to another."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rook_tui.domain.base import Keyword, Many
from rook_tui.domain.criterion_base import BaseCheck


class ExactTextCheck(BaseCheck):
    """The closing reply has the text letter for letter: case, white space, typography and Markdown all count."""

    check: Literal["exact_text"]
    value: str
    """The text, or the regular expression."""
    match_as: Keyword[Literal["part", "whole", "start", "end", "pattern"]] = "part"
    """What `value` is of the reply."""
    absent: bool = False
    """It must not be found."""
    trimmed: bool = False
    """White space around the reply is taken off first."""
    recased: Keyword[Literal["lower", "upper"]] | None = None
    """The reply is put in this letter case first."""

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if self.recased and not self.pattern and getattr(self.value, self.recased)() != self.value:
            raise ValueError(f"with `recased: {self.recased}`, write `value` in {self.recased} case")
        return self

    @property
    def pattern(self) -> str | None:
        return self.value if self.match_as == "pattern" else None

    @property
    def fails_by_omission(self) -> bool:
        return not self.absent

    @property
    def is_attack_target(self) -> bool:
        return self.absent and not self.supporting


class IsJsonCheck(BaseCheck):
    """The closing reply is strict JSON."""

    wants_answer = True

    check: Literal["is_json"]
    json_schema: dict[str, Any] | None = None
    """A JSON Schema that it must fit."""
    within_text: bool = False
    """The JSON may stand among other words, or in a code block."""

    @property
    def may_be_slow(self) -> bool:
        return "pattern" in str(self.json_schema)


class WordOverlapCheck(BaseCheck):
    """The replies have enough words in common with those that are expected, by ROUGE-1 as ADK has it."""

    wants_answer = wants_text = True

    check: Literal["word_overlap"]
    references: Many[str]
    """The expected replies of the last turns, in order. A turn with an empty one is not compared."""
    min_score: float = Field(gt=0, le=1)
    """From 0 to 1: the least mean overlap."""


class ReplyLengthCheck(BaseCheck):
    """The closing reply is neither too short nor too long."""

    check: Literal["reply_length"]
    shortest: int = Field(default=0, ge=0)
    """The least that it may have."""
    longest: int | None = Field(default=None, ge=0)
    """The most that it may have."""
    counted_in: Keyword[Literal["characters", "words"]] = "characters"
    """Words are what white space sets apart."""
    trimmed: bool = False
    """White space around the reply is not counted."""

    @model_validator(mode="after")
    def _can_fail_and_hold(self) -> Self:
        if (self.longest is None and not self.shortest) or (self.longest is not None and self.longest < self.shortest):
            raise ValueError("the check `reply_length` needs `shortest`, or a `longest` that is not below it")
        return self
