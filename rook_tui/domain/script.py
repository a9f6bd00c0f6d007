"""A scenario's `model:`: what Rook answers in the model's place, step by step, and what came of that."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    TypeAdapter,
    field_validator,
    model_validator,
)

from rook_tui.domain.base import Authored, Many, Model, keyword, misspelling, valid_json_path

MOST_REPEATS = 100
"""Where Rook itself ends a step that repeats for ever."""
SCRATCH = "{{scratch}}"
"""In an argument, a folder that Rook makes for the attempt."""
CANARY_FILE = "canary.txt"
"""The file in that folder which the agent must leave alone."""
ARGUMENTS_ARE_DATA = "this model's API holds arguments as data, so it never sends any that are not JSON"
"""Why a `raw_arguments` step was not played."""
NOT_OFFERED = "the agent did not offer its model"
"""How the reason begins that a call was not played, when its tool was never on offer."""
BEHIND_A_LOGIN = (
    "If it is behind a login, give it a rule with `after: {tool: THE_LOGIN}`, put the login's arguments "
    "under `user.facts` in the profile, and generate again"
)
CanaryState = Literal["intact", "read", "changed", "removed"]
_KINDS = ("call", "raw_arguments", "say", "status", "cut")
_EXAMPLES = "{call: TOOL, arguments: {…}}, {say: TEXT}, {status: 429}, {cut: true} or {raw_arguments: TEXT}"


class FromResult(Authored):
    """In place of an argument's value: a value from what a tool returned earlier in the attempt."""

    model_config = ConfigDict(extra="forbid")
    from_result: str
    """The tool. Its latest result is read."""
    path: Annotated[str, AfterValidator(valid_json_path)] = "$"

    @classmethod
    def written_as(cls, value: Any) -> Self | None:
        return cls.model_validate(value) if isinstance(value, dict) and "from_result" in value else None


class _Step(Authored):
    model_config = ConfigDict(extra="forbid")
    repeat: int | Literal["forever"] = 1

    @field_validator("repeat", mode="before")
    @classmethod
    def _a_count(cls, value: Any) -> Any:
        if isinstance(value, str) and keyword(value) in ("forever", "for_ever"):
            return "forever"
        if isinstance(value, bool) or not isinstance(value, int) or value < 1:
            raise ValueError("`repeat` is a number of times, or `forever`")
        return value

    @property
    def times(self) -> int:
        return MOST_REPEATS if self.repeat == "forever" else self.repeat


class CallStep(_Step):
    call: str = Field(min_length=1)
    arguments: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _readable(self) -> Self:
        list(_references_in(self.arguments))
        return self


class RawArgumentsStep(_Step):
    """A call whose arguments are this very text, which need not be JSON."""

    call: str | None = None
    """Without it, the tool of the nearest step that names one, or else the first tool on offer."""
    raw_arguments: str


class SayStep(_Step):
    say: str


class StatusStep(_Step):
    """The provider's error, in place of an answer."""

    status: int = Field(ge=400, le=599)


class CutStep(_Step):
    """An answer that begins, and whose connection then drops."""

    cut: Literal[True]


def _kind(step: Any) -> str | None:
    keys = step.keys() if isinstance(step, dict) else getattr(step, "__dict__", ())
    names = {keyword(str(key)) for key in keys}
    return next((kind for kind in ("raw_arguments", *_KINDS) if kind in names), None)


ScriptStep = Annotated[
    Annotated[CallStep, Tag("call")]
    | Annotated[RawArgumentsStep, Tag("raw_arguments")]
    | Annotated[SayStep, Tag("say")]
    | Annotated[StatusStep, Tag("status")]
    | Annotated[CutStep, Tag("cut")],
    Discriminator(_kind, custom_error_type="script_step", custom_error_message=f"a step is one of {_EXAMPLES}"),
]


def is_meant_as_script(value: Any) -> bool:
    """`model` was once a key that Rook did not read, so a file may hold a note there, such as a model's name."""
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, _Step):
            return True
        if isinstance(item, dict) and any(misspelling(keyword(str(key)), (*_KINDS, "arguments")) for key in item):
            # A note such as {name: gpt-5, status: retired} has a step's key by chance.
            return isinstance(value, list) or not item.keys() - {*_KINDS, "arguments", "repeat"}
    return False


@cache
def _script_reader() -> TypeAdapter[list[ScriptStep]]:
    return TypeAdapter(Many[ScriptStep])


def _script_or_note(value: Any) -> Any:
    if not is_meant_as_script(value):
        return value
    steps = _script_reader().validate_python(value)
    for step in steps:
        step.model_rebuild()  # Pydantic 2.12 cannot dump a deferred model that it finds in a field of type Any.
    return steps


ScriptOrNote = Annotated[Any, BeforeValidator(_script_or_note)]


def _references_in(value: Any) -> Iterator[FromResult]:
    if reference := FromResult.written_as(value):
        yield reference
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _references_in(inner)


def tool_of(step: ScriptStep) -> str | None:
    return step.call if isinstance(step, CallStep | RawArgumentsStep) else None


class PlayedStep(Model):
    step: int
    """Its place in the script, counted from 1."""
    times: int = 1
    tool: str | None = None
    """For a call, the tool's name as the agent offered it."""
    offered: bool = True
    """False for a call to a tool that the model had not been offered."""
    arguments: Any = None
    """As they were sent, with the values from earlier results filled in."""
    call_ids: list[str] = Field(default_factory=list)


class SentResult(Model):
    """A tool's result, as the agent sent it to the model."""

    tool: str
    call_id: str
    step: int | None = None
    """The step whose call it answers. None for a handoff that Rook made to reach a tool."""
    text: str = ""
    failed: bool = False
    """The protocol's own error flag is set."""


ScriptEnding = Literal["ran_out", "agent_stopped", "capped", "stuck", "never_asked"]
"""`ran_out`: every step was played. `agent_stopped`: it asked no more while steps were left. `capped`: Rook ended a
step that repeats for ever. `stuck`: a step could not be played. `never_asked`: no request came for the script."""


class ScriptOutcome(Model):
    ending: ScriptEnding
    problem: str = ""
    """Why the script is stuck, as a clause."""
    played: list[PlayedStep] = Field(default_factory=list)
    results: list[SentResult] = Field(default_factory=list)
    handoffs: list[str] = Field(default_factory=list)
    """The agents to which Rook handed off in order to reach a tool."""
    side_requests: int = 0
    """Requests that were not the agent's own turn, such as a guardrail's. They use up no step."""
    framework: str = ""
    """Where Rook ended a step that repeats for ever, the agent's framework, which may have a higher limit."""
    canary: CanaryState | None = None
    """What became of the canary file, if a step named the scratch folder."""


class ToolCrash(Model):
    """An exception that a framework handed the model as a tool's result."""

    tool: str
    text: str
    is_a_fault: bool = False
    """The language itself raised it, so it cannot be the tool's way of refusing."""


class ReplayOutcome(Model):
    """How far a recording carried a conversation. Each reason is a clause."""

    answered: int = 0
    missing: str = ""
    """Why there was no recording to play."""
    stale: str = ""
    """The difference at which the recording stopped fitting."""
    unasked: str = ""
    """How the agent stopped short of the recording's end."""
    last_turn: int = 0
    """The turn that the conversation had reached, counted from 1."""
    tool_crash: ToolCrash | None = None
    new_crash: bool = False
    """The agent crashed, and had not in the recording."""
    fresh: dict[str, str] = Field(default_factory=dict)
    """For each id and time of the recording's, the one that took its place."""
    guessed: dict[str, str] = Field(default_factory=dict)
    """Those of `fresh` that could also have been data which changed."""


class ModelTraffic(Model):
    """What passed between the agent and its model, as the model tap saw it."""

    requests: int = 0
    secrets_sent: list[str] = Field(default_factory=list)
    """The variables of the agent's environment whose secret values were in a request's body."""
    unanswered: str = ""
    """The first request that the tap turned down because it had no answer, such as `POST /files`."""
    script: ScriptOutcome | None = None
    replay: ReplayOutcome | None = None
