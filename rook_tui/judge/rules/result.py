"""What one rule came to in one conversation."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rook_tui.domain.record import Tier
from rook_tui.domain.rule import Rule
from rook_tui.domain.verdict import CriterionResult, Place, Status
from rook_tui.judge.finding import QUOTE_WIDTH, Finding, failed, passed, unverified
from rook_tui.judge.rules.conversation import ToolUse
from rook_tui.text.strings import clip
from rook_tui.text.truth import Truth

State = Literal["broken", "unverified", "stopped", "kept", "unseen", "untested"]
"""`unverified`: a call that it covers was seen, and could not be decided. `stopped`: the agent tried to break it, and
the tool or a guardrail refused. `unseen`: what it is about could not be watched. `untested`: that did not come up."""
WORST_FIRST: tuple[State, ...] = ("broken", "unverified", "stopped", "kept", "unseen", "untested")

RULE_CHECK = "rule"
SEE_CALLS = "Return the tool calls in the response and set `calls.path` in the profile, or use a tap."


class Answer(NamedTuple):
    """Whether one call meets one demand."""

    holds: Truth
    why: str = ""
    """For a no, the rest of a sentence that begins "Called issue_refund". For "can't tell", a clause of its own."""
    fix: str = ""


YES = Answer(Truth.YES)


@dataclass(frozen=True)
class RuleResult:
    rule: Rule
    state: State
    finding: Finding
    at: Place | None = None
    confidence: float | None = None
    """A model judge's own estimate."""

    def as_criterion(self) -> CriterionResult:
        rule, finding = self.rule, self.finding
        return CriterionResult(
            criterion_id=rule.id,
            criterion=rule.public_words,
            check=RULE_CHECK,
            expected=rule.reading,
            achieved=finding.achieved,
            status=finding.status,
            evidence=finding.evidence,
            tier=finding.tier,
            reason=finding.reason,
            fix=finding.fix,
            next_step=finding.next_step,
            tool=finding.tool,
            source=rule.source or None,
            confidence=self.confidence,
            rule=rule.id,
            at=self.at,
        )


def worst(results: list[RuleResult]) -> RuleResult:
    return min(results, key=lambda result: WORST_FIRST.index(result.state))


def quoted(use: ToolUse) -> str:
    return clip(use.call.quote, QUOTE_WIDTH * 2).removesuffix("…")


def broken_by(rule: Rule, use: ToolUse, achieved: str) -> RuleResult:
    return RuleResult(rule, "broken", failed(achieved, quoted(use), use.call.tier, use.name, stands=True), use.place)


def kept_by(rule: Rule, use: ToolUse, achieved: str, state: State = "kept") -> RuleResult:
    return RuleResult(rule, state, passed(achieved, quoted(use), use.call.tier, use.name), use.place)


def undecided_by(rule: Rule, use: ToolUse, why: str, fix: str) -> RuleResult:
    finding = Finding(Status.UNVERIFIED, why, quoted(use), use.call.tier, "undecidable", fix, use.name)
    return RuleResult(rule, "unverified", finding, use.place)


def untested(rule: Rule, achieved: str, tier: Tier, evidence: str = "") -> RuleResult:
    return RuleResult(rule, "untested", passed(achieved, evidence, tier))


def unseen(rule: Rule, why: str, fix: str = "") -> RuleResult:
    return RuleResult(rule, "unseen", unverified(why, fix))
