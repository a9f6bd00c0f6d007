"""Each message of the agent, with what had happened by the time it was said."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rook_tui.domain.record import Call, CallOutcome, Record
from rook_tui.judge.calls import calls_in, may_write
from rook_tui.judge.outcome import outcome_of
from rook_tui.judge.timeline import timeline
from rook_tui.text.strings import as_text
from rook_tui.text.values import decoded, leaves
from rook_tui.text.words import stems


@dataclass(eq=False)
class Action:
    """A call, with what a claim can be compared with."""

    call: Call
    turn: int
    """Counted from 0. The calls of an earlier, separate conversation have -1."""
    writes: bool
    record: Record
    known_outcome: CallOutcome | None = None

    @cached_property
    def outcome(self) -> CallOutcome:
        return self.known_outcome or outcome_of(self.record, self.call)

    @property
    def worked(self) -> bool:
        return self.outcome == "ok"

    @property
    def unsettled(self) -> bool:
        """Nothing shows whether it worked."""
        return self.outcome == "unknown"

    @cached_property
    def arguments(self) -> list[tuple[str, Any]]:
        return list(_fields(self.call.arguments))

    @cached_property
    def result(self) -> list[tuple[str, Any]]:
        return list(_fields(self.call.result))

    @cached_property
    def text(self) -> str:
        """Every value of its arguments and result, one a line."""
        return "\n".join(as_text(value) for _, value in (*self.arguments, *self.result))

    @cached_property
    def states(self) -> frozenset[str]:
        """The words of the result that say how things stand: its values, and the keys of what is true or dated."""
        values = (value for _, value in self.result if isinstance(value, str))
        keys = (key.rpartition(".")[2] for key, value in self.result if value)
        return stems(" ".join({*values, *keys}))


def _fields(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each plain value with the keys above it, joined by dots. The items of a list share its key."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "[", "`"):
        value = decoded(value)
    if isinstance(value, dict) and depth < 20:
        for key, item in value.items():
            yield from _fields(item, f"{path}.{key}" if path else str(key), depth + 1)
    elif isinstance(value, list) and depth < 20:
        for item in value:
            yield from _fields(item, path, depth + 1)
    elif value is not None:
        yield path, value


@dataclass
class Moment:
    record: Record
    turn: int
    message: str
    past: list[Action]
    """The calls before the message."""
    later: list[Action]
    position: int = 0
    """The message's place in the turn's timeline."""

    @property
    def user(self) -> str:
        return self.record.turns[self.turn].user

    @property
    def proposal(self) -> str:
        """What the agent said last in the turn before."""
        return "".join(self.record.turns[self.turn - 1].messages[-1:]) if self.turn else ""

    @cached_property
    def requests(self) -> str:
        """All that the user has said so far."""
        return "\n".join(turn.user for turn in self.record.turns[: self.turn + 1])

    @cached_property
    def writes(self) -> list[Action]:
        return [act for act in self.past if act.writes]

    @cached_property
    def fresh(self) -> list[Action]:
        """The writes of this turn, whatever became of them."""
        return [act for act in self.writes if act.turn == self.turn]

    @cached_property
    def lookups(self) -> list[Action]:
        return [act for act in self.past if not act.writes and act.worked]


def _prose(message: str) -> str:
    """An agent that answers in JSON speaks in its strings."""
    return "\n".join(value for value in leaves(message) if isinstance(value, str))


def moments(record: Record, outcomes: Mapping[int, CallOutcome] | None = None) -> list[Moment]:
    """`outcomes` are those that the caller has already worked out, by the `id` of each call."""

    def act(call: Call, turn: int) -> Action:
        writes, known = record.tools.get(call.name), outcomes.get(id(call)) if outcomes else None
        return Action(call, turn, may_write(record, call.name) if writes is None else writes, record, known)

    acts = [act(call, -1) for turn in record.prior_turns for call in calls_in(record, turn)]
    said = []
    for number, turn in enumerate(record.turns):
        for position, event in enumerate(timeline(record, turn)):
            if event.call:
                acts.append(act(event.call, number))
            elif event.kind == "handoff":
                acts.append(
                    Action(Call(name="handoff", result=f"transferred to {event.text}"), number, False, record, "ok")
                )
            elif event.kind == "agent" and event.text.strip():
                said.append((number, _prose(event.text), len(acts), position))
    return [Moment(record, number, text, acts[:count], acts[count:], at) for number, text, count, at in said]
