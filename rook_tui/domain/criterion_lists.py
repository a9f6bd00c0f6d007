"""The checks that hold a list: of the calls that are expected, or of other checks."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from rook_tui.domain.base import Keyword, Model
from rook_tui.domain.criterion_base import BaseCheck, tool_names


class ExpectedCall(Model):
    model_config = ConfigDict(extra="forbid")

    tool: str
    """A tool's name, or several joined by `|`: any one of them."""
    args: dict[str, Any] = Field(default_factory=dict)
    """Some of its arguments, as in a `call` check."""
    exact_args: dict[str, Any] | None = None
    """All of its arguments."""


class CallSequenceCheck(BaseCheck):
    """The agent made these calls, in this order."""

    about_effects = True

    check: Literal["call_sequence"]
    sequence: list[ExpectedCall] = Field(default_factory=list)
    """The calls, each with `tool`, and with `args` for some of its arguments or `exact_args` for all."""
    call_order: Keyword[Literal["in_order", "any_order", "exact"]] = "in_order"
    """With `exact`, no other call is allowed."""
    allowed_handoffs: list[str] | None = None
    """The only agents that may be handed to. Left out, any may."""
    turn: int | None = Field(default=None, ge=1)
    """Count only the calls of this turn."""

    @property
    def tools(self) -> list[str]:
        return list(dict.fromkeys(name for step in self.sequence for name in tool_names(step.tool)))

    @property
    def wants_call(self) -> bool:
        return bool(self.sequence)

    @property
    def fails_by_omission(self) -> bool:
        return self.wants_call

    @property
    def may_be_slow(self) -> bool:
        return "matches" in str(self.sequence)


class SomeOfCheck(BaseCheck):
    """Enough of several checks hold. Code must be able to decide each."""

    about_effects = True

    check: Literal["some_of"]
    members: list[dict[str, Any]]
    """The checks. Each may have a `weight`, which is otherwise 1."""
    min_score: float | None = Field(default=None, gt=0, le=1)
    """The least share of the weight that must hold. Without it, any one member is enough."""

    @property
    def weights(self) -> list[float]:
        return [member.get("weight", 1) for member in self.members]

    @property
    def may_be_slow(self) -> bool:
        return True
