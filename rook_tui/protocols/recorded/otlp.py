"""OTLP's JSON encoding of spans and log records, which Tempo's exports use too."""

import base64
from collections.abc import Iterator
from typing import Any

from rook_tui.protocols.answer import member, word
from rook_tui.protocols.json_values import as_data, first
from rook_tui.protocols.recorded.spans import DROPPED, Span, nanoseconds, sampling_gaps
from rook_tui.text.json_data import Json, as_object, objects

_SPAN_SCOPES = ("scopeSpans", "instrumentationLibrarySpans", "scope_spans")
_LOG_SCOPES = ("scopeLogs", "scope_logs")
KEYS = frozenset((*_SPAN_SCOPES, *_LOG_SCOPES, "scopeMetrics"))
"""One of these marks what a resource exported."""


def read_resource(exported: Json) -> Iterator[Span]:
    for scope in objects(first(exported, *_SPAN_SCOPES)):
        yield from map(read_span, objects(scope.get("spans")))
    for scope in objects(first(exported, *_LOG_SCOPES)):
        yield from filter(None, map(_read_log, objects(first(scope, "logRecords", "log_records"))))


def read_span(span: Json) -> Span:
    attributes, status, events = (
        _attributes(span.get("attributes")),
        member(span, "status"),
        objects(span.get("events")),
    )
    gaps = sampling_gaps(attributes, first(span, "traceState", "trace_state"))
    if _dropped(span) or any(map(_dropped, events)):
        gaps += (DROPPED,)
    return Span(
        _id(first(span, "traceId", "trace_id")),
        _id(first(span, "spanId", "span_id")),
        _id(first(span, "parentSpanId", "parent_span_id")),
        word(span.get("name")),
        nanoseconds(first(span, "startTimeUnixNano", "start_time_unix_nano")),
        nanoseconds(first(span, "endTimeUnixNano", "end_time_unix_nano")),
        attributes,
        [(word(event.get("name")), _attributes(event.get("attributes"))) for event in events],
        word(status.get("message")) if status.get("code") in (2, "STATUS_CODE_ERROR") else None,
        gaps,
    )


def _read_log(record: Json) -> Span | None:
    attributes = _attributes(record.get("attributes"))
    name = word(first(record, "eventName", "event_name") or attributes.get("event.name"))
    if not name.startswith("gen_ai."):
        return None
    fields = attributes | as_object(as_data(_value(record.get("body"))))
    time = nanoseconds(first(record, "timeUnixNano", "time_unix_nano"))
    time = time or nanoseconds(first(record, "observedTimeUnixNano", "observed_time_unix_nano"))
    trace, span = _id(first(record, "traceId", "trace_id")), _id(first(record, "spanId", "span_id"))
    gaps = (DROPPED,) if _dropped(record) else ()
    return Span(trace, span, "", name, time, time, attributes, [(name, fields)], None, gaps, is_log=True)


def _dropped(holder: Json) -> bool:
    counts = ("droppedAttributesCount", "droppedEventsCount", "dropped_attributes_count", "dropped_events_count")
    return any(holder.get(key) not in (None, 0, "0") for key in counts)


def _id(value: Any) -> str:
    """OTLP writes an id in hexadecimal. Protobuf's own mapping to JSON, which Tempo follows, writes base64."""
    text = word(value)
    if text.endswith("="):
        try:
            text = base64.b64decode(text).hex()
        except ValueError:
            return text
    return text.lower().lstrip("0")


def _attributes(pairs: Any) -> Json:
    if isinstance(pairs, dict):
        return pairs
    return {word(pair.get("key")): _value(pair.get("value")) for pair in objects(pairs)}


def _value(any_value: Any) -> Any:
    if not isinstance(any_value, dict):
        return any_value
    for kind, value in any_value.items():
        if kind in ("intValue", "int_value") and isinstance(value, str):
            return int(value) if value.removeprefix("-").isdecimal() and len(value) <= 20 else value
        if kind in ("arrayValue", "array_value"):
            return [_value(item) for item in objects(as_object(value).get("values"))]
        if kind in ("kvlistValue", "kvlist_value"):
            return _attributes(as_object(value).get("values"))
        return value
    return None
