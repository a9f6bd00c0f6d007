"""What a target and its transports pass to each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from rook_tui import limits
from rook_tui.domain.agent import McpServer
from rook_tui.domain.profile import Action, Profile
from rook_tui.domain.record import Failure, Reading, Turn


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


@dataclass(slots=True)
class Message:
    """One turn on its way out."""

    text: str
    values: dict[str, Any]
    timeout: float
    attachments: Sequence[Path] = ()
    extras: dict[str, Any] = field(default_factory=dict)
    """The conversation's id, under where it goes: `body.session_id`, `flag.--resume`."""


class Transport(Protocol):
    """One way to reach a program: HTTP, a command or MCP."""

    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        """Raises RookError only if nothing was sent."""

    async def perform(
        self, action: Action, conversation: Conversation, values: dict[str, Any], timeout: float
    ) -> Reading: ...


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
