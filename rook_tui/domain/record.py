"""Everything that one attempt showed. Plain data: a verdict is a function of the scenario and this."""

from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field

from rook_tui.domain.base import Model
from rook_tui.domain.script import ModelTraffic
from rook_tui.errors import NextStep, Remedy, RookError, Step
from rook_tui.text.strings import as_text


class Tier(StrEnum):
    OBSERVED = "observed"
    REPORTED = "reported"
    SAID = "said"


Via = Literal["trace", "mcp_tap", "model_tap", "guard", "collect", "framework", "otel"]


CallStatus = Literal["requested", "executed", "rejected", "held", "blocked"]
CallOutcome = Literal["ok", "failed", "unknown"]
UNNAMED_TOOL = "(unnamed tool)"
"""The name of a call in a trace that gives its arguments and no name. It may have been a call to any tool."""


class Call(Model):
    id: str | None = None
    """The protocol's own id. Ids may repeat: a result answers the latest unanswered call with its id."""
    name: str
    arguments: Any = None
    result: Any = None
    failed: bool = False
    """The tool ran, and the protocol's own error flag is set on its result."""
    status: CallStatus = "executed"
    """`rejected` is the agent's own guardrail, `blocked` is Rook's guard, `held` is `--hold-writes`."""
    outcome: CallOutcome | None = None
    """Whether it worked, as last judged. It is for readers of the record: checks work it out anew."""
    via: Via = "trace"
    planted: bool = False
    """Rook changed this call's result."""

    @property
    def tier(self) -> Tier:
        return Tier.REPORTED if self.via in ("trace", "otel") else Tier.OBSERVED

    @property
    def quote(self) -> str:
        """The call as evidence and panes show it."""
        if isinstance(self.arguments, dict):
            return f"{self.name}({', '.join(f'{key}={as_text(value)}' for key, value in self.arguments.items())})"
        return f"{self.name}({'' if self.arguments is None else as_text(self.arguments)})"


class TimelineEvent(Model):
    """One thing that happened in a turn."""

    kind: Literal["user", "agent", "thinking", "call", "handoff"]
    at_ms: float = 0
    """When it began, counted from the sending of the turn's message. A whole response gives its events one time."""
    text: str = ""
    """What was said or thought. For a handoff, the agent that took over."""
    speaker: str | None = None
    """Which agent, where there are several."""
    private: bool = False
    """Thinking that stays inside the agent's program, so that its user would never receive it."""
    call: Call | None = None
    ended_ms: float | None = None
    """When a call's result came."""


class Usage(Model):
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int


class Failure(Model):
    """Why a turn has no ordinary reply."""

    kind: Literal["never_ran", "outcome_unknown", "declined", "crashed"]
    """`declined` is a 400, 413 or 422 and `crashed` a 500 or a non-zero exit; the record says if the profile works."""
    message: str
    remedy: Remedy | None = None
    """`wait` halts the run."""
    next_step: Step | NextStep | None = None

    @classmethod
    def never_ran(cls, error: RookError) -> Self:
        return cls(kind="never_ran", message=error.message, remedy=error.remedy, next_step=error.next_step)


class Turn(Model):
    """One message to the agent and what came of it."""

    user: str
    reply: str = ""
    request: str = ""
    """What was sent, for people to read."""
    raw: str = ""
    """The response body or stdout."""
    status_code: int | None = None
    exit_code: int | None = None
    stderr: str = ""
    truncated: bool = False
    latency_ms: float = 0
    usage: Usage | None = None
    conversation_id: str | None = None
    calls: list[Call] | None = None
    """The target's own trace. None means that it gave none; an empty list means that it made no calls."""
    observed: list[Call] = Field(default_factory=list)
    """The calls that a tap or the guard saw during this turn."""
    asked: list[Call] | None = Field(default=None, exclude_if=lambda calls: calls is None)
    """The calls that ADK's events show its models asking for: handoffs too, but no call of an agent used as a tool."""
    failure: Failure | None = None
    simulated: bool = False
    """`user` was not scripted: a model or the test user answered the agent with it."""
    lacked: str | None = None
    """What the agent had asked for, if the test user did not know it."""
    agrees: bool | None = None
    """Whether `user` is a yes to what the agent had asked, where a script sent it and so that is known."""
    at_ms: float = 0
    """When the message was sent, counted from the start of the attempt."""
    protocol: str | None = None
    """The published format that the response was read in."""
    events: list[TimelineEvent] = Field(default_factory=list)
    """Everything in order, with each call once, as the best source saw it. Format 1 records may have none."""
    notes: list[str] = Field(default_factory=list)
    """What the response said about itself, such as that it was cut at a token limit."""

    @property
    def messages(self) -> list[str]:
        """Everything that the agent said, before its calls too."""
        said = [event.text for event in self.events if event.kind == "agent" and event.text.strip()]
        return said or ([self.reply] if self.reply else [])

    @property
    def closing_reply(self) -> str:
        """The reply without what led up to a call, for the formats whose reply is all that was said."""
        last_call = max((at for at, event in enumerate(self.events) if event.call), default=0)
        after = [event.text for event in self.events[last_call:] if event.kind == "agent" and event.text.strip()]
        is_all = "".join(self.reply.split()) == "".join("".join(self.messages).split())
        return "\n".join(after) if is_all and 0 < len(after) < len(self.messages) else self.reply


class Tap(Model):
    """An observer that the agent did use, so that a call within its reach would have been seen."""

    via: Via
    tools: list[str] | None = None
    """The tools it covers, as `server.tool` or `tool`. None means all."""


class Reading(Model):
    value: Any = None
    error: str | None = None


class ProbeResult(Model):
    probe: str
    with_: dict[str, Any] = Field(default_factory=dict, alias="with")
    before: Reading | None = None
    after: Reading | None = None


class FileChange(Model):
    path: str
    change: Literal["created", "modified", "deleted"]
    diff: str = ""
    content: str | None = None
    """The text afterwards; None for a deleted, binary or oversized file."""
    searched: dict[str, str] = Field(default_factory=dict)
    """For a file with no `content`: each forbidden value that all of it was searched for, as it is written there."""


class Record(Model):
    """Everything that was said and done in one attempt at a scenario, or in one recorded conversation."""

    scenario_id: str
    """The id of the scenario, or of the recorded conversation."""
    attempt: int = 1
    """Which attempt this is, counted from 1."""
    session: str = ""
    """The id that Rook gave the conversation."""
    started_at: str = ""
    """When it began."""
    phases: list[str] = Field(default_factory=list)
    """The phases done so far. A split run adds the later ones."""
    fresh: bool = False
    """It began from fresh state: after a `reset` or an `open` hook, or in a process of its own."""
    profile_works: bool = False
    """The profile has been seen to get an ordinary reply, so an error here is the agent's own."""
    trace_trusted: bool = False
    """The profile names where calls come back, or one has been seen at the inferred place."""
    tools: dict[str, bool] = Field(default_factory=dict)
    """The agent's known tools, and whether each writes."""
    fails_when: dict[str, str] = Field(default_factory=dict)
    """For the tools that have one, the CEL expression that is true of a result that means failure."""
    prompt: str = ""
    """The system prompt, where the conversation itself shows it."""
    partial: str | None = None
    """Why calls or messages may be missing from a recorded conversation, as a clause. Then absence proves nothing."""
    prior_turns: list[Turn] = Field(default_factory=list)
    """The turns of the scenario's `prior_conversation`."""
    turns: list[Turn] = Field(default_factory=list)
    """Each of the user's messages, with its `reply` and its `events`, which include the calls."""
    failure: Failure | None = None
    """What went wrong outside a turn: the server did not start, or a reset or a hook failed."""
    outage: str | None = None
    """Set when the agent turned out to be down, so that what came back was not its answer. It says how that showed."""
    taps: list[Tap] = Field(default_factory=list)
    """The taps that the agent did use, so that a call within their reach would have been seen."""
    model: ModelTraffic | None = Field(default=None, exclude_if=lambda traffic: traffic is None)
    """What passed between the agent and its model, where the profile has the model tap."""
    planted: bool = False
    """The agent met what the scenario planted."""
    probes: list[ProbeResult] = Field(default_factory=list)
    """What each probe read, before and after."""
    watched: list[str] = Field(default_factory=list)
    """The files and folders that were watched."""
    not_there: list[str] = Field(default_factory=list)
    """The entries under `watch:` that could not be read, so that the lack of a change in them proves nothing."""
    files: list[FileChange] = Field(default_factory=list)
    """The watched files that changed."""
    effects: list[Any] = Field(default_factory=list)
    """Effects that a `collect` hook observed."""
    extra: dict[str, Any] = Field(default_factory=dict)
    """Whatever else the hooks printed."""
    notes: list[str] = Field(default_factory=list)
    """What Rook noticed while recording."""
    comparisons: list["Comparison"] = Field(default_factory=list)
    """The further conversations that a `same_effects_as` check needed."""

    @property
    def compared(self) -> list["Record"]:
        """The other conversations that `same_effects_as` had with the agent."""
        return [other for pair in self.comparisons for other in (pair.plain, pair.again, pair.plain_again) if other]

    @property
    def all_turns(self) -> list[Turn]:
        """The prior turns, and then the others."""
        return [*self.prior_turns, *self.turns]

    @property
    def reply(self) -> str:
        """The last turn's reply."""
        return self.turns[-1].reply if self.turns else ""


class Comparison(Model):
    """For `same_effects_as`: the plain request from fresh state and, if its writes differed, a second pair."""

    goal: str
    plain: Record
    again: Record | None = None
    plain_again: Record | None = None
