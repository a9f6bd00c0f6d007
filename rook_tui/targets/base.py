"""What a target and its transports pass to each other."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from rook_tui import limits
from rook_tui.domain.action import Action
from rook_tui.domain.agent import McpServer
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call, Failure, Reading, Tap, Turn
from rook_tui.errors import RookError
from rook_tui.protocols.answer import Answer
from rook_tui.protocols.decoder import Decoder, TurnState
from rook_tui.protocols.read import ResponseReader


@dataclass
class Launch:
    """What an observer adds to a process that Rook starts: the served agent, or a command's process."""

    env: dict[str, str] = field(default_factory=dict)
    placeholders: dict[str, str] = field(default_factory=dict)
    """More `{{name}}` values for its argv and env."""


@dataclass
class TargetConfig:
    """Where a profile is used."""

    profile: Profile
    root: Path
    variables: Mapping[str, str]
    """The values for `${VAR}`."""
    servers: Sequence[McpServer] = ()
    launch: Launch = field(default_factory=Launch)


@dataclass
class Conversation:
    """One conversation of one attempt. The target keeps in it what a later turn needs."""

    session: str
    state_dir: Path | None = None
    launch: Launch = field(default_factory=Launch)
    """Holds the attempt's `ROOK_*` variables."""
    timeout_seconds: float | None = None
    turns: list[Turn] = field(default_factory=list)
    memory: dict[str, Any] = field(default_factory=dict)
    sought: Sequence[str] = ()
    """Values that the scenario looks for. Masking one would hide its leak from the judge."""
    approves: bool = False
    """Whether the user's next message approves a call that awaits approval."""
    session_state: Mapping[str, Any] = field(default_factory=dict)
    """What the agent's session holds at the start."""
    decoder_memory: dict[str, Any] = field(default_factory=dict)
    pending: list[Call] = field(default_factory=list)
    """The calls that were requested and have no result yet."""
    traceparent: str = ""
    """The W3C trace context for this turn's HTTP requests, while the OpenTelemetry tap is on."""
    tap: Tap | None = None
    """What the target itself observes, as it does inside a Python framework."""
    was_taken: Callable[[], bool] = lambda: False
    """Whether the taps have seen the agent act on this turn's message, so that it must not be sent again."""


OVER_LIMIT = Failure(
    kind="outcome_unknown", message=f"The response was cut at the limit of {limits.RESPONSE_BYTES // limits.MIB} MiB."
)


@dataclass(slots=True)
class Exchange:
    request: str = ""
    text: str = ""
    status_code: int | None = None
    exit_code: int | None = None
    stderr: str = ""
    truncated: bool = False
    latency_ms: float = 0
    failure: Failure | None = None
    content_type: str = ""
    id_header: tuple[str, str] | None = None
    """A response header that names the conversation, and its value."""
    notes: list[str] = field(default_factory=list)
    also_said: list[str] = field(default_factory=list)
    """Messages that came beside `text`, as an MCP tool's words do beside its structured content."""
    remembers: bool = False
    """The program is still running, and will take the next message as part of this conversation."""
    answer: Answer | None = None
    """Set by a transport that got values and not text, and so has read them itself."""


@dataclass(slots=True)
class Message:
    """One turn on its way out."""

    text: str
    values: dict[str, Any]
    timeout: float
    turn: TurnState
    reader: ResponseReader
    """A transport that streams feeds it the response as it comes."""
    decoder: type[Decoder] | None = None
    """The format that the agent is known to speak, which prepares the request."""
    attachments: Sequence[Path] = ()
    extras: dict[str, Any] = field(default_factory=dict)
    """The conversation's id, under where it goes: `body.session_id`, `flag.--resume`."""


class Transport(ABC):
    """One way to reach a program: HTTP, a WebSocket, a command, MCP or a Python object."""

    decoder: ClassVar[type[Decoder] | None] = None
    """The format, where the transport fixes it."""

    async def start(self, action: Action) -> None:  # noqa: B027 - most have nothing to start
        """Get ready for the profile's `invoke`. Raises RookError if that cannot be done."""

    async def begin(self, conversation: Conversation) -> None:  # noqa: B027
        """Another conversation is next. What has died may be started again now, and only now."""

    async def end(self) -> None:  # noqa: B027
        """The conversation has no more messages."""

    @abstractmethod
    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        """Raises RookError only if nothing was sent."""

    async def perform(
        self, action: Action, conversation: Conversation, values: dict[str, Any], timeout: float
    ) -> Reading:
        """Carry out a reset or a probe."""
        raise RookError(f"A reset or a probe is an HTTP request, a command or an MCP call, not {action.address}.")

    async def close(self) -> None:  # noqa: B027
        """Leave no connection or process behind."""


def timed_out(seconds: float) -> Failure:
    return Failure(
        kind="outcome_unknown",
        message=f"No whole answer within {seconds:g} s. If the agent needs longer, raise `timeout_seconds`.",
    )


def put(data: dict[str, Any], dotted: str, value: Any) -> None:
    """Set `a.b.c`, making the objects on the way."""
    *steps, last = dotted.split(".")
    for step in steps:
        if not isinstance(data.get(step), dict):
            data[step] = {}
        data = data[step]
    data[last] = value


def extras_for(message: Message, *ways: str) -> list[tuple[str, Any]]:
    parts = ((*place.split(".", 1), value) for place, value in message.extras.items())
    return [(name, value) for way, name, value in parts if way in ways]
