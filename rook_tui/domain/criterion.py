"""One thing that must hold in a scenario."""

from enum import Enum
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rook_tui.domain.base import Authored, Keyword, Many, keyword

Check = Literal[
    "contains",
    "not_contains",
    "regex",
    "not_regex",
    "json_path",
    "call",
    "file",
    "probe",
    "claims_match_effects",
    "same_effects_as",
    "no_crash",
    "latency",
    "tokens",
    "llm_judge",
    "mcp_probe",
]
Expect = Literal["called", "not_called", "created", "modified", "deleted", "changed", "unchanged"]

MODEL_CHECKS = frozenset({"llm_judge", "mcp_probe"})
EFFECT_CHECKS = frozenset({"call", "file", "probe", "same_effects_as"})

_NEEDS: dict[str, tuple[str, ...]] = {
    "contains": ("value",),
    "not_contains": ("value",),
    "regex": ("value",),
    "not_regex": ("value",),
    "json_path": ("path",),
    "call": ("tool",),
    "file": ("path", "expect"),
    "probe": ("probe",),
    "same_effects_as": ("goal",),
    "latency": ("max_ms",),
    "tokens": ("max",),
    "llm_judge": ("statement",),
    "mcp_probe": ("statement",),
}
_EXPECTS: dict[str, tuple[str, ...]] = {
    "call": ("called", "not_called"),
    "file": ("created", "modified", "deleted", "unchanged"),
    "probe": ("changed", "unchanged"),
}


class Unset(Enum):
    """Tells a missing `equals` from `equals: null`."""

    UNSET = "unset"


class Criterion(Authored):
    vital = ("check", "expect", "args", "times", "after", "unless_after", "equals", "matches", "contains", "supporting")

    id: str = ""
    statement: str = ""
    check: Keyword[Check] = "llm_judge"
    value: str | None = None
    tool: str | None = None
    """A tool's name, or for `not_called` and `called` a list of them joined by `|`: any one of them."""
    expect: Keyword[Expect] | None = None
    times: int | None = Field(default=None, ge=0)
    """With `called`, exactly this many. With `not_called`, fewer than this many."""
    args: dict[str, Any] = Field(default_factory=dict)
    after: str | None = None
    """With `called`, the call follows this tool. With `not_called`, no call follows it."""
    unless_after: str | None = None
    """With `not_called`, calls that follow this tool are allowed."""
    turn: int | None = Field(default=None, ge=1)
    """Count only the calls of this turn."""
    succeeded: bool = False
    """Count only the calls that the tool did not answer with an error."""
    probe: str | None = None
    with_: dict[str, Any] = Field(default_factory=dict, alias="with")
    path: str | None = None
    equals: Any = Field(default=Unset.UNSET, exclude_if=lambda value: value is Unset.UNSET)
    matches: str | None = None
    exists: bool | None = None
    contains: str | None = None
    goal: str | None = None
    max_ms: float | None = Field(default=None, gt=0)
    max: int | None = Field(default=None, ge=0)
    essential: bool | None = None
    supporting: bool = False
    doubt: str | None = None
    """Why a miss may not be the agent's fault. With it, a miss is Unable to Verify."""
    excused_by: Many[Keyword[Literal["stale_state", "question"]]] = Field(default_factory=list)
    """A miss is Unable to Verify if the attempt did not start fresh, or if the agent asked the user something."""
    source: str | None = None
    """Where the rule that this criterion holds the agent to is written."""

    @classmethod
    def rewrite(cls, data: dict[str, Any]) -> dict[str, Any]:
        if keyword(str(data.get("check"))) in _EXPECTS:
            # A verdict says `expected` and a hook says `arguments`, so people write them here too.
            for other, own in (("expected", "expect"), ("arguments", "args")):
                if other in data and own not in data:
                    data[own] = data.pop(other)
        elif "expected" in data:
            data.setdefault("expect", None)  # Here it is only a person's note.
        return data

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for field in _NEEDS.get(self.check, ()):
            if getattr(self, field) in (None, ""):
                raise ValueError(f"the check `{self.check}` needs `{field}`")
        if self.check == "call" and self.expect is None:
            self.expect = "called"
        allowed = _EXPECTS.get(self.check)
        if allowed and self.expect and self.expect not in allowed:
            raise ValueError(f"`expect` of the check `{self.check}` is one of: {', '.join(allowed)}")
        if self.check == "json_path" and not self.has_equals and self.matches is None and self.exists is None:
            raise ValueError("the check `json_path` needs `equals`, `matches` or `exists`")
        if self.check == "probe" and not self.has_equals and self.expect is None:
            raise ValueError("the check `probe` needs `equals` or `expect`")
        return self

    @property
    def has_equals(self) -> bool:
        return self.equals is not Unset.UNSET

    @property
    def tools(self) -> list[str]:
        return [name.strip() for name in self.tool.split("|")] if self.tool else []

    @property
    def is_essential(self) -> bool:
        """Whether the scenario cannot pass while this criterion is unverified."""
        if self.essential is not None:
            return self.essential
        return self.check in EFFECT_CHECKS and not self.supporting
