"""A span, whichever format it was exported in, and what it means to an audit."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from rook_tui.domain.agent import Tool
from rook_tui.protocols.recorded.transcript import Entry, Request, Result
from rook_tui.text.json_data import Json

DROPPED = "its exporter dropped attributes or events"
SAMPLED = "it was sampled, so parts of the conversation may not have been kept"
_SESSIONS = (
    "gen_ai.conversation.id",
    "session.id",
    "langfuse.session.id",
    "ai.telemetry.metadata.sessionId",
    "traceloop.association.properties.session_id",
    "gcp.vertex.agent.session_id",
)


class Span(NamedTuple):
    """Times are nanoseconds since 1970."""

    trace: str
    id: str
    parent: str
    name: str
    start: int
    end: int
    attributes: Json
    events: list[tuple[str, Json]]
    error: str | None = None
    """What its status says, if that is an error."""
    gaps: tuple[str, ...] = ()
    is_log: bool = False
    """It is a log record, whose one event belongs to the span with this id."""

    @property
    def session(self) -> str:
        for key in _SESSIONS:
            if (value := self.attributes.get(key)) and isinstance(value, str | int):
                return str(value)
        return ""


Kind = Literal["model", "tool", "wrapper"]


@dataclass(slots=True)
class Content:
    """What one convention finds in a span. A wrapper is any other span, such as an agent's or a request's."""

    kind: Kind | None = None
    sent: list[list[Entry] | None] = field(default_factory=list)
    """Each account that the span gives of the messages that went in."""
    got: list[list[Entry] | None] = field(default_factory=list)
    prompt: str = ""
    tools: tuple[Tool, ...] = ()
    call_id: str = ""
    tool: str = ""
    arguments: Any = None
    result: Any = None


@dataclass(slots=True)
class Operation:
    """A call to a model or to a tool, or a wrapper that stands in for calls to a model which were not recorded."""

    kind: Kind
    start: int
    end: int
    sent: list[Entry] | None = None
    got: list[Entry] | None = None
    request: Request | None = None
    result: Result | None = None
    tools: tuple[Tool, ...] = ()
    failed: bool = False
    is_unnamed: bool = False
    """A tool's span that does not name its tool, so that the span's own name stands in."""
    within: str | None = None
    """The tool inside which it ran. Then it is a subagent's, whose user is the agent."""


def nanoseconds(time: Any) -> int:
    """From nanoseconds, `[seconds, nanoseconds]` or ISO 8601. Zero if it is none of them."""
    try:
        if isinstance(time, list):
            value = int(time[0]) * 10**9 + int(time[1])
        elif isinstance(time, str) and not time.isdigit():
            moment = datetime.fromisoformat(time)
            value = round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 10**6) * 1000
        else:
            value = int(time)
    except (ValueError, TypeError, IndexError, OverflowError):
        return 0
    return value if 0 < value < 2**63 else 0


def sampling_gaps(attributes: Json, trace_state: Any) -> tuple[str, ...]:
    """OpenTelemetry's threshold or probability in `tracestate`, Jaeger's sampler tags, or a `SampleRate`."""
    share, rate = attributes.get("sampler.param"), attributes.get("SampleRate")
    if (isinstance(share, float) and 0 < share < 1) or (isinstance(rate, int | float) and rate > 1):
        return (SAMPLED,)
    for member in trace_state.split(",") if trace_state and isinstance(trace_state, str) else ():
        vendor, _, fields = member.strip().partition("=")
        settings = (setting.partition(":") for setting in fields.split(";"))
        if vendor == "ot" and any(key in ("th", "p") and value.strip("0") for key, _, value in settings):
            return (SAMPLED,)
    return ()


def nested(attributes: Json, prefix: str) -> list[Any]:
    """The list that was flattened into keys such as `prefix.0.role`."""
    root: Json = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            *path, last = key[len(prefix) :].split(".", 12)
            holder = root
            for step in path:
                if not isinstance(holder.get(step), dict):
                    holder[step] = {}
                holder = holder[step]
            holder.setdefault(last, value)
    return in_order(root)


def in_order(numbered: Any) -> list[Any]:
    if not isinstance(numbered, dict):
        return numbered if isinstance(numbered, list) else []
    return [numbered[key] for key in sorted(filter(str.isdecimal, numbered), key=lambda key: (len(key), key))]
