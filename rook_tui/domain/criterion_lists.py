"""The checks that hold a list: of the calls that are expected, or of other checks."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from rook_tui.domain.base import Keyword, Model
from rook_tui.domain.criterion_base import BaseCheck, tool_names

TRANSFER = "transfer_to_agent"
PAUSES = ("adk_request_confirmation", "adk_request_credential")
FRAMEWORK_CALLS = (TRANSFER, *PAUSES, "adk_request_input", "set_model_response")
"""ADK has these for handing over, pausing and answering. They are none of the agent's tools."""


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
    exact_spelling: bool = False
    """Names and values must be just as written, so `"7"` is not `7`. `args` then has no operators."""
    as_asked: bool = False
    """Count as ADK does: each call that a model asked for, run or not, with a handoff as `transfer_to_agent`."""
    turn: int | None = Field(default=None, ge=1)
    """Count only the calls of this turn."""

    @property
    def tools(self) -> list[str]:
        names = (name for step in self.sequence for name in tool_names(step.tool))
        return list(dict.fromkeys(name for name in names if not (self.as_asked and name in FRAMEWORK_CALLS)))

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
