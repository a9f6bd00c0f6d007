"""OpenAI Chat Completions, which Azure OpenAI and most gateways and local servers speak too."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from rook_tui.domain.record import Call
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.model_api import HistoryEntry, ModelDecoder, PastCall, ToolResult, UserMessage, id_of
from rook_tui.protocols.usage import usage_from
from rook_tui.text.json_data import Json, objects

_OBJECTS = ("chat.completion", "chat.completion.chunk", "text_completion")
_OWN_FIELDS = frozenset(("id", "object", "created", "model", "choices", "usage", "error"))
_FAILED = ("error", "abort", "insufficient_system_resource")
_AT_THE_LIMIT = ("length", "model_length")


@dataclass
class _OpenCall:
    """A call whose arguments may still be arriving."""

    call: Call
    last_piece: str = ""

    def is_followed_by(self, call_id: str, name: str, arguments: Any) -> bool:
        """Some servers number every call 0, and some give no ids, so the index alone does not tell calls apart."""
        if call_id and self.call.id and call_id != self.call.id:
            return True
        if name and self.call.name and name != self.call.name:
            return True
        return bool(name) and self.last_piece.endswith("}") and word(arguments).startswith("{")


class OpenAiDecoder(ModelDecoder):
    name = "openai"
    title = "OpenAI Chat Completions"
    example_body: ClassVar[Any] = {"messages": [{"role": "user", "content": "{{goal}}"}]}
    endpoints = ("/chat/completions",)

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self._in_pieces = False
        # An agent behind this format usually runs its tools out of sight. It shows those that the request offers.
        self.shows_calls = bool(turn.request and member(turn.request.body).get("tools"))
        self._open: dict[str, _OpenCall] = {}
        self._slot = ""
        self._executed: dict[str, Call] = {}
        self._finish_reason = ""
        self._message = 0

    @classmethod
    def recognises(cls, event: Event) -> bool:
        data = event.data
        if not isinstance(data, dict) or not isinstance(data.get("choices"), list):
            return False
        return data.get("object") in _OBJECTS or any(
            isinstance(choice.get("message"), dict)
            or isinstance(choice.get("delta"), dict)
            or "finish_reason" in choice
            or ("text" in choice and data.keys() <= _OWN_FIELDS)
            for choice in objects(data["choices"])
        )

    def read(self, event: Event) -> None:
        if event.data == "[DONE]":
            self._read_done()
        data = member(event.data)
        if data.get("error"):
            self._report_error(data["error"])
        if usage := member(data, "usage") or member(data, "x_groq", "usage"):
            self.answer.usage = usage_from(usage) or self.answer.usage
        # Further choices are alternatives to the first, not more of it.
        choices = objects(data.get("choices"))
        if self.answer.streamed:
            choices = [choice for choice in choices if not choice.get("index")]
        if choices:
            self._read_choice(choices[0])

    def _read_choice(self, choice: Json) -> None:
        # Some servers put the message so far beside each delta.
        whole = not isinstance(choice.get("delta"), dict)
        message = member(choice, "message" if whole else "delta")
        said = _words(message) or word(choice.get("text"))
        pieces = _calls_in(message)
        if whole and message and self._in_pieces:
            # A stream may close with the whole of the message that it has just sent in pieces.
            self._in_pieces, sent = False, {call.id for call in self.timeline.calls}
            pieces = [piece for piece in pieces if _call(piece)[0] not in sent]
            said = "" if self.timeline.messages[-1:] == [said] else said
        self._in_pieces |= not whole and bool(said or pieces)
        if (said or pieces) and self.answer.ending in ("tool_calls", "function_call"):
            # A server that relays a whole tool loop goes on with the model's next answer.
            self.answer.ending, self._message = "", self._message + 1
        self.timeline.think(_thinking(message), self._message)
        for tool in objects(message.get("executed_tools")):
            self._read_executed(tool)
        self.timeline.say(said, self._message)
        self.shows_calls |= bool(pieces) or (whole and isinstance(message.get("tool_calls"), list))
        for piece in pieces:
            if whole:
                self._open.clear()
            self._read_call(piece)
        if choice.get("error"):
            self._report_error(choice["error"])
        if reason := word(choice.get("finish_reason")):
            self.answer.ending = self._finish_reason = reason

    def _read_call(self, piece: Json) -> None:
        call_id, name, arguments = _call(piece)
        self._slot = id_of(piece.get("index")) or call_id or self._slot
        known = self._open.get(self._slot)
        if known is None or known.is_followed_by(call_id, name, arguments):
            known = self._open[self._slot] = _OpenCall(self.timeline.call(call_id, name))
        elif (name and not known.call.name) or (call_id and not known.call.id):
            self.timeline.update(known.call, name=known.call.name or name, id=known.call.id or call_id or None)
        if isinstance(arguments, str):
            self.timeline.add_arguments(known.call, arguments)
            known.last_piece = arguments.rstrip() or known.last_piece
        elif arguments is not None:
            self.timeline.update(known.call, arguments=arguments)

    def _read_executed(self, tool: Json) -> None:
        """Groq's hosted tools. A stream gives each twice: as it starts, and with its output."""
        index = id_of(tool.get("index"))
        if not index or index not in self._executed:
            name = word(tool.get("name") or tool.get("type"))
            self._executed[index] = self._hosted_call(None, name, tool.get("arguments"))
        if tool.get("output") is not None:
            self.timeline.settle(self._executed[index], tool["output"])

    def finish(self) -> None:
        super().finish()
        if (reason := self._finish_reason) in _FAILED:
            self._report_error(f"The model stopped with `finish_reason: {reason}`.")
        elif reason in _AT_THE_LIMIT:
            self._report_limit(reason)
        elif reason == "content_filter":
            self._report_block(reason)

    @classmethod
    def offered(cls, request: Json) -> Iterator[Any]:
        for tool in (*objects(request.get("tools")), *objects(request.get("functions"))):
            yield _function(tool).get("name")

    @classmethod
    def history(cls, request: Json) -> Iterator[HistoryEntry]:
        for message in objects(request.get("messages")):
            role = message.get("role")
            if role == "user":
                yield UserMessage(text_of(message.get("content")))
            elif role in ("tool", "function"):
                yield ToolResult(message, "content", id_of(message.get("tool_call_id")), word(message.get("name")))
            else:
                yield from map(_call, _calls_in(message))


def _words(message: Json) -> str:
    """A refusal is the model's reply, and so is the transcript of a spoken one."""
    spoken = word(member(message, "audio").get("transcript"))
    return text_of(message.get("content")) or word(message.get("refusal")) or spoken


def _thinking(message: Json) -> str:
    """The format has no place for it, so each server has its own. Some fill two with the same text."""
    details = (
        word(detail.get("text") or detail.get("summary")) for detail in objects(message.get("reasoning_details"))
    )
    blocks = (text_of(block.get("thinking")) for block in objects(message.get("content")))
    named = word(message.get("reasoning_content")) or word(message.get("reasoning"))
    return named or "".join(details) or "".join(blocks)


def _calls_in(message: Json) -> list[Json]:
    older = member(message, "function_call")
    return objects(message.get("tool_calls")) or ([{"function": older}] if older else [])


def _function(holder: Json) -> Json:
    return member(holder, "function") or member(holder, "custom") or holder


def _call(piece: Json) -> PastCall:
    function = _function(piece)
    arguments = function.get("arguments", function.get("input"))
    return PastCall(id_of(piece.get("id")), word(function.get("name")), arguments)
