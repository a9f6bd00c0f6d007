"""Finding what a JSON value holds by its shape, whatever its keys are called."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.recorded import claude_code, jaeger, langfuse, otlp, sdk_spans
from rook_tui.protocols.recorded.conversations import RESPONSES, read_request, request_in
from rook_tui.protocols.recorded.messages import is_message, is_message_list
from rook_tui.protocols.recorded.spans import Span
from rook_tui.text.json_data import Json

FORMATS = (
    "lists of messages (OpenAI, Anthropic, Gemini, LangChain, the AI SDK), Responses items, requests with their "
    "responses, OpenTelemetry traces (OTLP JSON, Jaeger, Tempo), Langfuse exports and Claude Code's transcripts"
)
_DEPTH = 6


class Shape(Enum):
    CONVERSATION = auto()
    EXCHANGE = auto()
    MESSAGE = auto()
    SPANS = auto()
    CLAUDE_CODE = auto()
    BOOKKEEPING = auto()
    UNKNOWN = auto()
    """An item that stands among others which could be read."""


class Found(NamedTuple):
    shape: Shape
    path: str
    data: Any
    holder: Json = {}  # noqa: RUF012 - never changed
    """For a list of messages, the object around it, which may give its id, prompt and tools."""
    name: str = ""
    """The key that tells it from the other lists of its holder."""


def stands_alone(value: Any) -> bool:
    return next(find(value, "", _DEPTH - 1), None) is not None


def find(value: Any, path: str, depth: int = _DEPTH) -> Iterator[Found]:
    """A single message counts only at the top, as a line of a file."""
    if depth and isinstance(value, dict):
        yield from _in_object(value, path, depth)
    elif is_message_list(value):
        yield Found(Shape.CONVERSATION, path, value)
    elif depth and isinstance(value, list):
        items = [list(find(item, f"{path}[{number}]", depth - 1)) for number, item in enumerate(value)]
        for number, found in enumerate(items if any(items) else ()):
            yield from found or [Found(Shape.UNKNOWN, f"{path}[{number}]", None)]


def _in_object(value: Json, path: str, depth: int) -> Iterator[Found]:
    if (spans := _spans(value)) is not None:
        yield Found(Shape.SPANS, path, spans)
    elif claude_code.session_of(value):
        yield Found(Shape.CLAUDE_CODE, path, value)
    elif any(value.get(key) for key in RESPONSES) and read_request(request_in(value)) is not None:
        yield Found(Shape.EXCHANGE, path, value)
    elif "messages" not in value and is_message(value):
        if depth == _DEPTH:
            yield Found(Shape.MESSAGE, path, value)
    elif lists := _message_lists(value):
        for key, messages in lists.items():
            name = key if len(lists) > 1 else ""
            yield Found(Shape.CONVERSATION, f"{path}.{name}".strip("."), messages, value, name)
    else:
        inside = [
            found for key, inner in value.items() for found in find(inner, f"{path}.{key}".lstrip("."), depth - 1)
        ]
        if not inside and depth == _DEPTH and claude_code.is_bookkeeping(value):
            yield Found(Shape.BOOKKEEPING, path, None)
        for found in inside:
            if found.shape is Shape.CONVERSATION:
                found = found._replace(holder=_inherited(value, is_only=len(inside) == 1) | found.holder)
            yield found


def _spans(value: Json) -> Iterable[Span] | None:
    """They are read only when they are asked for."""
    if not otlp.KEYS.isdisjoint(value):
        return otlp.read_resource(value)
    if "startTimeUnixNano" in value and "traceId" in value:
        return map(otlp.read_span, [value])
    if jaeger.is_span(value):
        return map(jaeger.read_span, [value])
    if langfuse.is_observation(value):
        return map(langfuse.read_observation, [value])
    if is_message_list(value.get("messages")):
        return None
    if langfuse.is_trace(value):
        return langfuse.read_trace(value)
    if sdk_spans.is_span(value):
        return map(sdk_spans.read_span, [value])
    return map(sdk_spans.read_span, [{"attributes": value}]) if sdk_spans.is_attributes(value) else None


def _message_lists(value: Json) -> dict[str, list[Any]]:
    """A table that was exported as JSON may hold the list as a string."""
    if is_message_list(value.get("messages")):
        return {"messages": value["messages"]}
    return {key: inner for key, held in value.items() if is_message_list(inner := as_data(held))}


def _inherited(wrapper: Json, *, is_only: bool) -> Json:
    """A wrapper's prompt and tools hold for all that it wraps. Its id names a conversation only if there is one."""
    return wrapper if is_only else {key: wrapper[key] for key in ("tools", "system", "system_prompt") if key in wrapper}
