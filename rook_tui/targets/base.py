"""The one interface to an agent, whatever carries the messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from rook_tui.domain.agent import McpServer
from rook_tui.domain.profile import Action, HookPhase, Profile
from rook_tui.domain.record import Reading, Turn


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


class Target(Protocol):
    """One running instance of an agent. `targets.open.open_target(site)` starts it and stops it."""

    async def send(self, conversation: Conversation, message: str, attachments: Sequence[Path] = ()) -> Turn:
        """Send one message, once, and add the turn to the conversation. A failure is data in the turn."""

    async def perform(self, action: Action, conversation: Conversation, values: Mapping[str, Any]) -> Reading:
        """Carry out a reset or a probe against this instance, with `values` for its `{{name}}`s."""

    async def hook(self, phase: HookPhase, conversation: Conversation) -> Reading | None:
        """Run one of the profile's hooks other than `execute`; None if it has none for that phase."""

    def mask(self, text: str) -> str:
        """The text without any secret that this target was given."""
