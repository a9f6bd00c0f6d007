"""Answering in OpenAI Chat Completions."""

from collections.abc import Iterator
from dataclasses import replace
from time import time

from rook_tui.domain.stand_in import ModelRequest, OfferedTool, ToolCall
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.answering.writer import NamedEvent, Writer, arguments_text, free_text, halves, only
from rook_tui.protocols.openai import OpenAiDecoder
from rook_tui.text.json_data import Json, objects

_CODES = {401: "invalid_api_key", 404: "not_found", 429: "rate_limit_exceeded"}


class OpenAiWriter(Writer):
    decoder = OpenAiDecoder

    @classmethod
    def _read(cls, request: ModelRequest) -> ModelRequest:
        body = request.body
        tools = [_tool(tool) for tool in (*objects(body.get("tools")), *objects(body.get("functions")))]
        choice = body.get("tool_choice") or body.get("function_call")
        allowed = member(choice, "allowed_tools")
        named = [_tool(tool).name for tool in objects(allowed.get("tools")) or objects([choice])]
        form = member(body, "response_format")
        is_json = form.get("type") in ("json_schema", "json_object")
        return replace(
            request,
            prompt="\n\n".join(instructions_in(body.get("messages"))),
            tools=() if choice == "none" else only(tools, named),
            must_call=allowed.get("mode", choice) == "required" or (any(named) and not allowed),
            output_schema=member(form, "json_schema", "schema") if is_json else None,
        )

    @property
    def _is_older(self) -> bool:
        """A request that offers `functions` is answered with one `function_call`."""
        return bool(self.request.body.get("functions")) and not self.request.body.get("tools")

    @property
    def _finish_reason(self) -> str:
        if not self.reply.calls:
            return "stop"
        return "function_call" if self._is_older else "tool_calls"

    def whole(self) -> Json:
        calls = [self._call(call) for call in self.reply.calls]
        message: Json = {"role": "assistant", "content": self.reply.text or (None if calls else ""), "refusal": None}
        if calls:
            message |= {"function_call": calls[0]["function"]} if self._is_older else {"tool_calls": calls}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": self._finish_reason}
        return self._envelope("chat.completion", [choice]) | {"usage": self._usage()}

    def events(self) -> Iterator[NamedEvent]:
        yield self._chunk({"role": "assistant", "content": ""})
        yield from (self._chunk({"content": piece}) for piece in halves(self.reply.text))
        for index, call in enumerate(map(self._call, self.reply.calls)):
            kind = call["type"]
            key = "input" if kind == "custom" else "arguments"
            opening = call | {kind: call[kind] | {key: ""}}
            for piece in (opening, *({kind: {key: text}} for text in halves(call[kind][key]))):
                older = {"function_call": piece[kind]}
                yield self._chunk(older if self._is_older else {"tool_calls": [{"index": index, **piece}]})
        yield self._chunk({}, self._finish_reason)
        if member(self.request.body, "stream_options").get("include_usage"):
            yield "", self._envelope("chat.completion.chunk", []) | {"usage": self._usage()}
        yield "", "[DONE]"

    def _call(self, call: ToolCall) -> Json:
        if self.offered(call).takes_text:
            return {"id": call.id, "type": "custom", "custom": {"name": call.name, "input": free_text(call)}}
        return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments_text(call)}}

    def _chunk(self, delta: Json, finish_reason: str | None = None) -> NamedEvent:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
        return "", self._envelope("chat.completion.chunk", [choice])

    def _envelope(self, kind: str, choices: list[Json]) -> Json:
        named = {"id": f"chatcmpl-{self.serial}", "object": kind, "model": self.request.model}
        return named | {"created": int(time()), "choices": choices}

    def _usage(self) -> Json:
        used, made = self.input_tokens, self.output_tokens
        return {"prompt_tokens": used, "completion_tokens": made, "total_tokens": used + made}

    @classmethod
    def error(cls, status: int, message: str) -> Json:
        kind = "server_error" if status >= 500 else "requests" if status == 429 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": _CODES.get(status)}}


def instructions_in(messages: object) -> list[str]:
    return [text_of(item.get("content")) for item in objects(messages) if item.get("role") in ("system", "developer")]


def _tool(declared: Json) -> OfferedTool:
    inner = member(declared, "function") or member(declared, "custom") or declared
    name, description = word(inner.get("name")), word(inner.get("description"))
    return OfferedTool(name, description, member(inner, "parameters"), takes_text=declared.get("type") == "custom")
