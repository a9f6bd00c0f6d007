"""A span as Jaeger's page and its query API export it."""

from typing import Any

from rook_tui.protocols.answer import word
from rook_tui.protocols.recorded.spans import DROPPED, Span, nanoseconds, sampling_gaps
from rook_tui.text.json_data import Json, objects


def is_span(value: Json) -> bool:
    return "spanID" in value and "traceID" in value and "operationName" in value


def read_span(span: Json) -> Span:
    tags, trace = _tags(span.get("tags")), _id(span["traceID"])
    references = sorted(objects(span.get("references")), key=lambda reference: reference.get("refType") != "CHILD_OF")
    parents = (reference.get("spanID") for reference in references if _id(reference.get("traceID")) == trace)
    start, duration = (nanoseconds(span.get(key)) * 1000 for key in ("startTime", "duration"))
    logs = [_tags(log.get("fields")) for log in objects(span.get("logs"))]
    gaps = sampling_gaps(tags, tags.get("w3c.tracestate"))
    if any(tags.get(f"otel.dropped_{what}_count") for what in ("attributes", "events")):
        gaps += (DROPPED,)
    failed = tags.get("error") in (True, "true") or tags.get("otel.status_code") == "ERROR"
    return Span(
        trace,
        _id(span["spanID"]),
        _id(next(parents, span.get("parentSpanID"))),
        word(span["operationName"]),
        nanoseconds(start),
        nanoseconds(start + duration),
        tags,
        [(word(fields.get("event")), fields) for fields in logs],
        word(tags.get("otel.status_description")) if failed else None,
        gaps,
    )


def _id(value: Any) -> str:
    return word(value).lower().lstrip("0")


def _tags(tags: Any) -> Json:
    return {word(tag.get("key")): tag.get("value") for tag in objects(tags)}
