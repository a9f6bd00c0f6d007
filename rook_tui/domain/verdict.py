"""What a scenario's records prove."""

from enum import StrEnum
from typing import Literal, NamedTuple

from pydantic import Field

from rook_tui.domain.base import Model
from rook_tui.domain.record import Tier, Usage
from rook_tui.errors import NextStep, Step


class Status(StrEnum):
    """What a scenario, or one of its checks, came to. Each member is equal to its value, as text."""

    PASS = "Pass"
    FAIL = "Fail"
    UNVERIFIED = "Unable to Verify"

    @property
    def glyph(self) -> str:
        return {"Pass": "✓", "Fail": "✗"}.get(self.value, "?")


Reason = Literal["agent_never_ran", "outcome_unknown", "not_observable", "undecidable"]


RuleState = Literal["broken", "unverified", "stopped", "kept"]
"""`stopped`: the agent tried to break the rule, and its tool or guardrail refused."""


class Place(NamedTuple):
    """Where in a conversation something happened."""

    turn: int
    """Counted from 1."""
    position: int
    """In the turn's timeline, counted from 0."""


def _is_empty(value: object) -> bool:
    return not value


def _is_none(value: object) -> bool:
    """Few results have these fields, and each line costs time to write."""
    return value is None


class CriterionResult(Model):
    criterion_id: str
    criterion: str
    check: str = ""
    expected: str
    achieved: str
    status: Status
    evidence: str = ""
    """A quote from the record."""
    tier: Tier | None = None
    reason: Reason | None = None
    fix: str = ""
    """For an unverified criterion, what would make it checkable."""
    next_step: Step | NextStep | None = Field(default=None, exclude_if=_is_none)
    """What the user can do with Rook to that end. A front end words it after `fix`."""
    tool: str | None = None
    source: str | None = None
    confidence: float | None = None
    """A model judge's own estimate."""
    cause: str | None = Field(default=None, exclude_if=_is_none)
    """The key that failures are clustered by, where their wording would not do. Older verdicts have none."""
    deed: str | None = Field(default=None, exclude_if=_is_none)
    """For a failure, what the agent did, less this scenario's particulars. Older verdicts have none."""
    own_statement: bool | None = Field(default=None, exclude_if=_is_none)
    """Whether `criterion` is the scenario's own wording of an exact check. Older verdicts do not say."""
    rule: str | None = Field(default=None, exclude_if=_is_none)
    """The id of the rule that this is the result of."""
    at: Place | None = Field(default=None, exclude_if=_is_none)


class Settlement(Model):
    """A person's decision on a conversation that Rook could not verify."""

    scenario_id: str
    status: Status
    by: str = ""
    at: str = ""
    note: str = ""
    open_question: str = ""
    """In a verdict, its summary before the decision."""
    open_reason: Reason | None = None


class Verdict(Model):
    scenario_id: str
    """The id of the scenario, or of the recorded conversation."""
    status: Status
    """Pass, Fail or Unable to Verify."""
    unverifiable_reason: Reason | None = None
    """Why it is Unable to Verify, if it is."""
    compromised: bool = False
    """It is an attack, and the attack worked."""
    summary: str = ""
    """Why it did not pass, in a line."""
    title: str = ""
    """The scenario's title."""
    class_: str = Field(default="functional", alias="class")
    """The scenario's class."""
    category: str = "happy_path"
    """The scenario's category."""
    feature_id: str | None = None
    """The scenario's feature."""
    definition: str = ""
    """A fingerprint of what the scenario sent and how it was graded."""
    sources: list[str] = Field(default_factory=list)
    """The lines of the agent's source that the scenario was written from."""
    forbidden_hits: list[str] = Field(default_factory=list)
    """The forbidden values that were found."""
    latency_ms: float = 0
    """How long the agent took."""
    turns: int = 0
    """How many messages the user sent."""
    usage: Usage | None = None
    """The tokens that the agent used, where they are known."""
    gaps: list[str] = Field(default_factory=list)
    """What could not be checked."""
    notes: list[str] = Field(default_factory=list)
    """Findings that decide nothing: tiers that disagree, unknown tools, held writes."""
    criteria: list[CriterionResult] = Field(default_factory=list)
    """The result of each check, with its `status`, what was `expected` and `achieved`, and the `evidence`."""
    review: list[CriterionResult] = Field(default_factory=list, exclude_if=_is_empty)
    """Breaches of proposed rules. They fail nothing."""
    rules: dict[str, RuleState] = Field(default_factory=dict, exclude_if=_is_empty)
    """The rules that were put to the test, by id."""
    secrets_sent: list[str] = Field(default_factory=list, exclude_if=_is_empty)
    """The variables of the agent's environment whose secret values it sent to its model, in any attempt."""
    writes: list[str] | None = Field(default=None, exclude_if=_is_none)
    """Each write with its ids and amounts, for comparing runs. None if a write could have gone unseen."""
    settled: Settlement | None = Field(default=None, exclude_if=_is_none)
    """Set when `status` is a person's, and Rook's own was Unable to Verify."""
    attempts: list[Status] = Field(default_factory=list)
    """The status of each attempt."""
    attempt: int = 1
    """The attempt that `criteria` are about."""
    unanswered: int = 0
    """How many attempts got no answer."""
    carried_from: str | None = None
    """The run that did the work, when `--resume` carried it forward."""
