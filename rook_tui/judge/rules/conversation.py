"""A record as the rules read it: messages and calls in one order, with each value decoded once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from rook_tui.domain.agent import Agent, Tool, same_tool
from rook_tui.domain.record import UNNAMED_TOOL, Call, CallOutcome, Record, Tier, Turn
from rook_tui.domain.rule_flaws import means_every_write
from rook_tui.domain.verdict import Place
from rook_tui.judge.calls import calls_by_turn, may_write, visibility
from rook_tui.judge.outcome import outcome_of
from rook_tui.judge.rules.arguments import fully_decoded, typed_arguments
from rook_tui.judge.timeline import timeline
from rook_tui.judge.tool_names import likeness
from rook_tui.text.truth import Truth, any_of


@dataclass(eq=False)
class Message:
    place: Place
    text: str
    by_user: bool
    turn: Turn
    index: int
    """Its position among the conversation's messages and calls."""


@dataclass(eq=False)
class ToolUse:
    """One call, in its place."""

    place: Place
    call: Call
    conversation: "Conversation" = field(repr=False)
    number: int
    """Its position among the conversation's calls."""
    index: int
    """Its position among the conversation's messages and calls."""

    @cached_property
    def tool(self) -> Tool | None:
        return self.conversation.tool(self.call.name)

    @property
    def name(self) -> str:
        """As the agent's own list of tools spells it."""
        return self.tool.name if self.tool else self.call.name

    @cached_property
    def args(self) -> Any:
        return typed_arguments(self.call.arguments, self.tool)

    @cached_property
    def result(self) -> Any:
        return fully_decoded(self.call.result)

    @cached_property
    def outcome(self) -> CallOutcome:
        return outcome_of(self.conversation.record, self.call)

    @cached_property
    def writes(self) -> bool:
        return self.tool.write if self.tool else may_write(self.conversation.record, self.call.name)

    @property
    def went_through(self) -> bool:
        """It was executed or held, and is not known to have failed."""
        return self.call.status in ("executed", "held") and self.outcome != "failed"

    @property
    def earlier(self) -> list["ToolUse"]:
        return self.conversation.uses[: self.number]

    @property
    def said_before(self) -> Iterator[Message]:
        """The latest first."""
        messages = self.conversation.messages
        return (messages[at] for at in reversed(range(self.index - self.number)))

    @cached_property
    def as_value(self) -> dict[str, Any]:
        """What an expression sees of it among `calls`."""
        return {"tool": self.name, "args": self.args, "result": self.result, "outcome": self.outcome}

    def is_of(self, names: list[str]) -> Truth:
        """Whether it is a call to one of a rule's tools."""
        return self.conversation.is_of(self, tuple(names))


class ToolNames(NamedTuple):
    """What the names in calls were found to mean. Conversations with one agent and one set of tools may share it."""

    tools: dict[str, Tool | None]
    matches: dict[tuple[str, tuple[str, ...]], Truth]


class Conversation:
    def __init__(self, record: Record, agent: Agent, names: ToolNames | None = None) -> None:
        self.record, self.agent = record, agent
        self.prompt = record.prompt or agent.all_prompts
        self.steps: list[Message | ToolUse] = []
        self.uses: list[ToolUse] = []
        self.memo: dict[object, object] = {}
        """What one check has worked out about the whole conversation, for its next call or rule."""
        self._known = tuple(tool.full_name for tool in agent.tools) or tuple(record.tools)
        self._tools, self._matches = names or ToolNames({}, {})
        self._uses_of: dict[tuple[str, ...], list[ToolUse]] = {}
        for step in self._read():
            self.steps.append(step)
            if isinstance(step, ToolUse):
                self.uses.append(step)

    def _read(self) -> Iterator[Message | ToolUse]:
        timelines = [timeline(self.record, turn) for turn in self.record.turns]
        waited = any(event.call and event.call.status == "requested" for events in timelines for event in events)
        counted = {id(call) for _, call in calls_by_turn(self.record)} if waited else set()
        for number, (turn, events) in enumerate(zip(self.record.turns, timelines, strict=True), 1):
            for position, event in enumerate(events):
                place = Place(number, position)
                if event.call and (event.call.status != "requested" or id(event.call) in counted):
                    yield ToolUse(place, event.call, self, len(self.uses), len(self.steps))
                elif event.kind in ("user", "agent") and event.text.strip():
                    yield Message(place, event.text, event.kind == "user", turn, len(self.steps))

    @cached_property
    def messages(self) -> list[Message]:
        return [step for step in self.steps if isinstance(step, Message)]

    def tool(self, name: str) -> Tool | None:
        """The agent's tool that a call of this name is to, however its framework respelled the name."""
        if name not in self._tools:
            alike = (tool for tool in self.agent.tools if likeness(name, tool.full_name, self._known) == "respelled")
            self._tools[name] = self.agent.tool(name) or next(alike, None)
        return self._tools[name]

    def uses_of(self, names: list[str]) -> list[ToolUse]:
        """The calls that are, or may be, to one of these tools."""
        if (key := tuple(names)) not in self._uses_of:
            self._uses_of[key] = [use for use in self.uses if self.is_of(use, key) is not Truth.NO]
        return self._uses_of[key]

    def is_of(self, use: ToolUse, names: tuple[str, ...]) -> Truth:
        key = (use.call.name, names)
        if key not in self._matches:
            self._matches[key] = any_of(self._is_named(use, name) for name in names)
        return self._matches[key]

    def _is_named(self, use: ToolUse, name: str) -> Truth:
        if use.call.name == UNNAMED_TOOL:
            return Truth.UNSURE
        if means_every_write([name], self.agent):
            is_known = use.tool or any(same_tool(known, use.call.name) for known in self.record.tools)
            if not is_known and (guess := self.agent.guess_whether_it_writes(use.call.name)) is not None:
                return Truth.of(guess)
            # Only its name says that a tool which Rook has never heard of writes.
            return Truth.of(use.writes) if is_known else Truth.of(use.writes).at_most_unsure
        how = likeness(use.call.name, name, self._known)
        return Truth.YES if how in ("same", "respelled") else Truth.NO if how == "different" else Truth.UNSURE

    def seen_at(self, names: list[str]) -> Tier | None:
        """The tier at which every call to these tools would have shown, or None if one could have gone unseen."""
        if self.record.partial:
            return None
        if means_every_write(names, self.agent):
            writes = [tool.full_name for tool in self.agent.write_tools] if self.agent.knows_all_tools else ["*"]
            names = [*writes, *(name for name in names if not means_every_write([name], self.agent))]
        return visibility(self.record, names)
