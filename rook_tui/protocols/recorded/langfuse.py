"""Langfuse's traces and observations, from its page, its API or an export. Each becomes a span."""

from collections.abc import Iterator

from rook_tui.protocols.answer import word
from rook_tui.protocols.json_values import as_data, first, unquoted
from rook_tui.protocols.recorded.spans import Span, nanoseconds
from rook_tui.text.json_data import Json, as_object, objects

_PARENTS = ("parentObservationId", "parent_observation_id")
_UNREAD = "one of its observations is in a form that Rook does not know"
_WHOLE = "trace"
"""The id of the span that stands for the trace itself."""


def is_observation(value: Json) -> bool:
    has_ids = "id" in value and ("traceId" in value or "trace_id" in value)
    return has_ids and word(value.get("type")).isupper() and ("startTime" in value or "start_time" in value)


def is_trace(value: Json) -> bool:
    return (
        "id" in value
        and "timestamp" in value
        and not value.keys().isdisjoint(("observations", "bookmarked", "htmlPath"))
    )


def read_trace(trace: Json) -> Iterator[Span]:
    """The trace's `metadata` is left out, since it is a copy of its first span's."""
    start, attributes = nanoseconds(trace["timestamp"]), _attributes(trace | {"metadata": None})
    observations = objects(trace.get("observations"))
    gaps = () if all(map(is_observation, observations)) else (_UNREAD,)
    yield Span(word(trace["id"]), _WHOLE, "", word(trace.get("name")), start, start, attributes, [], gaps=gaps)
    yield from map(read_observation, filter(is_observation, observations))


def read_observation(observation: Json) -> Span:
    trace, parent = first(observation, "traceId", "trace_id"), word(first(observation, *_PARENTS))
    start = nanoseconds(first(observation, "startTime", "start_time"))
    failed = observation.get("level") == "ERROR"
    return Span(
        word(trace),
        word(observation["id"]),
        "" if parent == f"t-{trace}" else parent,
        word(observation.get("name")),
        start,
        nanoseconds(first(observation, "endTime", "end_time")) or start,
        _attributes(observation) | {"langfuse.observation.type": observation["type"]},
        [],
        word(first(observation, "statusMessage", "status_message")) if failed else None,
    )


def _attributes(holder: Json) -> Json:
    """Langfuse keeps the attributes of a span that it received in `metadata`, and moves its content out of them."""
    attributes = as_object(as_data(as_object(as_data(holder.get("metadata"))).get("attributes")))
    own = {"session.id": first(holder, "sessionId", "session_id")}
    for key in ("input", "output"):
        value = holder.get(key)
        own[f"langfuse.observation.{key}"] = unquoted(value)
    return attributes | {key: value for key, value in own.items() if value is not None}
