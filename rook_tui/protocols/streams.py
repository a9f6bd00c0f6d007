"""Inferring the reply and the calls from a stream of an application's own making."""

import re
from typing import Any

from rook_tui.protocols.answer import OWN_JSON, OWN_STREAM, Answer, member, pick, plain_key, text_of, word
from rook_tui.protocols.calls import Trace, calls_from
from rook_tui.protocols.chat_messages import read_blocks
from rook_tui.protocols.frames import Event
from rook_tui.protocols.infer import ID_KEYS, error_in, infer, is_id, names_the_reply
from rook_tui.protocols.timeline import Timeline
from rook_tui.protocols.usage import usage_from
from rook_tui.text.strings import as_text

_END = re.compile(r"(?:(?:run|turn|stream|message|workflow|response|agent)?(?:done|end|finish(?:ed)?|completed?|stop))")
_FINAL = re.compile(r"final(?:answer|output|response|message|result)?|result")
_SILENT = re.compile(
    r"^(?:user|human)\b|\b(?:think|thought|reason|debug|status|progress|heartbeat|meta|source|step)|\b(?:logs?|ping|info)\b"
)
# After these, more messages or calls may follow in the same turn.
_ENDS_ONE_MESSAGE = re.compile(r"message|response|agent|final|result")
_THINKING = re.compile(r"think|thought|reason")
_PIECES = ("delta", "token", "textdelta", "chunk", "text", "content", "answer", "response", "message", "output", "data")
_OPENS_A_RUN = ("start", "runstarted", "workflowstarted")


def add_envelope(events: list[Event], answer: Answer) -> None:
    """An error or a conversation's id, in whichever event the application put it."""
    decoded_error = answer.error
    for event in events:
        data = member(event.data)
        if "error" in (event.name, data.get("type"), data.get("event")) or data.get("type") == "RUN_ERROR":
            answer.error = error_in(data) or as_text(pick(data, "message", "errortext", "data") or event.data)
        elif data.keys() == {"error"}:
            answer.error = error_in(data)
        for name, value in data.items() if not answer.conversation_id else ():
            if plain_key(name) in ID_KEYS and is_id(value):
                answer.conversation_id, answer.conversation_key = value, name
    answer.error = decoded_error or answer.error


class InferredStream:
    def __init__(self, sent: str | None) -> None:
        self.timeline = Timeline()
        self._answer = Answer(shape=OWN_STREAM, streamed=True)
        self._sent, self._trace = sent, Trace(self.timeline)
        self._pieces: list[str] = []
        self._final = ""
        self._must_end = self._has_objects = self._has_bare_text = self._repeated_until_now = False
        self._each_repeats_the_last = True
        self.failed = self._latest_is_content = False

    @property
    def ended(self) -> bool:
        ending = plain_key(self._answer.ending)
        return self.failed or bool(ending and not _ENDS_ONE_MESSAGE.match(ending))

    @property
    def has_answered(self) -> bool:
        """Whether the latest event could be the end of a reply, unlike a status or a call."""
        return self._latest_is_content

    @property
    def awaits_end(self) -> bool:
        return self._must_end and not self._answer.ending

    def read(self, event: Event) -> None:
        if isinstance(event.data, dict):
            if self._has_bare_text and not self._has_objects:
                # Among objects, bare text is a log.
                self._pieces = []
                self.timeline.say("", replace=True)
            self._has_objects = True
            self._read_object(event.name, event.data)
        elif event.name or event.data == "[DONE]":
            self._read_text(event.name, as_text(event.data))
        elif not self._has_objects:
            self._has_bare_text = True
            self._say(as_text(event.data))

    def _say(self, piece: str) -> None:
        if not piece:
            return
        self._latest_is_content = True
        if self._pieces and not piece.startswith(self._pieces[-1]):
            self._each_repeats_the_last = False
        self._pieces.append(piece)
        if self._repeats:
            self.timeline.say(piece, replace=True)
        elif self._repeated_until_now:
            self.timeline.say("".join(self._pieces), replace=True)
        else:
            self.timeline.say(piece)
        self._repeated_until_now = self._repeats

    @property
    def _repeats(self) -> bool:
        """Whether each event holds all the text so far. Equal pieces alone, as in "ha", "ha", do not show that."""
        pieces = self._pieces
        return (
            self._each_repeats_the_last
            and len(pieces) > 1
            and len(pieces[-1]) > len(pieces[0])
            and bool(pieces[0].strip())
        )

    def answer(self) -> Answer:
        answer, joined = self._answer, self._pieces[-1] if self._repeats else "".join(self._pieces)
        # A last event may repeat the whole reply, or only say something like "finished".
        answer.reply = self._final if self._final.startswith(joined) else joined
        answer.events = self.timeline.finished()
        listed = answer.calls or []
        answer.calls = listed if listed and len(listed) >= len(self._trace.calls) else self._trace.calls or answer.calls
        answer.cut = self._must_end and not answer.ending
        return answer

    def _read_text(self, label: str, text: str) -> None:
        kind = plain_key(label)
        if text == "[DONE]" or _END.fullmatch(kind):
            self._answer.ending = kind or text
        elif _FINAL.fullmatch(kind):
            self._final = text
        elif _THINKING.search(kind):
            self.timeline.think(text)
        elif not _is_silent(label) and not re.search("tool|error|start", kind):
            self._say(text)

    def _read_object(self, name: str, data: dict[str, Any]) -> None:
        answer = self._answer
        label = word(pick(data, "type", "event", "kind")) or name
        kind = plain_key(label)
        self.failed = self.failed or kind == "error" or data.keys() == {"error"}
        self._latest_is_content = not kind or (self._latest_is_content and "tool" not in kind)
        if kind and answer.calls is None:
            # Where events have types, a call would be one of them. That is trusted only once one has been seen.
            answer.calls = []
        self._must_end = self._must_end or kind in _OPENS_A_RUN or data.get("done") is False
        answer.usage = usage_from(pick(data, "usage") or member(data, "metadata").get("usage")) or answer.usage
        if _END.fullmatch(kind) or data.get("done") is True or _FINAL.fullmatch(kind):
            answer.ending, self._latest_is_content = label or "done", True
            self._read_last(data, certain=bool(_FINAL.fullmatch(kind)))
        elif re.search("tool|function", kind) or (not kind and pick(data, "tool", "toolcall", "toolname")):
            self._read_tool(kind, data)
        elif kind == "usage":
            answer.usage = usage_from(data) or usage_from(data.get("data")) or answer.usage
        elif _THINKING.search(kind):
            self.timeline.think(word(pick(data, *_PIECES)))
        elif not _is_silent(label) and "error" not in kind and data.get("role") != "user" and "level" not in data:
            self._read_piece(data)

    def _read_piece(self, data: dict[str, Any]) -> None:
        piece = pick(data, *_PIECES, "reply")
        self._say(text_of(pick(piece, *_PIECES) if "chunk" in member(piece) else piece))
        listed = pick(data, "toolcalls", "calls", "steps") or pick(member(piece), "toolcalls")
        for call in calls_from(listed) or ():
            self.timeline.add(call)
        read_blocks(member(piece).get("parts"), self._trace)

    def _read_last(self, data: dict[str, Any], *, certain: bool) -> None:
        whole, answer = infer(data, self._sent), self._answer
        answer.usage = whole.usage or answer.usage
        if whole.calls is not None and len(whole.calls) >= len(self._trace.calls):
            answer.calls = whole.calls
        reply = (
            ""
            if whole.paths.get("result") == "$" or pick(data, "finishreason", "donereason") == whole.reply
            else whole.reply
        )
        if certain or whole.shape != OWN_JSON:
            self._final, self._pieces = reply, [] if reply else self._pieces
        elif data.get("done") is True and "".join(self._pieces).strip() not in reply:
            self._say(text_of(pick(data, *_PIECES)))
        elif names_the_reply(whole.paths.get("result", "")) and not _overlap(reply, "".join(self._pieces)):
            self._say(reply)
        elif not self._final:
            self._final = reply

    def _read_tool(self, kind: str, data: dict[str, Any]) -> None:
        trace, data = self._trace, {**data, **member(data, "data")}
        call_id = pick(data, "toolcallid", "callid", "id")
        known = None if call_id is None else self.timeline.unanswered(call_id)
        identified = known if known and known.id else None
        if re.search("result|output|response|observation|error|denied", kind) or (
            re.search("end|complete|finish", kind) and not identified
        ):
            if not trace.settle({**data, "status": "denied"} if "denied" in kind else data):
                trace.add(data)
        elif identified is None:
            trace.add(data)
        elif "delta" in kind or kind.endswith("args"):
            self.timeline.add_arguments(identified, word(pick(data, "delta", "inputtextdelta")))
        else:
            if arguments := pick(data, "input", "args", "arguments"):
                self.timeline.update(identified, arguments=arguments)
            if pick(data, "result", "output") is not None:
                trace.settle({**data, "call_id": call_id})


def _is_silent(label: str) -> bool:
    """Whether an event of this type is about the agent's work, and is no part of what it says."""
    return _SILENT.search(re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", label).lower()) is not None


def _overlap(one: str, other: str) -> bool:
    one, other = "".join(one.split()), "".join(other.split())
    return one in other or one.startswith(other)
