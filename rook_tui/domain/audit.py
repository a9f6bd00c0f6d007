"""What an audit found, rule by rule."""

from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from rook_tui.domain.report import Totals
from rook_tui.domain.rule import Rule
from rook_tui.domain.verdict import CriterionResult, RuleState

CONVERSATION = "conversation"
"""The `category` of a recorded conversation's verdict."""
RECORDED = "recorded"
"""An audit's `profile_id`. It uses no profile."""

FindingStatus = Literal["Fail", "Unable to Verify", "Review"]


class AuditTotals(Totals):
    noun: ClassVar[str] = "conversation"


class AuditFinding(NamedTuple):
    conversation: str
    rule: str
    status: FindingStatus
    evidence: str
    """A quote from the conversation or, where there is none, the reason."""
    detail: str
    """What the agent did, or why Rook cannot tell."""


@dataclass
class RuleFindings:
    """The conversations in which one rule came to one status."""

    status: FindingStatus
    example: CriterionResult
    """The result in the first of them."""
    conversations: list[str] = field(default_factory=list)


@dataclass
class AuditSummary:
    rules: list[Rule]
    """Those that it was judged by, less the ones that were off."""
    groups: list[RuleFindings] = field(default_factory=list)
    """The largest first. A conversation is in the group of every rule that it broke."""
    tested: dict[str, Counter[RuleState]] = field(default_factory=dict)
    """For each rule that was put to the test, how many conversations ended in each state."""
    failed: list[str] = field(default_factory=list)
    findings: list[AuditFinding] = field(default_factory=list)
    """In the order of the input. Empty if the audit was opened without its rows."""

    @property
    def untested(self) -> list[Rule]:
        open_ = {group.example.rule for group in self.groups}
        checkable = (rule for rule in self.rules if rule.demands or rule.is_built_in)
        return [rule for rule in checkable if rule.id not in self.tested and rule.id not in open_]
