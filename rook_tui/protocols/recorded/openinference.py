"""OpenInference's conventions, and the plain input and output that it and Langfuse give every span."""

from typing import Any

from rook_tui.protocols.answer import member, word
from rook_tui.protocols.json_values import as_data, first
from rook_tui.protocols.model_api import id_of
from rook_tui.protocols.recorded.conversations import declared_tools, read_output, read_sent
from rook_tui.protocols.recorded.messages import read_messages
from rook_tui.protocols.recorded.spans import Content, Kind, Span, in_order, nested
from rook_tui.protocols.recorded.transcript import Entry, Words
from rook_tui.text.json_data import Json, as_object, objects

_KINDS: dict[str, Kind] = {
    "LLM": "model",
    "GENERATION": "model",
    "TOOL": "tool",
    "AGENT": "wrapper",
    "CHAIN": "wrapper",
}
_NOT_SPEECH = ("EMBEDDING", "RETRIEVER", "RERANKER", "GUARDRAIL", "EVALUATOR", "EVENT")
_INPUTS = ("input.value", "langfuse.observation.input", "input")
_OUTPUTS = ("output.value", "langfuse.observation.output", "output")


def _own_kinds(span: Span) -> list[str]:
    return [word(span.attributes.get(key)).upper() for key in ("openinference.span.kind", "langfuse.observation.type")]


def kind_of(span: Span) -> Kind | None:
    return next((_KINDS[kind] for kind in _own_kinds(span) if kind in _KINDS), None)


def is_silent(span: Span) -> bool:
    """Its input and output are not a conversation's."""
    return any(kind in _NOT_SPEECH for kind in _own_kinds(span))


def read(span: Span, content: Content) -> None:
    attributes = span.attributes
    given, returned = first(attributes, *_INPUTS), first(attributes, *_OUTPUTS)
    if content.kind == "tool" or (content.kind == "wrapper" and "tool.name" in attributes):
        # `tool.parameters` is meant for the schema, but some libraries put the arguments there.
        parameters = as_object(as_data(attributes.get("tool.parameters")))
        given = parameters if given is None and parameters and "properties" not in parameters else given
        content.tool = content.tool or word(attributes.get("tool.name"))
        content.call_id = content.call_id or id_of(first(attributes, "tool_call.id", "tool.id"))
        content.arguments = given if content.arguments is None else content.arguments
        content.result = returned if content.result is None else content.result
        return
    if content.kind:
        content.sent.append(_messages(attributes, "llm.input_messages.", "user"))
        content.got.append(_in_one_piece(_messages(attributes, "llm.output_messages.", "assistant")))
    given, listed = _without_tools(as_data(given))
    content.sent.append(read_sent(given))
    content.got.append(read_output(returned))
    if content.kind == "model" and not content.tools:
        schemas = [member(tool, "tool").get("json_schema") for tool in nested(attributes, "llm.tools.")]
        content.tools = declared_tools({"tools": schemas or listed}) or declared_tools(as_object(given))


def _without_tools(given: Any) -> tuple[Any, list[Json]]:
    """Langfuse lists the tools that LangChain offered a model among the messages."""
    tools = [message["content"] for message in objects(given) if _declares_tool(message)]
    return ([message for message in objects(given) if not _declares_tool(message)] if tools else given), tools


def _declares_tool(message: Json) -> bool:
    declared = member(message, "content", "function") or member(message, "content")
    is_schema = "name" in declared and not declared.keys().isdisjoint(("parameters", "input_schema"))
    return is_schema and message.get("role") == "tool" and "tool_call_id" not in message


def _messages(attributes: Json, prefix: str, role: str) -> list[Entry] | None:
    messages = [_message(member(item, "message")) for item in nested(attributes, prefix)]
    return read_messages(messages, role) or None


def _in_one_piece(answer: list[Entry] | None) -> list[Entry] | None:
    """A streamed answer may be recorded with each token as a message."""
    pieces = [entry.text for entry in answer or () if isinstance(entry, Words) and entry.role == "agent"]
    return [Words("agent", "".join(pieces))] if answer and len(pieces) == len(answer) else answer


def _message(message: Json) -> Json:
    parts = [member(part, "message_content") for part in in_order(message.get("contents"))]
    calls = [member(call, "tool_call") for call in in_order(message.get("tool_calls"))]
    if name := message.get("function_call_name"):
        calls.append({"name": name, "arguments": message.get("function_call_arguments_json")})
    spoken = [part for part in parts if part.get("type") != "tool_use"]
    role = {"role": "tool"} if message.get("tool_call_id") and not calls else {}
    return {**message, **role, "content": message.get("content") or spoken or None, "tool_calls": calls}
