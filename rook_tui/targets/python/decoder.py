"""Reading the host's events into a turn's timeline."""

import json
from typing import Any

from rook_tui.domain.record import Tap
from rook_tui.protocols.answer import Answer, word
from rook_tui.protocols.chat_messages import is_conversation
from rook_tui.protocols.decoder import Decoder, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.read import read_answer
from rook_tui.protocols.refusals import never_ran
from rook_tui.protocols.timeline import Timeline
from rook_tui.protocols.usage import total, usage_from
from rook_tui.text.strings import as_text


class HostTimeline(Timeline):
    def withdraw(self, key: str) -> None:
        """Words that were streamed and never reached the user become private thinking, in the same place."""
        if event := self._by_key.pop(("agent", key), None):
            event.kind, event.private = "thinking", True
            self._changed[id(event)] = event


class HostDecoder(Decoder):
    """A stream is the host's events. A whole response is the data that a function returned."""

    name = "python"
    title = "a Python object"
    via = "framework"

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self.timeline: HostTimeline = HostTimeline(turn.pending, self.via)
        self.shows_calls = False
        self._returned: Answer | None = None
        self._yielded: list[Any] = []
        self._structured = False

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        if not self.answer.streamed:
            self._returned = self._read_data(event.data)
        elif isinstance(data := event.data, dict):
            kind = word(data.get("type"))
            if kind in ("text", "thinking", "withdrawn", "returned", "yielded", "structured"):
                self._read_words(kind, data)
            elif kind in ("call", "status", "result", "handoff"):
                self._read_action(kind, data)
            else:
                self._read_progress(kind, data)

    def _read_data(self, value: Any) -> Answer:
        is_message = isinstance(value, dict) and "content" in value and is_conversation([value])
        return read_answer(json.dumps([value] if is_message else value), sent=self.turn.sent)

    def _read_words(self, kind: str, data: dict[str, Any]) -> None:
        text, key, value = word(data.get("text")), word(data.get("id")), data.get("value")
        speaker, whole = word(data.get("speaker")) or None, bool(data.get("whole"))
        if kind == "text":
            self.timeline.say(text, key, speaker=speaker, replace=whole)
        elif kind == "thinking":
            self.timeline.think(text, key, speaker=speaker, replace=whole, private=True)
        elif kind == "withdrawn":
            self.timeline.withdraw(key)
        elif kind == "structured":
            self._structured = True
        elif value is None:
            return
        elif kind == "returned":
            self.timeline.say(value if isinstance(value, str) else self._read_data(value).reply, "returned")
        else:
            self._yielded.append(value)
            if isinstance(value, str):
                self.timeline.say(value, "yielded")

    def _read_action(self, kind: str, data: dict[str, Any]) -> None:
        call_id, speaker = word(data.get("id")), word(data.get("speaker")) or None
        if kind == "handoff":
            self.timeline.hand_off(word(data.get("to")), speaker=speaker)
        elif kind == "call":
            self.timeline.call(call_id, word(data.get("name")), data.get("arguments"), speaker=speaker)
        elif call := self.timeline.unanswered(call_id):
            if kind == "status":
                self.timeline.update(call, status="executed" if data.get("status") == "executed" else "requested")
            elif data.get("status") == "rejected" or never_ran(as_text(data.get("result"))):
                self.timeline.settle(call, data.get("result"), status="rejected")
            elif data.get("status") == "requested":
                self.timeline.settle(call, data.get("result"), status="requested")
            else:
                self.timeline.settle(call, data.get("result"), failed=bool(data.get("failed")))

    def _read_progress(self, kind: str, data: dict[str, Any]) -> None:
        answer = self.answer
        if kind == "begin" and data.get("sees_calls"):
            self.shows_calls, answer.tap = True, Tap(via="framework")
        elif kind == "asked":
            answer.add_asked(word(data.get("name")), data.get("arguments"))
        elif kind == "usage":
            answer.usage = total([answer.usage, usage_from(data)])
        elif kind == "note" and word(data.get("text")) not in answer.notes:
            answer.notes.append(word(data.get("text")))
        elif kind == "end":
            answer.ending, answer.error = "end", word(data.get("error"))

    def reply(self) -> str:
        """Structured output stands alone, so that it can be read as JSON."""
        return "\n".join(self.timeline.messages[-1:] if self._structured else self.timeline.closing_messages)

    def result(self) -> Answer:
        if self._returned:
            return self._returned
        texts = [piece for piece in self._yielded if isinstance(piece, str)]
        if (
            len(texts) > 2
            and all(later.startswith(texts[at]) for at, later in enumerate(texts[1:]))
            and texts[0] != texts[-1]
        ):
            self.timeline.say(texts[-1], "yielded", replace=True)  # Each piece repeats all the text so far.
        if data := [piece for piece in self._yielded if not isinstance(piece, str)]:
            self._add_yielded(data)
        return super().result()

    def _add_yielded(self, data: list[Any]) -> None:
        """A generator's data is new messages, one reply or a stream of events. Calls in it are only reported."""
        if len(data) == 1 or (
            is_conversation(data) and all("content" in piece for piece in data if isinstance(piece, dict))
        ):
            inner = self._read_data(data[0] if len(data) == 1 else data)
        else:
            lines = "".join(f"{json.dumps(piece)}\n" for piece in data)
            inner = read_answer(lines, sent=self.turn.sent, content_type="application/x-ndjson")
        spoke = bool(self.timeline.messages)
        for number, event in enumerate(inner.events):
            if event.call:
                self.timeline.add(event.call)
            elif event.kind == "agent" and not spoke:
                self.timeline.say(event.text, number)
            elif event.kind == "thinking":
                self.timeline.think(event.text, number)
        self.shows_calls, self.answer.usage = inner.calls is not None, inner.usage
        self.answer.error = self.answer.error or inner.error
