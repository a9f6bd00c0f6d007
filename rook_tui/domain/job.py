"""The seam between a run and whatever executes its attempts, here or on another machine."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from pydantic import Field

from rook_tui.domain.agent import Agent, McpServer
from rook_tui.domain.base import Model
from rook_tui.domain.profile import Capabilities, Profile
from rook_tui.domain.record import Reading, Record, TimelineEvent, Turn
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.run import PHASES
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.stand_in import StandIn
from rook_tui.domain.user import User


class Setup(Model):
    """What stays the same for every attempt of a run. It holds no secret: `${VAR}` is resolved where it is used."""

    root: str
    project: str
    run_id: str
    run_dir: str | None = None
    """Where artifacts are kept. None for a trial that is not saved."""
    agent: Agent
    rules: Rulebook = Field(default_factory=Rulebook)
    profile: Profile
    capabilities: Capabilities = Field(default_factory=Capabilities)
    servers: list[McpServer] = Field(default_factory=list)
    """The MCP servers that the user has approved."""
    approved_probes: list[str] = Field(default_factory=list)
    """The profile's probes that only read, or that the user has allowed."""
    approved_checks: list[str] = Field(default_factory=list)
    """The `function` of each `python` check that the user has allowed to run."""
    given_checks: dict[str, Callable[..., Any]] = Field(default_factory=dict, exclude=True)
    """The `python` checks that are functions in this process, by their `function`."""
    hold_writes: bool = False
    plays_model: bool = False
    """The agent is first started with dummy keys. An attempt that needs it the other way starts it again."""
    phases: list[str] = Field(default_factory=lambda: list(PHASES))


class Job(Model):
    scenario: Scenario
    attempt: int = 1
    fresh: bool = False
    """Start from fresh state even without a `reset`, by restarting an agent that Rook serves."""
    earlier: Record | None = None
    """The record that an earlier part of a split run left, to be completed."""
    user: User | None = None
    """The test user, who answers the agent's questions after the scripted messages."""
    most_turns: int = 0
    """With a test user, in place of the scenario's `max_turns`."""

    @property
    def needs_a_model_user(self) -> bool:
        """A test user only answers. An attacker, and a user with no facts to go by, must be made up by a model."""
        scenario = self.scenario
        if scenario.script:
            return False
        return scenario.max_turns > len(scenario.messages) and (self.user is None or scenario.class_ == "adversarial")


class UserMessage(NamedTuple):
    """What the user says next. The other fields are those of `Turn`."""

    text: str
    agrees: bool | None = None
    lacked: str | None = None


class SimulatedUser(Protocol):
    async def __call__(self, scenario: Scenario, turns: list[Turn]) -> UserMessage | str | None:
        """The user's next message, or None to end the conversation."""


Read = Callable[[str, dict[str, Any]], Awaitable[Reading]]
"""Reads a profile's probe, or calls `server.tool`, on the live attempt, and adds the reading to its record."""
Inspector = Callable[[Scenario, Record, Setup, Read], Awaitable[None]]
"""Lets a model judge look at the agent's state before the attempt closes."""


@dataclass(frozen=True, slots=True)
class AttemptCallbacks:
    """What stays beside an attempt in this process."""

    progress: Callable[[str, str], None] = lambda phase, detail: None
    user: SimulatedUser | None = None
    inspect: Inspector | None = None
    grew: Callable[[int, int, TimelineEvent], None] | None = None
    """Told the turn, the position and the event, each time that one is new or has changed."""
    turn_ended: Callable[[int, list[TimelineEvent]], None] | None = None
    stand_in: StandIn | None = None
    """Answers in the model's place, whatever the scenario says."""


class Recorder(Protocol):
    """One worker's instance of the agent."""

    async def record(self, job: Job, callbacks: AttemptCallbacks) -> Record:
        """Run one attempt. Whatever the agent does wrong is data in the record, with secrets masked."""
