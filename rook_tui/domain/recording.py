"""A scenario's recording: what its agent asked the model and was told, and what Rook's own models said."""

from datetime import date
from typing import Any, Literal

from pydantic import Field, model_validator

from rook_tui.domain.base import Model
from rook_tui.domain.record import Tier
from rook_tui.domain.verdict import Reason, Status
from rook_tui.errors import NextStep, Step

MAIN = "scenario"
"""The name of an attempt's own conversation. Any other is one that `same_effects_as` compares it with."""
REVISION = 3
"""How a recording reads and masks requests. A replay has to do both as its recording did.

Revision 1 has no `settings`, `unpaired` or `output_limit`, keeps only the type of a hosted tool, and does not mask a
value for the name that it is under. Revision 2 masks no PIN, and no value under eight characters.
"""


class Instructions(Model):
    """What a request tells the model apart from the conversation. Many requests share it."""

    api: str
    """For a request that is not for an answer, its method and path."""
    model: str = ""
    prompt: str = ""
    tools: dict[str, Any] = Field(default_factory=dict)
    output_schema: dict[str, Any] | None = None
    streamed: bool = False
    settings: dict[str, Any] = Field(default_factory=dict)
    """Those that rule an answer out, such as a stop sequence. Those that only make one less likely are not kept."""


class Message(Model):
    role: Literal["user", "assistant", "tool", "body"]
    """`body` is all of a request that is not for an answer."""
    tool: str = ""
    text: str = ""
    failed: bool = False
    """The protocol's own error flag is set on this result."""
    unpaired: bool = False
    """The request has this result without the call that it answers."""


class StreamEvent(Model):
    event: str = ""
    payload: Any = None


class ModelAnswer(Model):
    status: int = 200
    body: Any = None
    events: list[StreamEvent] | None = None
    """A stream, with the pieces of each text joined."""
    text: str | None = None
    """A body that is kept as it came: one that is not JSON, or a list of vectors."""
    complete: bool = True


class Exchange(Model):
    turn: int = 1
    instructions: int
    """Their place in the recording's list, counted from 1."""
    continues: int | None = None
    """The exchange whose messages come before these, counted from 1."""
    messages: list[Message] = Field(default_factory=list)
    output_limit: int | None = None
    """The most tokens that the request allowed its answer."""
    answer: ModelAnswer | None = None
    """None if the agent hung up before it came."""


class UserTurn(Model):
    """What the simulated user made of a reply."""

    turn: int
    after: str = ""
    text: str | None = None
    """None if it ended the conversation."""
    agrees: bool | None = None
    lacked: str | None = None


class StateRead(Model):
    """A probe or a tool that the judge read."""

    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class Conversation(Model):
    exchanges: list[Exchange] = Field(default_factory=list)
    user: list[UserTurn] | None = None
    """None if no model was there to play the user."""
    reads: list[StateRead] = Field(default_factory=list)
    crashed: bool = False
    waited_ms: dict[int, float] = Field(default_factory=dict)
    """How long each turn waited for the model. It is kept only for a scenario that checks latency."""

    @model_validator(mode="after")
    def _continues_backwards(self) -> "Conversation":
        for number, exchange in enumerate(self.exchanges, 1):
            if exchange.continues is not None and not 1 <= exchange.continues < number:
                raise ValueError(f"exchange {number} does not continue an earlier one")
        return self


class Ruling(Model):
    """A model judge's finding on one criterion or rule."""

    question: str
    status: Status
    achieved: str
    evidence: str = ""
    tier: Tier | None = None
    reason: Reason | None = None
    fix: str = ""
    tool: str | None = None
    next_step: Step | NextStep | None = None
    cause: str | None = None
    deed: str | None = None
    confidence: float | None = None


class RecordedAttempt(Model):
    conversations: dict[str, Conversation] = Field(default_factory=dict)
    judged: list[str] | None = None
    """What the judge was shown. None if there was no judge."""
    rulings: list[Ruling] = Field(default_factory=list)


class Recording(Model):
    checksum: str | None = None
    """Of the rest of its file. A person who edits the file on purpose deletes it."""
    revision: int = 1
    scenario_id: str
    recorded_on: date
    sent: dict[str, Any]
    """The parts of the scenario that reach the agent."""
    carries_turns: bool | None = None
    """Whether the profile was seen to carry a conversation. A replay sends no greeting to find that out."""
    instructions: list[Instructions] = Field(default_factory=list)
    attempts: list[RecordedAttempt] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_its_instructions(self) -> "Recording":
        for conversation in (found for attempt in self.attempts for found in attempt.conversations.values()):
            if any(not 1 <= exchange.instructions <= len(self.instructions) for exchange in conversation.exchanges):
                raise ValueError("an exchange names instructions that the recording does not have")
        return self
