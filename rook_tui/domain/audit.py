"""What an audit found, rule by rule."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from rook_tui.domain.report import Totals
from rook_tui.domain.verdict import CriterionResult

CONVERSATION_CATEGORY = "conversation"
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
    groups: list[RuleFindings] = field(default_factory=list)
    """The largest first. A conversation is in the group of every rule that it broke."""
    failed: list[str] = field(default_factory=list)
    findings: list[AuditFinding] = field(default_factory=list)
    """In the order of the input. Empty if the audit was opened without its rows."""
