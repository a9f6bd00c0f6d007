"""One conversation: a list of messages, an object that holds one, or a request to a model with its response."""

import marshal
import re
from functools import lru_cache
from typing import Any, NamedTuple

from rook_tui.domain.agent import Tool
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.json_values import as_data, first
from rook_tui.protocols.model_api import id_of
from rook_tui.protocols.recorded.messages import is_message, is_message_list, read_messages
from rook_tui.protocols.recorded.transcript import Entry, Gap, Words
from rook_tui.protocols.recorded.unread_calls import call_lists, unread_calls
from rook_tui.protocols.tool_schemas import tools_in
from rook_tui.text.json_data import Json, objects
from rook_tui.text.strings import as_text

_IDS = ("id", "conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "threadId", "custom_id")
_PROMPTS = ("system", "system_prompt", "instructions", "systemInstruction", "system_instruction")
_LISTS = ("messages", "contents", "input", "prompt")
_ROLE_LINE = re.compile(r"^(system|developer|user|assistant|tool): ", re.MULTILINE)
_BROKEN_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*\{)')
_MENTIONS_CALLS = re.compile(r'"(?:tool_?(?:calls?|use)|function(?:_?call)?)"', re.IGNORECASE)
_NOT_WHOLE = Gap("its response was cut short, or is a stream that was not put together")
REQUESTS = ("request", "request_body", "body", "input", "inputs", "prompt", "kwargs")
RESPONSES = ("response", "response_body", "output", "outputs", "completion", "choices")


def own_id(holder: Json) -> str:
    return id_of(first(holder, *_IDS))


def declared_tools(holder: Json) -> tuple[Tool, ...]:
    declared = first(holder, "tools", "functions") or member(holder, "toolConfig").get("tools")
    declared = declared or member(holder, "config").get("tools")
    return _tools(marshal.dumps(declared, 2)) if declared else ()


@lru_cache(maxsize=32)
def _tools(declared: bytes) -> tuple[Tool, ...]:
    """Every conversation of a file usually declares the same tools."""
    listed = as_data(marshal.loads(declared))
    return tools_in([as_data(tool) for tool in listed]) if isinstance(listed, list) else ()


def prompt_in(holder: Json) -> list[Entry]:
    text = text_of(first(holder, *_PROMPTS) or member(holder, "config").get("system_instruction"))
    return [Words("system", text)] if text.strip() else []


def read_request(request: Any) -> list[Entry] | None:
    """What a model was sent, in any provider's shape. None if it holds no messages."""
    request = as_data(request)
    if isinstance(request, list) and len(request) == 1 and is_message_list(request[0]):
        request = request[0]  # LangChain sends a batch of one.
    if is_message_list(request):
        return read_messages(request)
    if not isinstance(request, dict):
        return None
    if is_message(request):
        return read_messages([request])
    sent = first(request, *_LISTS)
    if isinstance(sent, str) and "model" in request and not is_message_list(as_data(sent)):
        return [*prompt_in(request), Words("user", sent)]
    if "contents" in request and objects(sent):
        return [*prompt_in(request), *read_messages(sent, "user")]
    if isinstance(sent, list | str) and (entries := read_request(sent)) is not None:
        return [*prompt_in(request), *entries]
    return read_request(request["body"]) if "body" in request else None


def read_response(response: Any) -> list[Entry] | None:
    """What a model answered, in any provider's shape. Of several alternatives, the first."""
    response = as_data(response)
    if is_message_list(response):
        return read_messages(response, "assistant")
    if _is_stream(response):
        return [_NOT_WHOLE]
    if isinstance(response, list):
        return read_response(response[0]) if response and isinstance(response[0], dict | list) else None
    if not isinstance(response, dict):
        return None
    if is_message(response):
        return read_messages([response])
    for key in ("choices", "candidates", "generations", "message", "messages", "output", "body"):
        if isinstance(inner := as_data(response.get(key)), dict | list) and (found := read_response(inner)) is not None:
            return found
    is_unnamed = "tool_calls" in response or "parts" in response or "finish_reason" in response
    return read_messages([response], "assistant") if is_unnamed else None


def _is_stream(response: Any) -> bool:
    """Whether it is a stream's chunks, or one of them. Unlike alternatives, each chunk is a response of its own."""
    if isinstance(response, dict):
        return bool(member(response, "delta")) and "message" not in response
    return sum("choices" in chunk or "candidates" in chunk for chunk in objects(response)) > 1


def read_sent(sent: Any) -> list[Entry] | None:
    """What a span says went in. Plain text is the user's, unless its lines begin with roles."""
    sent = as_data(sent)
    if (entries := read_request(sent)) is not None:
        return entries
    if isinstance(sent, dict):
        inner = first(sent, *_LISTS, "new_message", "message", "query", "question")
        return None if inner is None else read_sent(inner)
    if not isinstance(sent, str) or not sent.strip() or _BROKEN_JSON.match(sent):
        return None
    if not _ROLE_LINE.match(sent):
        return [Words("user", sent)]
    _, *pieces = _ROLE_LINE.split(sent)
    pairs = zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True)
    return read_messages([{"role": role, "content": text} for role, text in pairs if text != "None"])


def read_output(response: Any) -> list[Entry] | None:
    """What a span or a log says came out. Plain text is the agent's words, and so is JSON that is no response."""
    if (entries := read_response(response)) is not None:
        return entries
    data = as_data(response)
    if not data or (isinstance(data, str) and _BROKEN_JSON.match(data)) or member(data).get("error"):
        return None
    if isinstance(data, str) or not _MENTIONS_CALLS.search(text := as_text(data)):
        return [Words("agent", as_text(data))]
    return [Gap("the model's response is in a form that Rook does not know"), Words("thinking", text)]


def request_in(holder: Json) -> Any:
    """The request of a logged exchange: a member, or the object itself where the log is flat."""
    if "messages" in holder or "contents" in holder or isinstance(holder.get("input"), str | list):
        return holder
    request = as_data(first(holder, *REQUESTS))
    return holder if isinstance(request, list) else as_data(member(request).get("body")) or request


def read_conversation(messages: list[Any], holder: Json) -> list[Entry]:
    """`holder` is the object around the messages."""
    entries = [*prompt_in(holder), *read_messages(messages)]
    return [*entries, *unread_calls(call_lists(holder), entries)]


class Exchange(NamedTuple):
    """One request to a model and its response. A later exchange that repeats both continues it."""

    id: str
    origin: str
    sent: list[Entry]
    got: list[Entry]
    tools: tuple[Tool, ...]
    response_id: str = ""
    continues: str = ""
    """The id of the response that it continues, where the provider keeps the history."""


def read_exchange(holder: Json, name: str, origin: str) -> Exchange:
    request = request_in(holder)
    response = as_data(next(holder[key] for key in RESPONSES if holder.get(key)))
    sent, got = read_request(request) or [], read_output(response) or []
    if any(_is_flawed(part) for part in (request, response) if isinstance(part, str)):
        got.append(_NOT_WHOLE)
    is_over = bool(sent) and isinstance(last := sent[-1], Words) and last.role == "agent"
    if request is holder and is_over and read_response(response) is None:
        got = []  # A whole conversation may be stored with its last reply, or a score, beside it.
    got += unread_calls(call_lists(holder), [*sent, *got])
    response_id = word(member(response, "body").get("id") or member(response).get("id"))
    continues = word(member(request).get("previous_response_id"))
    return Exchange(name, origin, sent, got, declared_tools(member(request)), response_id, continues)


def _is_flawed(text: str) -> bool:
    return bool(_BROKEN_JSON.match(text)) or text.startswith(("data:", "event:"))
