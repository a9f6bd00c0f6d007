"""A span as the OpenTelemetry SDKs for Python and JavaScript hold it, saved as JSON with no exporter's format."""

from typing import Any

from rook_tui.protocols.answer import member, word
from rook_tui.protocols.json_values import first
from rook_tui.protocols.recorded.spans import DROPPED, Span, nanoseconds, sampling_gaps
from rook_tui.text.json_data import Json, as_object, objects

_CONTEXTS = ("context", "spanContext", "_spanContext")
_TRACE = ("trace_id", "traceId")
_SPAN = ("span_id", "spanId")
_CONVENTIONS = ("gen_ai.", "openinference.", "ai.operationId")
ALONE = "it is a fragment: one span without the rest of its trace"


def is_span(value: Json) -> bool:
    if not isinstance(attributes := value.get("attributes"), dict):
        return False
    return bool(first(_context(value), *_TRACE)) or is_attributes(attributes)


def is_attributes(value: Json) -> bool:
    """A span's attributes, with no span around them."""
    return any(key.startswith(_CONVENTIONS) for key in value)


def _context(span: Json) -> Json:
    return as_object(first(span, *_CONTEXTS)) or span


def read_span(span: Json) -> Span:
    context, attributes, status = _context(span), member(span, "attributes"), member(span, "status")
    parent = first(span, "parent_id", "parent_span_id", "parentSpanId", "parentId")
    parent = parent or first(as_object(first(span, "parent", "parentSpanContext")), *_SPAN)
    microseconds = nanoseconds(span.get("timestamp"))  # JavaScript's console exporter counts in these.
    start = nanoseconds(first(span, "start_time", "startTime")) or nanoseconds(microseconds * 1000)
    code = first(status, "status_code", "code") or span.get("status_code")
    gaps = sampling_gaps(attributes, first(context, "trace_state", "traceState"))
    if any(count for key, count in span.items() if key.lstrip("_").startswith("dropped") and "link" not in key.lower()):
        gaps += (DROPPED,)
    trace = _id(first(context, *_TRACE))
    return Span(
        trace,
        _id(first(context, *_SPAN, "id")),
        _id(parent),
        word(span.get("name")),
        start,
        nanoseconds(first(span, "end_time", "endTime")) or start,
        attributes,
        [(word(event.get("name")), member(event, "attributes")) for event in objects(span.get("events"))],
        word(first(status, "description", "message")) if code in (2, "ERROR", "error") else None,
        gaps if trace else (ALONE, *gaps),
    )


def _id(value: Any) -> str:
    return (f"{value:x}" if isinstance(value, int) else word(value).lower().removeprefix("0x")).lstrip("0")
