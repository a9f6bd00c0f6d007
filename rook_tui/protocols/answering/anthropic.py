"""Answering in Anthropic's Messages API."""

from collections.abc import Iterator
from dataclasses import replace

from rook_tui.domain.stand_in import ModelRequest, OfferedTool, ToolCall
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.answering.writer import NamedEvent, Writer, arguments_text, arguments_value, halves, only
from rook_tui.protocols.anthropic import AnthropicDecoder
from rook_tui.text.json_data import Json, objects

_ERRORS = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_HOSTED = ("web_search", "web_fetch", "code_execution", "tool_search", "mcp_toolset")


class AnthropicWriter(Writer):
    decoder = AnthropicDecoder

    @classmethod
    def _read(cls, request: ModelRequest) -> ModelRequest:
        body = request.body
        tools = [
            OfferedTool(word(tool.get("name")), word(tool.get("description")), member(tool, "input_schema"))
            for tool in objects(body.get("tools"))
            if not word(tool.get("type")).startswith(_HOSTED)
        ]
        choice, system = member(body, "tool_choice"), body.get("system")
        form = member(body, "output_config", "format") or member(body, "output_format")
        return replace(
            request,
            prompt="\n\n".join(map(text_of, system if isinstance(system, list) else [system])),
            tools=() if choice.get("type") == "none" else only(tools, [choice.get("name")]),
            must_call=choice.get("type") in ("any", "tool"),
            output_schema=member(form, "schema") if form else None,
        )

    def whole(self) -> Json:
        reply = self.reply
        said = [{"type": "text", "text": reply.text}] if reply.text or not reply.calls else []
        return {
            "id": f"msg_{self.serial}",
            "type": "message",
            "role": "assistant",
            "model": self.request.model,
            "content": [*said, *map(_block, reply.calls)],
            "stop_reason": "tool_use" if reply.calls else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": self.input_tokens,
                "output_tokens": self.output_tokens,
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": 0,
            },
        }

    def events(self) -> Iterator[NamedEvent]:
        message, calls = self.whole(), iter(self.reply.calls)
        begun: Json = {"content": [], "stop_reason": None, "usage": {**message["usage"], "output_tokens": 1}}
        yield _event("message_start", message=message | begun)
        for index, block in enumerate(message["content"]):
            if block["type"] == "text":
                empty: Json = {"text": ""}
                deltas = [{"type": "text_delta", "text": piece} for piece in halves(block["text"])]
            else:
                empty, pieces = {"input": {}}, halves(arguments_text(next(calls)))
                deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
            yield _event("content_block_start", index=index, content_block=block | empty)
            yield from (_event("content_block_delta", index=index, delta=delta) for delta in deltas)
            yield _event("content_block_stop", index=index)
        stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        yield _event("message_delta", delta=stop, usage=message["usage"])
        yield _event("message_stop")

    @classmethod
    def error(cls, status: int, message: str) -> Json:
        kind = _ERRORS.get(status, "invalid_request_error" if status < 500 else "api_error")
        return {"type": "error", "error": {"type": kind, "message": message}}


def _block(call: ToolCall) -> Json:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_value(call)}


def _event(kind: str, **fields: object) -> NamedEvent:
    return kind, {"type": kind, **fields}
