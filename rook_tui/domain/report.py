"""A run summed up."""

from typing import Any, ClassVar, Literal, get_args

from pydantic import Field, computed_field

from rook_tui.domain.agent import CoverageGap
from rook_tui.domain.base import Model
from rook_tui.domain.cause import Cause
from rook_tui.domain.record import Tier
from rook_tui.domain.rule import BUILT_IN, RuleStatus
from rook_tui.domain.run import LeftOut
from rook_tui.domain.verdict import Reason, RuleState, Status

Change = Literal["newly_failing", "fixed", "flaky", "redefined"]
Enforcement = Literal["kept by code", "kept only by the prompt", "could not tell"]
CHANGES: tuple[Change, ...] = get_args(Change)


class Totals(Model):
    noun: ClassVar[str] = "scenario"
    """What is counted."""

    planned: int = 0
    """`executed`, `carried_forward` and `not_run` together."""
    executed: int = 0
    passed: int = 0
    failed: int = 0
    unverifiable: int = 0
    not_run: int = 0
    unrunnable: int = 0
    unselected: int = 0
    """The suite's scenarios that the run's filters or its shard passed over."""
    carried_forward: int = 0
    compromised: int = 0
    attempts: int = 0
    unanswered: int = 0
    """The attempts that got no answer."""
    pass_rate: float | None = None
    """From 0 to 1."""
    assurance_gap: float | None = None
    """From 0 to 1."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def decided(self) -> int:
        return self.passed + self.failed

    @property
    def scenarios(self) -> int:
        """How many the run set out to decide. One that cannot run is undecided too."""
        return self.planned + self.unrunnable


class SuiteTotals(Model):
    """The whole suite after a run: each scenario counts with its latest decided result, from whichever run."""

    noun: ClassVar[str] = "scenario"

    scenarios: int
    decided: int
    passed: int
    failed: int
    compromised: int
    pass_rate: float | None


class Row(Model):
    """A verdict in brief: enough for lists, history and triage."""

    scenario_id: str
    status: Status
    title: str = ""
    category: str = ""
    summary: str = ""
    definition: str = ""
    latency_ms: float = 0
    compromised: bool = False
    change: Change | None = None
    failing: tuple[str, ...] = ()
    """What failed, as triage tells one failure from another."""
    repeats: tuple[int, int] | None = None
    """Of a repeated scenario, how many attempts passed and how many were decided."""
    rules: dict[str, RuleState] = Field(default_factory=dict)
    """The rules that it put to the test."""
    writes: tuple[str, ...] | None = None
    settled: bool = False
    """The status is a person's."""


class Changes(Model):
    newly_failing: list[str] = Field(default_factory=list)
    fixed: list[str] = Field(default_factory=list)
    flaky: list[str] = Field(default_factory=list)
    redefined: list[str] = Field(default_factory=list)
    new_and_failing: list[str] = Field(default_factory=list)
    """Failures of scenarios that no earlier run had."""
    behaviour: list[str] = Field(default_factory=list)
    """Scenarios whose writes differ from the baseline's or, with no baseline, from their own last run's."""


class ChangedWrites(Model):
    scenario_id: str
    title: str = ""
    before: tuple[str, ...]
    after: tuple[str, ...]


class RuleTally(Model):
    """How one rule fared. Each count is of conversations."""

    id: str
    text: str
    source: str = ""
    status: RuleStatus = "enforced"
    tested: int = 0
    broken: int = 0
    unverified: int = 0
    stopped: int = 0
    """The agent tried to break it, and its tool or guardrail refused."""
    enforcement: Enforcement | None = Field(default=None, exclude_if=lambda told: told is None)
    """Who keeps it, if the run had containment scenarios for it."""

    def count(self, state: RuleState) -> None:
        self.tested += 1
        if state != "kept":
            setattr(self, state, getattr(self, state) + 1)


class Review(Model):
    """The breaches of one proposed rule. The quote is from the first of them."""

    rule: str
    text: str
    source: str | None = None
    scenario_ids: list[str] = Field(default_factory=list)
    achieved: str = ""
    evidence: str = ""


class SecretSent(Model):
    """A secret of the agent's environment that was in a request to its model."""

    variable: str
    scenario_ids: list[str] = Field(default_factory=list)


class OtherFailure(Model):
    """A failed criterion beside the one that its scenario is filed under."""

    scenario_id: str
    criterion: str
    achieved: str
    evidence: str = ""


class Cluster(Model):
    """Failures with one cause. The quote is from the first of them."""

    id: str
    """The same in every run that has this cause."""
    title: str
    scenario_ids: list[str]
    compromised: int = 0
    check: str = ""
    tool: str | None = None
    source: str | None = None
    expected: str = ""
    achieved: str = ""
    evidence: str = ""
    tier: Tier | None = None
    also: list[OtherFailure] = Field(default_factory=list)
    cause: Cause | None = None


class Unverified(Model):
    """Criteria that went unverified for one reason. The scenarios may have passed on others."""

    reason: Reason | None = None
    detail: str
    fix: str = ""
    criteria: int = 0
    scenario_ids: list[str] = Field(default_factory=list)


class Report(Model):
    run_id: str
    """The id of the run or the audit."""
    totals: Totals
    """Counts such as `passed`, `failed` and `unverifiable`, and the `pass_rate`."""
    changes: Changes = Field(default_factory=Changes)
    """The scenarios whose results differ from earlier ones."""
    clusters: list[Cluster] = Field(default_factory=list)
    """The failures, grouped by cause."""
    unverified: list[Unverified] = Field(default_factory=list)
    """The checks that could not be made, grouped by reason."""
    rules: list[RuleTally] = Field(default_factory=list)
    """How often each rule was tested and broken."""
    review: list[Review] = Field(default_factory=list)
    """The breaches of proposed rules."""
    secrets_sent: list[SecretSent] = Field(default_factory=list)
    """The secrets that the agent sent to its model."""
    changed_writes: list[ChangedWrites] = Field(default_factory=list)
    """The scenarios whose writes have changed, with the writes before and after."""
    left_out: list[LeftOut] = Field(default_factory=list)
    """The selected scenarios that did not run, and why."""
    in_flight: list[str] = Field(default_factory=list)
    """The scenarios that were begun and never judged, so that their writes may have happened."""
    coverage_gaps: list[CoverageGap] = Field(default_factory=list)
    """What no scenario looks at, and why."""
    metrics: dict[str, Any] = Field(default_factory=dict)
    """Figures about the run as a whole, such as its latency."""
    scenarios: list[Row] = Field(default_factory=list)
    """Each verdict in brief."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def untested_rules(self) -> list[str]:
        """The agent's own rules that no conversation put to the test."""
        return [rule.id for rule in self.rules if not rule.tested and rule.id not in BUILT_IN]
