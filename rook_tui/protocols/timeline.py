"""Building one turn's events in order, from the pieces in which they arrive."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Literal

from rook_tui.domain.record import UNNAMED_TOOL, Call, CallStatus, TimelineEvent, Via
from rook_tui.protocols.json_values import as_data

_OPENS_THINKING = re.compile(r"<(think|thinking)>")
# Some chat templates put the opening tag in the prompt, so that only the closing one is in the reply.
_ONLY_CLOSES_THINKING = re.compile(r"\n</think>[ \t]*\n")


class Timeline:
    """Words are gathered under a key, usually their message's id. With no key they continue the latest event."""

    def __init__(self, pending: Sequence[Call] = (), via: Via = "trace") -> None:
        """`pending` are the calls of earlier turns that still await a result."""
        self.now_ms = 0.0
        self._via = via
        self._events: list[TimelineEvent] = []
        self._by_key: dict[tuple[str, Hashable], TimelineEvent] = {}
        self._pieces: dict[int, list[str]] = {}
        self._changed: dict[int, TimelineEvent] = {}
        self._call_events: dict[int, TimelineEvent] = {}
        self._unanswered: list[Call] = []
        self._earlier = list(pending)

    def say(self, text: str, key: Hashable = None, *, speaker: str | None = None, replace: bool = False) -> None:
        """Add to a message of the agent's. With `replace`, the text is all of that message."""
        self._add_words("agent", text, key, speaker, replace, private=False)

    def think(
        self,
        text: str,
        key: Hashable = None,
        *,
        speaker: str | None = None,
        replace: bool = False,
        private: bool = False,
    ) -> None:
        self._add_words("thinking", text, key, speaker, replace, private)

    def hand_off(self, to: str, *, speaker: str | None = None) -> None:
        self._append(TimelineEvent(kind="handoff", text=to, speaker=speaker))

    def _add_words(
        self,
        kind: Literal["agent", "thinking"],
        text: str,
        key: Hashable,
        speaker: str | None,
        replace: bool,
        private: bool,
    ) -> None:
        event = self._by_key.get((kind, key))
        if key is None and event and (event is not self._events[-1] or event.speaker != speaker):
            event = None
        if event is None:
            if not text:
                return
            event = self._by_key[kind, key] = self._append(TimelineEvent(kind=kind, speaker=speaker, private=private))
        if replace:
            event.text, self._pieces[id(event)] = "", []
        self._pieces.setdefault(id(event), []).append(text)
        self._changed[id(event)] = event

    def call(
        self,
        call_id: Any,
        name: str,
        arguments: Any = None,
        *,
        status: CallStatus = "requested",
        speaker: str | None = None,
    ) -> Call:
        """A new call, which awaits its result. Arguments that are JSON in a string are decoded at the end."""
        known = None if call_id in (None, "") else str(call_id)
        return self.add(Call(id=known, name=name, arguments=arguments, status=status, via=self._via), speaker=speaker)

    def add(self, call: Call, *, speaker: str | None = None) -> Call:
        self._call_events[id(call)] = self._append(TimelineEvent(kind="call", call=call, speaker=speaker))
        if call.result is None:
            self._unanswered.append(call)
        return call

    def unanswered(self, call_id: Any = None, name: str | None = None) -> Call | None:
        """The latest unanswered call with this id. With no id, the first with this name, or the first of all.

        A call that an earlier turn left waiting joins this turn when it is asked for by its id.
        """
        if call_id in (None, ""):
            return next((call for call in self._unanswered if name in (None, call.name)), None)
        if found := next((call for call in reversed(self._unanswered) if call.id == str(call_id)), None):
            return found
        if earlier := next((call for call in reversed(self._earlier) if call.id == str(call_id)), None):
            self._earlier.remove(earlier)
            return self.call(earlier.id, earlier.name, earlier.arguments)
        return next((call for call in self._unanswered if call.id is None and name in (None, call.name)), None)

    def call_for_result(self, call_id: Any = None, name: str | None = None) -> Call | None:
        """The call that a result answers, or None if the result has come before.

        A result whose call was never shown still proves that a tool ran, so a call is added for it.
        """
        if call := self.unanswered(call_id, name):
            return call
        for known in self.calls:
            if known.id == str(call_id) if known.id and call_id else name in (None, known.name):
                return None
        return self.call(call_id, name or UNNAMED_TOOL)

    def add_arguments(self, call: Call, piece: str) -> None:
        """More of the text of a call's arguments."""
        event = self._call_events[id(call)]
        self._pieces.setdefault(id(event), []).append(piece)
        self._changed[id(event)] = event

    def update(self, call: Call, **fields: Any) -> None:
        """Set a call's `name`, `arguments` or `status`, leaving it unanswered."""
        event = self._call_events[id(call)]
        if "arguments" in fields:
            self._pieces.pop(id(event), None)
        for name, value in fields.items():
            setattr(call, name, value)
        self._changed[id(event)] = event

    def settle(self, call: Call, result: Any, *, failed: bool = False, status: CallStatus = "executed") -> None:
        """Give a call its result. `failed` is the protocol's own error flag."""
        self._unanswered = [other for other in self._unanswered if other is not call]
        self._call_events[id(call)].ended_ms = self.now_ms
        self.update(call, result=as_data(result), failed=failed and status == "executed", status=status)

    @property
    def calls(self) -> list[Call]:
        self._join_pieces()
        return [event.call for event in self._events if event.call]

    @property
    def pending(self) -> list[Call]:
        """The calls, of this turn or an earlier one, that were requested and have no result yet."""
        return [*self._earlier, *(call for call in self._unanswered if call.status == "requested")]

    @property
    def messages(self) -> list[str]:
        self._join_pieces()
        return [event.text for event in self._events if event.kind == "agent" and event.text]

    @property
    def closing_messages(self) -> list[str]:
        """What the agent said after its last call, or else the last thing that it said."""
        self._join_pieces()
        last_call = max((at for at, event in enumerate(self._events) if event.call), default=-1)
        after = [event.text for event in self._events[last_call + 1 :] if event.kind == "agent" and event.text]
        return after or self.messages[-1:]

    def take_changed(self) -> list[TimelineEvent]:
        """The events that are new or have changed since the last time."""
        self._join_pieces()
        changed, self._changed = list(self._changed.values()), {}
        return changed

    def finished(self) -> list[TimelineEvent]:
        for call in self.calls:
            call.arguments = as_data(call.arguments)
        return [event for event in self._events if event.text or event.call]

    def _append(self, event: TimelineEvent) -> TimelineEvent:
        event.at_ms = self.now_ms
        self._events.append(event)
        self._changed[id(event)] = event
        return event

    def _join_pieces(self) -> None:
        """Pieces wait in a list, since adding each to a long string would take quadratic time."""
        while self._pieces:
            key, pieces = self._pieces.popitem()
            event, text = self._changed[key], "".join(pieces)
            if event.call is None:
                event.text += text
            elif text:
                event.call.arguments = (event.call.arguments if isinstance(event.call.arguments, str) else "") + text


def without_thinking(text: str) -> str:
    """A reply's own words: with no `<think>` section."""
    parts = list(_sections(text))
    said = "".join(words for is_thinking, words in parts if not is_thinking)
    return said.strip() if len(parts) > 1 else said


def thinking_apart(event: TimelineEvent) -> list[TimelineEvent]:
    """The event, or one for each section of a message that has `<think>` tags."""
    if event.kind != "agent" or (parts := list(_sections(event.text))) == [(False, event.text)]:
        return [event]
    return [
        event.model_copy(update={"kind": "thinking" if is_thinking else "agent", "text": words.strip()})
        for is_thinking, words in parts
        if words.strip()
    ]


def _sections(text: str) -> Iterator[tuple[bool, str]]:
    """Whether each is thinking, and its words. A tag that is never closed counts only at the very start."""
    at = 0
    if "think" in text:
        if not _OPENS_THINKING.search(text) and (closing := _ONLY_CLOSES_THINKING.search(text)):
            yield True, text[: closing.start()]
            at = closing.end()
        while opening := _OPENS_THINKING.search(text, at):
            end = text.find(f"</{opening[1]}>", opening.end())
            if end < 0 and text[: opening.start()].strip():
                break
            yield False, text[at : opening.start()]
            yield True, text[opening.end() : end if end >= 0 else None]
            at = end + len(opening[0]) + 1 if end >= 0 else len(text)
    yield False, text[at:]
