"""Answering in OpenAI's Responses API."""

from collections.abc import Iterator
from dataclasses import replace
from time import time

from rook_tui.domain.stand_in import ModelRequest, OfferedTool, ToolCall
from rook_tui.protocols.answer import member, word
from rook_tui.protocols.answering.openai import OpenAiWriter, instructions_in
from rook_tui.protocols.answering.writer import NamedEvent, Writer, arguments_text, free_text, halves, only
from rook_tui.protocols.responses import ResponsesDecoder
from rook_tui.text.json_data import Json, objects

_ECHOED: Json = {
    "instructions": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "previous_response_id": None,
    "temperature": 1.0,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "tools": [],
    "top_p": 1.0,
}
"""The settings that a response repeats, each with its default."""
_INPUT_OF = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
}


class ResponsesWriter(Writer):
    decoder = ResponsesDecoder

    @classmethod
    def _read(cls, request: ModelRequest) -> ModelRequest:
        body = request.body
        given, choice = body.get("input"), body.get("tool_choice")
        tools = [tool for holder in (body, *objects(given)) for tool in _tools(holder)]
        allowed = objects(member(choice).get("tools"))
        named = [tool.get("name") for tool in allowed or objects([choice])]
        form = member(body, "text", "format")
        return replace(
            request,
            prompt="\n\n".join(filter(None, (word(body.get("instructions")), *instructions_in(given)))),
            user_messages=(given,) if isinstance(given, str) else request.user_messages,
            tools=() if choice == "none" else only(tools, named),
            must_call=member(choice).get("mode", choice) == "required" or (any(named) and not allowed),
            output_schema=member(form, "schema") if form.get("type") in ("json_schema", "json_object") else None,
        )

    def whole(self) -> Json:
        reply, body = self.reply, self.request.body
        items = [self._call(call) for call in reply.calls]
        if reply.text or not items:
            part = {"type": "output_text", "text": reply.text, "annotations": [], "logprobs": []}
            items.insert(0, {"type": "message", "id": f"msg_{self.serial}", "role": "assistant", "content": [part]})
        return {
            **{name: body.get(name, default) for name, default in _ECHOED.items()},
            "id": f"resp_{self.serial}",
            "object": "response",
            "created_at": int(time()),
            "status": "completed",
            "error": None,
            "incomplete_details": None,
            "model": self.request.model,
            "output": [item | {"status": "completed"} for item in items],
            "usage": {
                "input_tokens": self.input_tokens,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": self.output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": self.input_tokens + self.output_tokens,
            },
        }

    def _call(self, call: ToolCall) -> Json:
        tool = self.offered(call)
        item = {"call_id": call.id, "name": call.name} | ({"namespace": tool.namespace} if tool.namespace else {})
        if tool.takes_text:
            return {"type": "custom_tool_call", "id": f"ctc_{call.id}", **item, "input": free_text(call)}
        return {"type": "function_call", "id": f"fc_{call.id}", **item, "arguments": arguments_text(call)}

    def events(self) -> Iterator[NamedEvent]:
        for number, (kind, fields) in enumerate(self._unnumbered()):
            yield kind, {"type": kind, "sequence_number": number, **fields}

    def _unnumbered(self) -> Iterator[tuple[str, Json]]:
        response = self.whole()
        begun: Json = response | {"status": "in_progress", "output": [], "usage": None}
        yield "response.created", {"response": begun}
        yield "response.in_progress", {"response": begun}
        for index, item in enumerate(response["output"]):
            empty: Json = {"content": []} if item["type"] == "message" else {_INPUT_OF[item["type"]][0]: ""}
            yield (
                "response.output_item.added",
                {"output_index": index, "item": item | empty | {"status": "in_progress"}},
            )
            for kind, fields in _text_events(item) if item["type"] == "message" else _call_events(item):
                yield kind, {"item_id": item["id"], "output_index": index, **fields}
            yield "response.output_item.done", {"output_index": index, "item": item}
        yield "response.completed", {"response": response}

    @classmethod
    def error(cls, status: int, message: str) -> Json:
        return OpenAiWriter.error(status, message)


def _text_events(item: Json) -> Iterator[tuple[str, Json]]:
    (part,) = item["content"]
    yield "response.content_part.added", {"content_index": 0, "part": part | {"text": ""}}
    for piece in halves(part["text"]):
        yield "response.output_text.delta", {"content_index": 0, "delta": piece, "logprobs": []}
    yield "response.output_text.done", {"content_index": 0, "text": part["text"], "logprobs": []}
    yield "response.content_part.done", {"content_index": 0, "part": part}


def _call_events(item: Json) -> Iterator[tuple[str, Json]]:
    key, family = _INPUT_OF[item["type"]]
    yield from ((f"{family}.delta", {"delta": piece}) for piece in halves(item[key]))
    yield f"{family}.done", {"name": item["name"], key: item[key]}


def _tools(holder: Json, namespace: str = "") -> Iterator[OfferedTool]:
    for tool in objects(holder.get("tools")):
        kind, name = tool.get("type"), word(tool.get("name"))
        if kind == "namespace" and not namespace:
            yield from _tools(tool, name)
        elif kind in ("function", "custom"):
            description = word(tool.get("description"))
            yield OfferedTool(name, description, member(tool, "parameters"), namespace, takes_text=kind == "custom")
