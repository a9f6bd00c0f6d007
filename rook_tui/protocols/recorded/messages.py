"""A list of chat messages, as OpenAI, Anthropic, Gemini, LangChain, the AI SDK and OpenTelemetry write them."""

from typing import Any

from rook_tui.protocols.answer import member, word
from rook_tui.protocols.chat_messages import from_constructor
from rook_tui.protocols.json_values import as_data, first
from rook_tui.protocols.recorded.parts import Role, read_content, read_ui_tool, request_of, result_of
from rook_tui.protocols.recorded.responses_items import is_item, read_item
from rook_tui.protocols.recorded.transcript import Entry, Gap, Request, Result, Words
from rook_tui.protocols.recorded.unread_calls import call_lists, unread_calls
from rook_tui.text.json_data import Json, objects

_SPEAKERS: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer", "request"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "bot", "chatbot", "gpt", "response"), "agent"),
}
_TOOL = ("tool", "function", "ipython")
_BODIES = ("content", "parts", "text", "value", "blocks")
_CALL_KEYS = ("tool_calls", "toolCalls", "function_call")
_BEYOND_PLAIN = frozenset(
    (
        "toolCalls",
        "toolInvocations",
        "function_call",
        "additional_kwargs",
        "parts",
        "reasoning",
        "reasoning_content",
        "is_error",
        "isError",
        "error",
        "status",
    )
)
_UNREAD = Gap("one of its messages is in a form that Rook does not know")


def _unwrapped(item: Json) -> Json:
    """LangChain has two ways of saving a message, and Google's ADK wraps one in an event."""
    if "role" in item:
        return item
    if (message := from_constructor(item)) is not None:
        return message
    if "parts" in member(item, "content"):
        return member(item, "content")
    return {**item, **member(item, "data")} if "content" in member(item, "data") else item


def _role(message: Json) -> str:
    """Empty if it is none that Rook knows. LangChain's `AIMessageChunk` is `ai`."""
    role = word(message.get("role") or first(message, "type", "from", "kind"))
    if role not in _SPEAKERS:
        role = role.strip().lower().removesuffix("chunk").removesuffix("message")
    return role if role in _SPEAKERS or role in _TOOL else ""


def is_message(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    message = _unwrapped(item)
    if _role(message):
        return any(key in message for key in (*_BODIES, "tool_calls", "function_call"))
    return is_item(message) and any(key in message for key in ("call_id", "arguments", "summary", "status"))


def is_message_list(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:5]))


def read_messages(items: list[Any], unnamed: str = "") -> list[Entry]:
    """`unnamed` is the role of a message that gives none."""
    entries: list[Entry] = []
    listed_apart: list[Any] = []
    for item in items:
        if isinstance(item, dict) and item.get("role") not in ("user", "tool", "system"):
            listed_apart += call_lists(item, _CALL_KEYS)
        if isinstance(item, dict) and _read_plain(item, entries):
            continue
        message = _unwrapped(item) if isinstance(item, dict) else {}
        role = _role(message)
        if not role and is_item(message):
            read_item(message, entries)
        elif role in _TOOL:
            _read_results(message, entries)
        elif role or (unnamed and message and "role" not in message):
            _read_message(message, _SPEAKERS[role or unnamed], entries)
        else:
            entries.append(_UNREAD)
    return [*entries, *unread_calls(listed_apart, entries)]


def _read_plain(message: Json, entries: list[Entry]) -> bool:
    """Whether it is in OpenAI's plainest shape, as most messages are. Reading those apart is much faster."""
    role, content, calls = message.get("role"), message.get("content"), message.get("tool_calls")
    if not (isinstance(content, str) or content is None) or any(map(message.get, _BEYOND_PLAIN.intersection(message))):
        return False
    if role == "tool" and content and isinstance(call_id := message.get("tool_call_id"), str):
        entries.append(Result(call_id, word(message.get("name")), content))
    elif role in ("user", "assistant", "system") and content and not calls:
        if not content.isspace():
            entries.append(Words(_SPEAKERS[role], content))
    elif role == "assistant" and isinstance(calls, list) and calls and all(isinstance(call, dict) for call in calls):
        read_content(content or "", "agent", entries)
        entries += map(request_of, calls)
    else:
        return False
    return True


def _read_message(message: Json, role: Role, entries: list[Entry]) -> None:
    content = message.get("parts") or first(message, *_BODIES)
    if role != "agent":
        read_content(content, role, entries)
        return
    if thought := word(message.get("reasoning_content") or message.get("reasoning")):
        entries.append(Words("thinking", thought))
    start = len(entries)
    read_content(content or message.get("refusal") or member(message, "audio").get("transcript"), role, entries)
    if not any(isinstance(entry, Request) for entry in entries[start:]):
        entries[start:start] = _invocations(message)
    listed = _listed_calls(message) or _listed_calls(member(message, "additional_kwargs"))
    if listed:
        # LangChain keeps a call both among the provider's own blocks and in its own list.
        in_content = {(entry.id, entry.name) for entry in entries[start:] if isinstance(entry, Request)}
        requests = (request_of(call) if isinstance(call, dict) else None for call in listed)
        entries += [request or _UNREAD for request in requests if not request or request[:2] not in in_content]


def _invocations(message: Json) -> list[Entry]:
    """Version 4 of the AI SDK keeps a message's calls, each with its result, beside all of its words."""
    return [entry for invocation in objects(message.get("toolInvocations")) for entry in read_ui_tool(invocation)]


def _listed_calls(message: Json) -> list[Any]:
    calls = as_data(message.get("tool_calls") or message.get("toolCalls") or message.get("function_call"))
    return calls if isinstance(calls, list) else [calls] if calls else []


def _read_results(message: Json, entries: list[Entry]) -> None:
    """A tool's message is its result, or holds results as its parts."""
    content = message.get("parts") or message.get("content")
    if objects(content) and "tool_call_id" not in message:
        inner: list[Entry] = []
        read_content(content, "user", inner)
        if any(isinstance(entry, Result | Request) for entry in inner):
            entries += [entry for entry in inner if not isinstance(entry, Words)]
            return
        if "parts" in message:
            message = {**message, "content": "".join(entry.text for entry in inner if isinstance(entry, Words))}
    entries.append(result_of(message))
