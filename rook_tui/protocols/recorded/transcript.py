"""What every recorded format is read into: words, requests and results in one order, which then become a record."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rook_tui import limits
from rook_tui.domain.agent import Tool
from rook_tui.domain.record import UNNAMED_TOOL, Call, CallStatus, Record, TimelineEvent, Turn
from rook_tui.domain.recorded import RecordedConversation, Unreadable
from rook_tui.protocols.json_values import within_nesting
from rook_tui.protocols.refusals import never_ran
from rook_tui.protocols.timeline import thinking_apart

RESULT_WITHOUT_CALL = "it holds a tool's result without the call"
TOO_DEEP = f"it is nested more than {limits.NESTING} levels deep, which is the limit"


class Words(NamedTuple):
    role: Literal["system", "user", "agent", "thinking"]
    text: str
    speaker: str | None = None


class Request(NamedTuple):
    """The model asked for a tool."""

    id: str
    name: str
    arguments: Any
    speaker: str | None = None


class Result(NamedTuple):
    """The end of a call. A `value` of None means that the recording does not hold what the tool returned."""

    id: str
    name: str
    value: Any
    failed: bool = False
    status: CallStatus = "executed"


class Gap(NamedTuple):
    """Something is missing here. The clause says what."""

    clause: str


Entry = Words | Request | Result | Gap


@dataclass(slots=True)
class Transcript:
    id: str
    origin: str
    entries: list[Entry] = field(default_factory=list)
    tools: tuple[Tool, ...] = ()

    def conversation(self) -> RecordedConversation | Unreadable:
        try:
            record = record_of(self.id, self.entries)
        except RecursionError:
            return Unreadable(self.origin, TOO_DEEP)
        if not record.turns:
            return Unreadable(self.origin, record.partial or "it holds no message from a user or an agent, and no call")
        return RecordedConversation(self.id, self.origin, record, self.tools)


def record_of(name: str, entries: Iterable[Entry]) -> Record:
    """Raises RecursionError for a value that is nested past the limit, since the record could not be saved."""
    builder = _Builder()
    for entry in entries:
        if isinstance(entry, Words):
            builder.say(entry)
        elif isinstance(entry, Request):
            builder.request(entry)
        elif isinstance(entry, Result):
            builder.settle(entry)
        else:
            builder.gaps[entry.clause] = None
    return Record(
        scenario_id=name,
        trace_trusted=True,
        profile_works=True,
        prompt="\n\n".join(builder.prompts),
        partial=", and ".join(list(builder.gaps)[:3]) or None,
        turns=[_turn(events) for events in builder.turns],
    )


class _Builder:
    def __init__(self) -> None:
        self.turns: list[list[TimelineEvent]] = []
        self.prompts: dict[str, None] = {}
        self.gaps: dict[str, None] = {}
        self._waiting: dict[int, tuple[Call, TimelineEvent, list[TimelineEvent]]] = {}
        """The unanswered calls in order, each with its event and its turn."""
        self._by_id: dict[str, list[int]] = {}

    def _events(self) -> list[TimelineEvent]:
        """An agent that speaks first does so in a turn with no message from the user."""
        if not self.turns:
            self.turns.append([TimelineEvent(kind="user")])
        return self.turns[-1]

    def say(self, words: Words) -> None:
        role, text, speaker = words
        if role == "user":
            self.turns.append([TimelineEvent(kind="user", text=text)])
        elif role == "system":
            self.prompts[text] = None
        elif role == "thinking":
            self._events().append(TimelineEvent(kind=role, text=text, speaker=speaker, private=True))
        elif "think" in text:
            self._events().extend(thinking_apart(TimelineEvent(kind=role, text=text, speaker=speaker)))
        else:
            self._events().append(TimelineEvent(kind=role, text=text, speaker=speaker))

    def request(self, request: Request) -> None:
        name, arguments = request.name or UNNAMED_TOOL, within_nesting(request.arguments)
        call = Call(id=request.id or None, name=name, arguments=arguments, status="requested")
        event, events = TimelineEvent(kind="call", call=call, speaker=request.speaker), self._events()
        events.append(event)
        self._waiting[id(call)] = (call, event, events)
        self._by_id.setdefault(request.id, []).append(id(call))

    def settle(self, result: Result) -> None:
        if (key := self._asked_for(result)) is None:
            self.gaps[RESULT_WITHOUT_CALL] = None
            self.request(Request(result.id, result.name, None))
            key = self._by_id[result.id].pop()
        call, event, events = self._waiting.pop(key)
        if events is not self.turns[-1]:
            # It waited for the user, as a call that needs approval does, so it ran in this turn.
            events[:] = [other for other in events if other is not event]
            self.turns[-1].append(event)
        value = within_nesting(result.value)
        notice = value.get("error") if isinstance(value, dict) and len(value) == 1 else value
        call.result, call.status = value, "rejected" if isinstance(notice, str) and never_ran(notice) else result.status
        if result.failed and call.status == "executed":
            call.failed = True

    def _asked_for(self, result: Result) -> int | None:
        """The latest unanswered call with its id. Where either side has no id, the first with its name."""
        if result.id and (same := self._by_id.get(result.id)):
            return same.pop()
        candidates = self._by_id.get("", ()) if result.id else self._waiting
        fitting = [key for key in candidates if result.name in ("", self._waiting[key][0].name)]
        if not fitting:
            return None
        key = next((key for key in fitting if self._waiting[key][2] is self.turns[-1]), fitting[-1])
        self._by_id[self._waiting[key][0].id or ""].remove(key)
        return key


def _turn(events: list[TimelineEvent]) -> Turn:
    """The reply is what the agent said after its last call, or else the last thing that it said."""
    calls: list[Call] = []
    closing: list[str] = []
    last = ""
    for event in events:
        if event.call:
            calls.append(event.call)
            closing = []
        elif event.kind == "agent":
            closing.append(last := event.text)
    return Turn(user=events[0].text, reply="\n".join(closing) or last, calls=calls, events=events)
