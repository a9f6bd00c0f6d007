"""Anthropic's Messages API."""

from collections.abc import Iterator
from typing import Any, ClassVar

from rook_tui.domain.record import Call, Usage
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.model_api import (
    HistoryEntry,
    ModelDecoder,
    PastCall,
    ToolResult,
    UserMessage,
    id_of,
    qualified,
)
from rook_tui.protocols.usage import total, usage_from
from rook_tui.text.json_data import Json, objects

_BLOCK_ENDINGS = ("thinking", "tool_use", "tool_result")
_AT_THE_LIMIT = ("max_tokens", "model_context_window_exceeded")
_UNFINISHED = ("pause_turn", "server_timeout", "compaction", "schema_enforcement_failed")


class _Result(ToolResult):
    @property
    def flagged(self) -> bool:
        return self.holder.get("is_error") is True or self.holder.get("status") == "failed"

    def fail(self, text: str) -> None:
        self.holder.update(content=text, is_error=True)


class AnthropicDecoder(ModelDecoder):
    """A server that relays a whole tool loop sends several messages in one stream, with the results among them."""

    name = "anthropic"
    title = "Anthropic Messages"
    example_body: ClassVar[Any] = {"max_tokens": 4096, "messages": [{"role": "user", "content": "{{goal}}"}]}
    endpoints = ("/v1/messages",)

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self._open_calls: dict[str, Call] = {}
        self._passage = 0
        """Citations split a sentence into several blocks, so only a call or a new message ends a passage."""
        self._earlier_usage: Usage | None = None
        self._usage: Json = {}
        self._stop: Json = {}

    @classmethod
    def recognises(cls, event: Event) -> bool:
        data = member(event.data)
        kind = data.get("type")
        if kind == "message_start":
            return bool({"usage", "content"} & member(data, "message").keys())
        if kind in ("content_block_start", "content_block_delta"):
            return bool(member(data, "content_block") or member(data, "delta"))
        if not _is_message(data):
            return False
        kinds = [word(block.get("type")) for block in objects(data["content"])]
        own_blocks = bool(kinds) and all(kind == "text" or kind.endswith(_BLOCK_ENDINGS) for kind in kinds)
        return "stop_reason" in data or own_blocks

    def read(self, event: Event) -> None:
        data = member(event.data)
        kind, index = data.get("type"), id_of(data.get("index"))
        if kind == "content_block_delta":
            self._read_delta(index, member(data, "delta"))
        elif kind == "content_block_start":
            self._read_block(index, member(data, "content_block"))
        elif kind == "message_start":
            self._read_message(member(data, "message"))
        elif kind == "message_delta":
            self._stop = member(data, "delta")
            self._count(member(data, "usage"))
        elif kind == "message_stop":
            self.answer.ending = "message_stop"
        elif event.data == "[DONE]":
            self._read_done()
        elif _is_message(data):
            self._read_message(data)
            self.answer.ending = "message"
        elif data.get("error"):
            self._report_error(data["error"])
        elif data.get("role") == "user":
            for block in objects(data.get("content")):
                if block.get("type") == "tool_result":
                    self._read_result(block)

    def _read_message(self, message: Json) -> None:
        self._earlier_usage, self._usage, self._stop = self.answer.usage, {}, message
        self._passage += 1
        self.answer.ending = ""
        self._count(member(message, "usage"))
        for block in (*objects(message.get("content")), *objects(message.get("incomplete_content"))):
            self._read_block("", block)
        self._open_calls.clear()

    def _count(self, usage: Json) -> None:
        """A message's counts are running totals, and null where they have not changed."""
        self._usage |= {key: count for key, count in usage.items() if count is not None}
        self.answer.usage = total([self._earlier_usage, usage_from(self._usage)])

    def _read_block(self, index: str, block: Json) -> None:
        kind = word(block.get("type"))
        self._open_calls.pop(index, None)
        if kind == "text":
            self.timeline.say(word(block.get("text")), self._passage)
        elif kind == "thinking":
            self.timeline.think(word(block.get("thinking")))
        elif kind.endswith("tool_use"):
            make = self.timeline.call if kind == "tool_use" else self._hosted_call
            self._open_calls[index] = make(*_call(block))
            self._passage += 1
        elif kind.endswith("tool_result"):
            self._read_result(block)

    def _read_delta(self, index: str, delta: Json) -> None:
        if call := self._open_calls.get(index):
            self.timeline.add_arguments(call, word(delta.get("partial_json")))
        elif "thinking" in delta:
            self.timeline.think(word(delta["thinking"]))
        else:
            self.timeline.say(word(delta.get("text")), self._passage)

    def _read_result(self, block: Json) -> None:
        if call := self.timeline.call_for_result(id_of(block.get("tool_use_id"))):
            content = block.get("content")
            # A hosted tool's failure is content of a type such as `web_search_tool_result_error`.
            failed = _Result(block, "content").flagged or word(member(content).get("type")).endswith("_error")
            only_text = isinstance(content, list) and all(member(part).get("type") == "text" for part in content)
            self.timeline.settle(call, (text_of(content) or content) if only_text else content, failed=failed)

    def finish(self) -> None:
        super().finish()
        reason = word(self._stop.get("stop_reason"))
        if reason in _AT_THE_LIMIT:
            self._report_limit(reason)
        elif reason == "refusal":
            self._report_block(reason, member(self._stop, "stop_details").get("explanation"))
        elif reason in _UNFINISHED:
            self._report_error(f"The model stopped before it had finished, with `stop_reason: {reason}`.")

    @classmethod
    def offered(cls, request: Json) -> Iterator[Any]:
        return (tool.get("name") for tool in objects(request.get("tools")))

    @classmethod
    def history(cls, request: Json) -> Iterator[HistoryEntry]:
        for message in objects(request.get("messages")):
            blocks = objects(message.get("content"))
            yield from (_call(block) for block in blocks if block.get("type") == "tool_use")
            if results := [block for block in blocks if block.get("type") == "tool_result"]:
                yield from (_Result(block, "content", id_of(block.get("tool_use_id"))) for block in results)
            elif message.get("role") == "user":
                yield UserMessage(text_of(message.get("content")))


def _is_message(data: Json) -> bool:
    role = data.get("role") or ("assistant" if data.get("type") == "message" else None)
    return role == "assistant" and isinstance(data.get("content"), list)


def _call(block: Json) -> PastCall:
    return PastCall(id_of(block.get("id")), qualified(block.get("server_name"), block.get("name")), block.get("input"))
