"""Putting one question to a model, with tools to call until it can answer."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal

from rook_tui.errors import RookError
from rook_tui.llm.answers import S, parse, schema_of, sketch
from rook_tui.llm.cache import Slot
from rook_tui.llm.client import Client
from rook_tui.llm.errors import UnusableError
from rook_tui.text.strings import clip

_RESULT_CHARACTERS = 30_000
_CALLS_A_STEP = 12
_CACHED = {"cache_control": {"type": "ephemeral"}}


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema for each argument."""
    required: Sequence[str]
    run: Callable[[dict[str, Any]], Awaitable[str]]
    """A RookError goes back to the model as the tool's error."""

    @property
    def declaration(self) -> dict[str, Any]:
        schema = {"type": "object", "properties": self.parameters, "required": list(self.required)}
        return {"name": self.name, "description": self.description, "input_schema": schema}


@dataclass(frozen=True)
class Inquiry(Generic[S]):
    shape: type[S]
    system: str
    prompt: str
    context: str = ""
    """What several inquiries share. It goes first, so that the API caches it."""
    tools: Sequence[Tool] = ()
    max_steps: int = 1
    max_tokens: int = 4096
    cache: Literal["use", "refresh", "off"] = "use"
    on_text: Callable[[str], None] = lambda text: None


async def consult(client: Client, inquiry: Inquiry[S]) -> S:
    """Each step is cached by itself, so a loop that was stopped resumes for free and its tools still read afresh."""
    opening = [{"type": "text", "text": inquiry.context, **_CACHED}] if inquiry.context else []
    messages: list[dict[str, Any]] = [{"role": "user", "content": [*opening, {"type": "text", "text": inquiry.prompt}]}]
    for step in range(1, inquiry.max_steps + 1):
        reply = await _step(client, inquiry, _request(inquiry, messages, last=step == inquiry.max_steps))
        calls = _calls(reply)
        if not calls:
            return parse(inquiry.shape, reply)
        if step < inquiry.max_steps:
            results = [await _result(inquiry.tools, call, index) for index, call in enumerate(calls)]
            said = [block for block in reply["content"] if block["type"] != "text" or str(block["text"]).strip()]
            messages += [{"role": "assistant", "content": said}, {"role": "user", "content": results}]
    raise UnusableError(f"it was still calling tools after {inquiry.max_steps} steps")


async def _step(client: Client, inquiry: Inquiry[S], request: dict[str, Any]) -> dict[str, Any]:
    if inquiry.cache == "off":
        return await client.send(request, inquiry.on_text)
    slot = Slot.of(client.home, client.endpoint, request)
    async with slot.lock():
        if inquiry.cache == "use" and (reply := slot.read()):
            return reply
        reply = await client.send(request, inquiry.on_text)
        # What cannot be used is not kept: asking again may do better.
        if not _calls(reply):
            parse(inquiry.shape, reply)
        elif "tools" not in request or "tool_choice" in request:
            return reply
        slot.write(reply)
    return reply


def _request(inquiry: Inquiry[S], messages: list[dict[str, Any]], last: bool) -> dict[str, Any]:
    schema = schema_of(inquiry.shape)
    system = f"{inquiry.system}\n\nAnswer with one JSON object and nothing else, in this form:\n{sketch(schema)}"
    request: dict[str, Any] = {
        "max_tokens": inquiry.max_tokens,
        "system": [{"type": "text", "text": system, **_CACHED}],
        "messages": messages,
        "output_config": {"format": {"type": "json_schema", "schema": schema}},
    }
    if inquiry.tools:
        *earlier, final = messages[-1]["content"]
        request["messages"] = [*messages[:-1], {"role": "user", "content": [*earlier, {**final, **_CACHED}]}]
        request["tools"] = [tool.declaration for tool in inquiry.tools]
        if last:
            request["tool_choice"] = {"type": "none"}
    return request


def _calls(reply: dict[str, Any]) -> list[dict[str, Any]]:
    wanted = reply["stop_reason"] == "tool_use"
    return [block for block in reply["content"] if wanted and block["type"] == "tool_use"]


async def _result(tools: Sequence[Tool], call: dict[str, Any], index: int) -> dict[str, Any]:
    block = {"type": "tool_result", "tool_use_id": call["id"]}
    try:
        text = await _checked(tools, call, index).run(call["input"])
    except RookError as error:
        return {**block, "content": error.message, "is_error": True}
    return {**block, "content": clip(text, _RESULT_CHARACTERS) if text.strip() else "(nothing)"}


def _checked(tools: Sequence[Tool], call: dict[str, Any], index: int) -> Tool:
    tool = next((tool for tool in tools if tool.name == call["name"]), None)
    if tool is None:
        raise RookError("There is no such tool.")
    if index >= _CALLS_A_STEP:
        raise RookError(f"At most {_CALLS_A_STEP} calls at once.")
    if not isinstance(call["input"], dict) or not set(tool.required) <= call["input"].keys():
        raise RookError(f"The arguments must include: {', '.join(tool.required)}.")
    return tool
