"""A message's content, in the parts or blocks of OpenAI, Anthropic, Bedrock, Gemini, the AI SDK and OpenTelemetry."""

from typing import Any, Literal

from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.json_values import first
from rook_tui.protocols.model_api import id_of, qualified
from rook_tui.protocols.recorded.transcript import Entry, Gap, Request, Result, Words
from rook_tui.protocols.responses import call_in, has_failed, is_call, is_hosted, result_in
from rook_tui.text.json_data import Json
from rook_tui.text.strings import as_text

Role = Literal["system", "user", "agent"]
UNREAD_PART = Gap("part of a message is in a form that Rook does not know")

_TEXT = {"", "text", "input_text", "output_text", "refusal", "user_prompt", "output_audio", "summary_text"}
_THINKING = {"thinking", "reasoning", "reasoning_text", "redacted_thinking"}
_CALLS = ("tool_use", "tool_call", "function_call", "function")
_RESULTS = ("tool_result", "tool_return", "tool_call_response", "tool_error", "function_result", "retry_prompt")
_MEDIA = ("image", "audio", "video", "file", "document", "blob", "uri", "inline", "media", "search_result")
_SILENT = ("step_", "source", "data_", "cache", "citation", "tool_approval", "thought")
_CALL_IDS = ("tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "call_id", "id")
_NAMES = ("name", "toolName", "tool_name")


def _call_id(holder: Json) -> str:
    """An id that is itself JSON, as some libraries' are, may have been decoded along with its message."""
    value = first(holder, *_CALL_IDS)
    return as_text(value) if isinstance(value, list) else id_of(value)


def request_of(call: Json) -> Request:
    inner, call_id = call.get("function") or call.get("custom"), call.get("id")
    if isinstance(inner, dict) and isinstance(call_id, str) and "arguments" in inner:
        return Request(call_id, word(inner.get("name")), inner["arguments"])
    named = inner if isinstance(inner, dict) else call
    name = qualified(call.get("server_name"), first(named, *_NAMES) or inner)
    return Request(_call_id(call), name, first(named, "arguments", "input", "args", "parameters"))


def result_of(holder: Json) -> Result:
    value = first(holder, "content", "result", "response", "output", "value")
    error = first(holder, "is_error", "isError", "error")
    failed = bool(error) or holder.get("status") == "error"
    call_id, name = _call_id(holder), word(first(holder, *_NAMES))
    if isinstance(value, dict) and "toolCallId" in holder and (kind := word(value.get("type"))):
        # The AI SDK says what kind of output it is.
        if kind == "execution-denied":
            return Result(call_id, name, value.get("reason"), status="rejected")
        if "value" in value:
            value, failed = value["value"], failed or kind.startswith("error")
    if value is None and not isinstance(error, bool):
        value = error
    return Result(call_id, name, plain_result(value), failed)


def hosted_result(item: Json, request: Request) -> list[Result]:
    """In the Responses API, a call that the provider ran holds its own result."""
    if not is_hosted(item) or "call_id" in item:
        return []
    return [Result(request.id, request.name, result_in(item), has_failed(item))]


def plain_result(value: Any) -> Any:
    """A result that is only blocks of text, as that text."""
    if not isinstance(value, list) or not value or not all(isinstance(block, dict) for block in value):
        return value
    if len(value) == 1 and value[0].keys() == {"json"}:
        return value[0]["json"]
    if all(_is_text_block(block) or block.get("type") in ("image", "input_image") for block in value):
        return "\n".join(block["text"] if _is_text_block(block) else "[image]" for block in value)
    return value


def _is_text_block(block: Json) -> bool:
    return isinstance(block.get("text"), str) and (len(block) == 1 or block.get("type") in ("text", "input_text"))


def read_content(content: Any, role: Role, entries: list[Entry]) -> None:
    """Neighbouring pieces of text are one message. A user's words come after the results that they accompany."""
    if isinstance(content, str):
        if content.strip():
            entries.append(Words(role, content))
        return
    pieces: list[str] = []
    for part in content if isinstance(content, list) else [] if content is None else [content]:
        found = _read_part(part) if isinstance(part, dict) else part if isinstance(part, str) else str(part)
        if isinstance(found, str):
            pieces.append(found)
            continue
        if role == "agent" and found:
            read_content("".join(pieces), role, entries)
            pieces = []
        entries += found
    read_content(("" if role == "agent" else "\n").join(filter(None, pieces)), role, entries)


def _read_part(part: Json) -> str | list[Entry]:
    kind = word(first(part, "type", "part_kind", "block_type")).replace("-", "_")
    if not kind and (untyped := _read_untyped(part)) is not None:
        return untyped
    if kind in _THINKING or part.get("thought") is True:
        thought = text_of(first(part, "thinking", "text", "content", "reasoning"))
        return [Words("thinking", thought)] if thought else []
    if kind in _TEXT or kind == "system_prompt":
        text = text_of(first(part, "text", "content", "refusal", "transcript"))
        return [Words("system", text)] if kind == "system_prompt" else text
    if kind.endswith(_CALLS):
        return [request_of(part)]
    if kind.endswith(_RESULTS):
        result = result_of(part)
        if kind == "retry_prompt" and not result.name:
            return []
        failed = kind in ("tool_error", "retry_prompt") or word(member(part, "content").get("type")).endswith("_error")
        return [result._replace(failed=True) if failed else result]
    if "toolCallId" in part or kind == "tool_invocation":
        return read_ui_tool(member(part, "toolInvocation") or part)
    if is_call(part):
        # LangChain keeps the Responses API's items among a message's blocks.
        request = Request(*call_in(part))
        return [request, *hosted_result(part, request)]
    if medium := next((name for name in _MEDIA if name in kind), None):
        return f"[{medium}]"
    return [] if kind.startswith(_SILENT) else [UNREAD_PART]


def _read_untyped(part: Json) -> str | list[Entry] | None:
    """Gemini and Bedrock name a part's kind by its key. None for text."""
    if isinstance(call := first(part, "functionCall", "function_call", "toolUse"), dict):
        return [request_of(call)]
    if isinstance(result := first(part, "functionResponse", "function_response", "toolResult"), dict):
        return [result_of(result)]
    if first(part, "text", "content") is not None:
        return None
    keys = [key for key, value in part.items() if value is not None]
    if medium := next((name for name in _MEDIA for key in keys if key.startswith(name)), None):
        return f"[{medium}]"
    return [] if all(key.startswith((*_SILENT, "reasoning")) for key in keys) else [UNREAD_PART]


def read_ui_tool(part: Json) -> list[Entry]:
    """The AI SDK's messages for a page keep a call and its end in one part."""
    name = word(part.get("toolName")) or word(part.get("type")).removeprefix("tool-")
    request, state = request_of(part)._replace(name=name), part.get("state")
    if state not in ("result", "output-available", "output-error", "output-denied"):
        return [request]
    result = Result(request.id, name, first(part, "output", "result", "errorText"), state == "output-error")
    return [request, result._replace(status="rejected") if state == "output-denied" else result]
