"""Vercel's AI SDK: the UI message stream of version 5 and later, and the data stream of version 4.

A UI message stream is server-sent events, each a typed chunk. A data stream has a part on each line, such as `0:"Hi"`.
Its parts are turned into the chunks that replaced them, so that both are read in one way.
"""

import re
from typing import Any, ClassVar

from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call
from rook_tui.protocols import ai_sdk_chat
from rook_tui.protocols.answer import AT_TOKEN_LIMIT, member, pick, plain_key, word
from rook_tui.protocols.decoder import Decoder, Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.infer import ID_KEYS, error_in, is_id
from rook_tui.protocols.usage import usage_from
from rook_tui.text.json_data import NOT_JSON, Json, parse_json
from rook_tui.text.strings import as_text

_DATA_STREAM_LINE = re.compile(r'[0-9a-k]:["{\[]')
# For each type of chunk that tells this format from others, a field that the SDK's server-side streams name otherwise.
_TELLING_FIELDS = {
    "text-delta": "delta",
    "reasoning-delta": "delta",
    "tool-input-start": "toolCallId",
    "tool-input-available": "toolCallId",
    "tool-input-error": "toolCallId",
    "tool-output-available": "toolCallId",
    "tool-output-error": "toolCallId",
    "tool-output-denied": "toolCallId",
    "error": "errorText",
}
_NOTES = {
    "length": AT_TOKEN_LIMIT,
    "content-filter": "The model's content filter stopped the reply.",
}


class AiSdkDecoder(Decoder):
    name = "ai-sdk"
    title = "AI SDK"
    example_body: ClassVar[Any] = {
        "id": "{{session}}",
        "trigger": "submit-message",
        "messages": [{"role": "user", "parts": [{"type": "text", "text": "{{goal}}"}]}],
    }

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self._message = ai_sdk_chat.AssistantMessage(turn)
        self._begun = False
        self._is_data_stream = False
        self._must_end = False
        self._last_line_broken = False
        self._declined: list[Call] = []
        self._refused: set[str] = set()
        self._shown_data: dict[object, Any] = {}
        self._blocks: dict[tuple[str, str], object] = {}

    @classmethod
    def recognises(cls, event: Event) -> bool:
        if isinstance(event.data, str):
            return event.data[:2] in ("0:", "9:", "b:", "f:", "3:") and bool(_as_chunk(event.data))
        chunk = member(event.data)
        telling = _TELLING_FIELDS.get(word(chunk.get("type")))
        if telling == "delta" and "id" not in chunk:
            return False  # Home-made streams borrow the name `text-delta`, and give their blocks no id.
        return isinstance(chunk.get(telling), str) if telling else chunk == {"type": "start-step"}

    @classmethod
    def continues(cls, profile: Profile) -> bool:
        if profile.conversation and profile.conversation.send_as not in (None, "history"):
            return False
        return ai_sdk_chat.is_chat(member(cls._body_of(profile)))

    @classmethod
    def prepare(cls, request: Request, turn: TurnState) -> list[Request]:
        ai_sdk_chat.join_chat(member(request.body), turn)
        return []

    def read(self, event: Event) -> None:
        if event.data == "[DONE]" and self._begun:
            self.answer.ending = self.answer.ending or "[DONE]"
        elif isinstance(event.data, str):
            chunk = _as_chunk(event.data)
            self._last_line_broken = not chunk and not _is_whole_line(event.data)
            if chunk:
                self._is_data_stream = True
                # Some of version 4's adapters send nothing but text, with no part to end it.
                self._must_end = self._must_end or chunk["type"] == "start-step"
                self._read_chunk(chunk)
        elif (chunk := member(event.data)).get("type"):
            self._must_end = True
            self._read_chunk(chunk)

    def _read_chunk(self, chunk: Json) -> None:
        kind = word(chunk["type"])
        if not self._begun:
            self._begun = True
            waiting = (self.timeline.unanswered(call_id) for call_id in ai_sdk_chat.declined_calls(self.turn))
            self._declined = [call for call in waiting if call]
        if kind.startswith(("text-", "reasoning-")):
            self._read_words(kind, chunk)
        elif kind.startswith("tool-input-"):
            self._read_call(kind, chunk)
        elif kind.startswith("tool-"):
            self._read_outcome(kind, chunk)
        elif kind.startswith("data-"):
            self._read_data(kind, chunk)
        else:
            self._read_lifecycle(kind, chunk)
        self._message.take(kind, chunk)

    def _read_words(self, kind: str, chunk: Json) -> None:
        """A block's id is unique only while the block is open: many models call each of theirs "0"."""
        sort, _, stage = kind.partition("-")
        block = (sort, word(chunk.get("id")))
        if stage == "delta":
            add = self.timeline.say if sort == "text" else self.timeline.think
            add(word(chunk.get("delta")), self._blocks.setdefault(block, object()))
        else:
            self._blocks.pop(block, None)

    def _read_call(self, kind: str, chunk: Json) -> None:
        call_id, name = word(chunk.get("toolCallId")), word(chunk.get("toolName"))
        call = self.timeline.unanswered(call_id) if call_id else None
        if call is None:
            if not name:
                return
            call = self.timeline.call(call_id, name)
            self._refused.discard(call_id)
        if kind == "tool-input-delta":
            self.timeline.add_arguments(call, word(chunk.get("inputTextDelta")))
        elif "input" in chunk:
            self.timeline.update(call, arguments=chunk["input"])
        if kind == "tool-input-error":
            self.timeline.settle(call, chunk.get("errorText"), status="rejected")
            self._refused.add(call_id)

    def _read_outcome(self, kind: str, chunk: Json) -> None:
        call_id = word(chunk.get("toolCallId")) or self._message.call_awaiting(word(chunk.get("approvalId")))
        if not call_id or (call_id in self._refused and kind != "tool-output-available"):
            return  # An invalid input may be followed by an output error, and a refusal by a denial.
        if (call := self.timeline.call_for_result(call_id)) is None:
            return
        if kind == "tool-output-denied" or (kind == "tool-approval-response" and chunk.get("approved") is False):
            self.timeline.settle(call, chunk.get("reason"), status="rejected")
            self._refused.add(call_id)
        elif kind == "tool-output-error":
            self.timeline.settle(call, chunk.get("errorText"), failed=True)
        elif kind == "tool-output-available" and chunk.get("preliminary") is True:
            self.timeline.update(call, status="executed")
        elif kind == "tool-output-available":
            self.timeline.settle(call, chunk.get("output"))

    def _read_data(self, kind: str, chunk: Json) -> None:
        """A part of the application's own, which a later one with the same id replaces."""
        if not chunk.get("transient") and chunk.get("data") is not None:
            self._shown_data[(kind, known) if (known := word(chunk.get("id"))) else object()] = chunk["data"]

    def _read_lifecycle(self, kind: str, chunk: Json) -> None:
        answer, metadata = self.answer, member(chunk, "messageMetadata")
        answer.usage = usage_from(chunk.get("usage") or pick(metadata, "totalusage", "usage")) or answer.usage
        for key, value in {**metadata, **chunk}.items():
            if plain_key(key) in ID_KEYS and is_id(value):
                answer.conversation_id, answer.conversation_key = value, key
        if kind in ("start-step", "reset-step"):
            self._blocks.clear()
        elif kind == "error":
            said = as_text(chunk.get("errorText") or "") or error_in(chunk)
            answer.error = answer.error or said or "The stream reported an error."
        elif kind == "abort":
            answer.error = answer.error or f"The run was aborted. {word(chunk.get('reason'))}".strip()
        elif kind == "finish":
            answer.ending, reason = "finish", word(chunk.get("finishReason"))
            if reason == "error":
                answer.error = answer.error or "The model stopped with an error."
            elif reason in _NOTES:
                answer.notes.append(_NOTES[reason])

    def finish(self) -> None:
        if self._must_end or not self._is_data_stream:
            super().finish()
        self.answer.cut = self.answer.cut or (self._is_data_stream and self._last_line_broken)
        for call in self._declined:
            if call.status == "requested" and not self.answer.cut:
                self.timeline.settle(call, None, status="rejected")
        if not self.timeline.messages:
            for key, data in self._shown_data.items():
                self.timeline.say(as_text(data), key)
        if self._begun:
            self._message.remember(data_stream=self._is_data_stream)


def _is_whole_line(line: str) -> bool:
    return bool(_DATA_STREAM_LINE.match(line)) and parse_json(line[2:]) is not NOT_JSON


def _as_chunk(line: str) -> Json | None:
    """A data stream's line, as the chunk that says the same in a UI message stream."""
    if not _DATA_STREAM_LINE.match(line):
        return None
    match line[0], parse_json(line[2:]):
        case "0", str(text):
            return {"type": "text-delta", "delta": text}
        case "g", str(text):
            return {"type": "reasoning-delta", "delta": text}
        case "3", str(text):
            return {"type": "error", "errorText": text}
        case "f", {"messageId": _}:
            return {"type": "start-step"}
        case "b", {"toolCallId": _} as part:
            return {**part, "type": "tool-input-start"}
        case "c", {"toolCallId": call_id, "argsTextDelta": piece}:
            return {"type": "tool-input-delta", "toolCallId": call_id, "inputTextDelta": piece}
        case "9", {"toolCallId": _} as part:
            return {**part, "type": "tool-input-available", "input": part.get("args")}
        case "a", {"toolCallId": call_id} as part:
            return {"type": "tool-output-available", "toolCallId": call_id, "output": part.get("result")}
        case "d", dict(part):
            return {**part, "type": "finish"}
    return None
