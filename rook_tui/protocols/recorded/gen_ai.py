"""OpenTelemetry's conventions for generative AI, in each of their versions, with what common libraries add to them."""

from typing import Any

from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.calls import call_from
from rook_tui.protocols.json_values import as_data, first
from rook_tui.protocols.model_api import id_of
from rook_tui.protocols.recorded.conversations import declared_tools, read_output, read_sent
from rook_tui.protocols.recorded.messages import is_message_list, read_messages
from rook_tui.protocols.recorded.spans import Content, Kind, Span, in_order, nested
from rook_tui.protocols.recorded.transcript import Entry, Request
from rook_tui.text.json_data import Json, as_object, objects

_OPERATIONS: dict[str, Kind] = {
    **dict.fromkeys(("chat", "text_completion", "generate_content"), "model"),
    **dict.fromkeys(("invoke_agent", "create_agent", "invoke_workflow", "embeddings", "retrieval"), "wrapper"),
    "execute_tool": "tool",
}
_ADK = "gcp.vertex.agent."
_SENT = ("gen_ai.input.messages", "gen_ai.prompt", f"{_ADK}llm_request", "traceloop.entity.input")
_GOT = ("gen_ai.output.messages", "gen_ai.completion", f"{_ADK}llm_response", "traceloop.entity.output")
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gen_ai.tool.arguments", "gen_ai.tool.args", "gen_ai.tool.input")
_RESULTS = ("gen_ai.tool.call.result", "gen_ai.tool.result", "gen_ai.tool.output", "gen_ai.output")
_MESSAGE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_CHOICE = "gen_ai.choice"


def read(span: Span, content: Content) -> None:
    events = [*span.events, *((word(event.get("event.name")), event) for event in _listed_events(span))]
    attributes = span.attributes
    for name, fields in events:
        # These events carry the attributes that the span would otherwise have.
        if name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
            attributes = attributes | fields
    content.kind = content.kind or _kind(attributes, events)
    if content.kind == "tool":
        _read_tool(attributes, events, content)
        return
    content.prompt = text_of(as_data(attributes.get("gen_ai.system_instructions")))
    content.sent += [read_sent(attributes[key]) for key in _SENT if key in attributes]
    content.got += [read_output(attributes[key]) for key in _GOT if key in attributes]
    if "gen_ai.output" in attributes:
        content.got.append(_calls_alone(attributes["gen_ai.output"]) or read_output(attributes["gen_ai.output"]))
    if content.kind:
        content.sent += [_flattened(attributes, "gen_ai.prompt.", "user"), _sent_in(events)]
        content.got += [_flattened(attributes, "gen_ai.completion.", "assistant"), _got_in(events)]
        declared = attributes.get("gen_ai.tool.definitions") or nested(attributes, "llm.request.functions.")
        holder = {"tools": declared} if declared else as_object(as_data(attributes.get(f"{_ADK}llm_request")))
        content.tools = content.tools or declared_tools(holder)


def _listed_events(span: Span) -> list[Json]:
    """Where a backend drops events, libraries keep them as JSON in one attribute."""
    return objects(as_data(span.attributes.get("events")))


def _kind(attributes: Json, events: list[tuple[str, Json]]) -> Kind | None:
    if kind := _OPERATIONS.get(word(attributes.get("gen_ai.operation.name"))):
        return kind
    if "gen_ai.tool.name" in attributes or attributes.get("traceloop.span.kind") == "tool":
        return "tool"
    if "traceloop.span.kind" in attributes or attributes.get("llm.request.type") in ("embedding", "rerank"):
        return "wrapper"
    has_messages = any(name in _MESSAGE_EVENTS or name == _CHOICE for name, _ in events)
    keys = ("gen_ai.request.model", "gen_ai.prompt.0.role", "gen_ai.prompt.0.content", *_SENT, *_GOT)
    return "model" if has_messages or not attributes.keys().isdisjoint(keys) else None


def _read_tool(attributes: Json, events: list[tuple[str, Json]], content: Content) -> None:
    by_name = dict(events)
    content.tool = word(first(attributes, "gen_ai.tool.name", "traceloop.entity.name")) or content.tool
    content.call_id = id_of(attributes.get("gen_ai.tool.call.id")) or content.call_id
    arguments = first(attributes, *_ARGUMENTS, "tool_arguments", f"{_ADK}tool_call_args", "traceloop.entity.input")
    result = first(attributes, *_RESULTS, "tool_response", f"{_ADK}tool_response", "traceloop.entity.output")
    if content.arguments is None:
        content.arguments = member(by_name, "gen_ai.tool.message").get("content") if arguments is None else arguments
    if content.result is None:
        content.result = member(by_name, _CHOICE).get("message") if result is None else result


def _calls_alone(output: Any) -> list[Entry] | None:
    """A model's output that is a bare list of calls, each with its tool's name and its arguments."""
    listed = as_data(output)
    calls = [call_from(item) for item in objects(listed)] if not is_message_list(listed) else []
    requests = [
        Request(call.id or "", call.name, call.arguments) for call in calls if call and call.arguments is not None
    ]
    return list(requests) if requests and len(requests) == len(listed) else None


def _flattened(attributes: Json, prefix: str, role: str) -> list[Entry] | None:
    messages = objects(nested(attributes, prefix))
    return _read([{**message, "tool_calls": in_order(message.get("tool_calls"))} for message in messages], role)


def _sent_in(events: list[tuple[str, Json]]) -> list[Entry] | None:
    bodies = [(_MESSAGE_EVENTS[name], _body(fields)) for name, fields in events if name in _MESSAGE_EVENTS]
    return _read([{**body, "role": role} for role, body in bodies], "user")


def _got_in(events: list[tuple[str, Json]]) -> list[Entry] | None:
    choices = [_body(fields) for name, fields in events if name == _CHOICE]
    messages = [
        message if isinstance(message := as_data(choice.get("message", choice)), dict) else {"content": message}
        for choice in choices
        if choice.get("index") in (None, 0)
    ]
    calls = next((choice["tool_calls"] for choice in choices if choice.get("tool_calls")), None)
    return _read([{"tool_calls": calls} | message for message in messages], "assistant")


def _body(fields: Json) -> Json:
    return as_object(as_data(fields.get("gen_ai.event.content"))) or fields


def _read(messages: list[Json], role: str) -> list[Entry] | None:
    """None where only the roles were recorded. An attribute holds a list of blocks as JSON."""
    if not any(
        message.get("content") or message.get("tool_calls") or message.get("function_call") for message in messages
    ):
        return None
    return read_messages([{**message, "content": _blocks(message.get("content"))} for message in messages], role)


def _blocks(content: Any) -> Any:
    blocks = as_data(content)
    marks = ("type", "text", "toolUse", "toolResult")
    return blocks if objects(blocks) and all(first(as_object(block), *marks) for block in blocks) else content
