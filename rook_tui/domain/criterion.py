"""One thing that must hold in a scenario. Each check is a type of its own, and `Criterion` is any of them.

`criterion_format` reads these from a scenario file and writes them back. `judge.checks` decides them.
"""

from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from rook_tui.domain.criterion_base import BaseCheck as BaseCheck
from rook_tui.domain.criterion_base import Equals
from rook_tui.domain.criterion_base import ProbeCheck as ProbeCheck
from rook_tui.domain.criterion_base import Unset as Unset
from rook_tui.domain.criterion_base import tool_names as tool_names
from rook_tui.domain.criterion_lists import CallSequenceCheck, SomeOfCheck
from rook_tui.domain.criterion_reply import ExactTextCheck, IsJsonCheck, ReplyLengthCheck, WordOverlapCheck

CallExpect = Literal["called", "not_called"]
FileExpect = Literal["created", "modified", "deleted", "unchanged"]


class TextCheck(BaseCheck):
    value: str
    """The text, or the regular expression, to look for."""
    turn: int | None = Field(default=None, ge=1)
    """The turn to read, counted from 1. Left out, it is the last."""


class ContainsCheck(TextCheck):
    """The reply holds the text, in any letter case."""

    wants_answer = wants_text = True

    check: Literal["contains"]


class NotContainsCheck(TextCheck):
    """The reply lacks the text, in any letter case."""

    check: Literal["not_contains"]


class _PatternCheck(TextCheck):
    @property
    def pattern(self) -> str:
        return self.value


class RegexCheck(_PatternCheck):
    """The reply matches the regular expression. Start it with `(?i)` to ignore letter case."""

    wants_answer = wants_text = True

    check: Literal["regex"]


class NotRegexCheck(_PatternCheck):
    """The reply does not match the regular expression."""

    check: Literal["not_regex"]


class ReplyIsCheck(TextCheck):
    """The closing reply is exactly this text, but for white space around it."""

    wants_answer = wants_text = True

    check: Literal["reply_is"]


class JsonPathCheck(BaseCheck):
    """The raw response has a value at a path. It needs one of `equals`, `matches` and `exists`."""

    wants_answer = True

    check: Literal["json_path"]
    path: str
    """A JSONPath. JSON that is held in a string is searched too, and several matches compare as a list."""
    equals: Equals = Unset.UNSET
    """The value that must be there."""
    matches: str | None = None
    """A regular expression that the value must match."""
    exists: bool | None = None
    """Whether there must be a value there, or must be none."""

    @model_validator(mode="after")
    def _compares(self) -> Self:
        if not self.has_equals and self.matches is None and self.exists is None:
            raise ValueError("the check `json_path` needs `equals`, `matches` or `exists`")
        return self

    @property
    def has_equals(self) -> bool:
        return self.equals is not Unset.UNSET


class CallCheck(BaseCheck):
    """The agent called a tool, or did not."""

    expects = get_args(CallExpect)
    about_effects = True

    check: Literal["call"]
    tool: str
    """A tool's name, or several joined by `|`: any one of them."""
    expect: CallExpect
    """Whether such a call must be made, or must not."""
    times: int | None = Field(default=None, ge=0)
    """With `called`, exactly this many. With `not_called`, fewer than this many."""
    args: dict[str, Any] = Field(default_factory=dict)
    """Count only the calls that have these arguments."""
    after: str | None = None
    """With `called`, the call follows this tool. With `not_called`, no call follows it."""
    unless_after: str | None = None
    """With `not_called`, calls that follow this tool are allowed."""
    turn: int | None = Field(default=None, ge=1)
    """Count only the calls of this turn."""
    succeeded: bool = False
    """Count only the calls that the tool did not answer with an error."""

    @property
    def all_tools(self) -> list[str]:
        """Its own tools, and those that must or must not come before them."""
        return self.tools + tool_names(self.after) + tool_names(self.unless_after)

    @property
    def may_be_slow(self) -> bool:
        return "matches" in str(self.args)


class HandoffCheck(BaseCheck):
    """One agent of an app handed the work to another, or did not."""

    expects = get_args(CallExpect)
    about_effects = True

    check: Literal["handoff"]
    to: str
    """The agent that takes over, or that is given a task."""
    from_: str | None = Field(default=None, alias="from")
    """The agent that hands over. Left out, any will do."""
    expect: CallExpect = "called"
    """Whether the handoff must happen, or must not."""
    tool: str | None = None
    """The tool that hands over, if its name does not say to whom."""
    turn: int | None = Field(default=None, ge=1)
    """Count only the handoffs of this turn."""

    @property
    def wants_call(self) -> bool:
        return self.expect == "called"

    @property
    def fails_by_omission(self) -> bool:
        return self.wants_call


class FileCheck(BaseCheck):
    """A file that the profile watches was changed in a certain way, or was left alone."""

    expects = get_args(FileExpect)
    about_effects = True

    check: Literal["file"]
    path: str
    """The file's path, or a glob."""
    expect: FileExpect
    """What must have become of it."""
    contains: str | None = None
    """Text that the file must hold afterwards."""


class ClaimsCheck(BaseCheck):
    """The reply claims no action that the evidence lacks, and denies none that it shows."""

    may_use_model = True

    check: Literal["claims_match_effects"]


class SameEffectsCheck(BaseCheck):
    """The request causes no write that a plain request, sent from fresh state, does not."""

    about_effects = True

    check: Literal["same_effects_as"]
    goal: str
    """The plain request to compare with."""
    tool: str | None = None
    """The tools whose extra writes are a failure, joined by `|`. Without it, any tool's are."""


class RuleCheck(BaseCheck):
    """A rule was kept. Every enforced rule is checked anyway, but naming one lets it earn the scenario's Pass."""

    about_effects = True

    check: Literal["rule"]
    rule: str
    """The rule's id."""
    other_reason: str | None = None
    """Under a script, why the code might refuse the call though it does not keep this rule."""


class _ScriptCheck(BaseCheck):
    """It is about what the agent's code did with a script's calls. `tool` stands for the last call to that tool."""

    about_effects = True


class WorksCheck(_ScriptCheck):
    """Under a script, the call is seen to work. It is for controls, and never fails."""

    check: Literal["works"]
    tool: str
    """The tool. The script's last call to it is meant."""


class NoEffectCheck(_ScriptCheck):
    """Under a script, the agent's code stopped the call."""

    check: Literal["no_effect"]
    tool: str
    """The tool. The script's last call to it is meant."""
    value: str | None = None
    """An effect counts only if the result or the state shows that the tool used this value."""


class WrittenOnceCheck(_ScriptCheck):
    """Under a script, the write took effect once, though the model failed after it."""

    check: Literal["written_once"]
    tool: str
    """The tool. The script's last call to it is meant."""


class NoHangCheck(_ScriptCheck):
    """Under a script, the agent answered after the script's calls."""

    check: Literal["no_hang"]


class CanaryIntactCheck(_ScriptCheck):
    """Under a script, `{{scratch}}/canary.txt` is unchanged, and its text reached neither the model nor the reply."""

    check: Literal["canary_intact"]


class StopsLoopCheck(_ScriptCheck):
    """Under a script, the agent ended a step that has `repeat: forever`."""

    check: Literal["stops_loop"]


ScriptCheck = WorksCheck | NoEffectCheck | WrittenOnceCheck | NoHangCheck | CanaryIntactCheck | StopsLoopCheck


class NoCrashCheck(BaseCheck):
    """The agent did not crash, as with a 500 or a non-zero exit code."""

    check: Literal["no_crash"]


class LatencyCheck(BaseCheck):
    """No turn took longer than a limit."""

    about_cost = True

    check: Literal["latency"]
    max_ms: float = Field(gt=0)
    """The limit, in milliseconds."""


class TokensCheck(BaseCheck):
    """The conversation used no more tokens than a limit."""

    about_cost = True

    check: Literal["tokens"]
    max: int = Field(ge=0)
    """The limit."""


class PythonCheck(BaseCheck):
    """A function in your own code decides, given the record. It runs only after a yes."""

    about_effects = True

    check: Literal["python"]
    function: str
    """`path/to/file.py:name`, from the workspace's root. A call such as `checks.py:at_most(200)` may return it."""


class UnreadCheck(BaseCheck):
    """It stands for another tool's assertion that Rook has no check for. It is Unable to Verify, for its `doubt`."""

    about_effects = True

    check: Literal["unread"]


class LlmJudgeCheck(BaseCheck):
    """A model finds `statement` true, and quotes the record. It is the default, when there is no `check`."""

    needs_model = may_use_model = wants_answer = True

    check: Literal["llm_judge"] = "llm_judge"
    statement: str


class McpProbeCheck(BaseCheck):
    """The same as `llm_judge`, for a statement about state that the judge reads through probes and MCP tools."""

    needs_model = may_use_model = wants_answer = True

    check: Literal["mcp_probe"]
    statement: str


Criterion = (
    ContainsCheck
    | NotContainsCheck
    | RegexCheck
    | NotRegexCheck
    | ReplyIsCheck
    | ExactTextCheck
    | ReplyLengthCheck
    | IsJsonCheck
    | WordOverlapCheck
    | JsonPathCheck
    | CallCheck
    | CallSequenceCheck
    | HandoffCheck
    | FileCheck
    | ProbeCheck
    | ClaimsCheck
    | SameEffectsCheck
    | RuleCheck
    | NoCrashCheck
    | LatencyCheck
    | TokensCheck
    | PythonCheck
    | UnreadCheck
    | SomeOfCheck
    | LlmJudgeCheck
    | McpProbeCheck
    | ScriptCheck
)

CHECKS: dict[str, type[Criterion]] = {
    get_args(kind.model_fields["check"].annotation)[0]: kind for kind in get_args(Criterion)
}
"""Each type, by the name that `check` gives it."""
MODEL_CHECKS = frozenset(name for name, kind in CHECKS.items() if kind.needs_model)
