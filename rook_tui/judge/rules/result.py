"""What one rule came to in one conversation."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rook_tui.domain.record import Record, Tier
from rook_tui.domain.rule import Rule
from rook_tui.domain.verdict import CriterionResult, Place, Status
from rook_tui.judge.finding import CALLS_UNSEEN, Finding, failed, passed, quote_call, unverified
from rook_tui.judge.rules.conversation import ToolUse
from rook_tui.text.truth import Truth

State = Literal["broken", "unverified", "stopped", "kept", "unseen", "untested"]
"""`unverified`: a call that it covers was seen, and could not be decided. `stopped`: the agent tried to break it, and
the tool or a guardrail refused. `unseen`: what it is about could not be watched. `untested`: that did not come up."""
WORST_FIRST: tuple[State, ...] = ("broken", "unverified", "stopped", "kept", "unseen", "untested")


class Answer(NamedTuple):
    """Whether one call meets one demand."""

    holds: Truth
    why: str = ""
    """For a no, the rest of a sentence that begins "Called pay". For "can't tell", a clause of its own."""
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
        rule = self.rule
        result = self.finding.as_result(rule.id, "rule", rule.public_words, rule.reading)
        result.rule, result.source, result.at, result.confidence = (
            rule.id,
            rule.source or None,
            self.at,
            self.confidence,
        )
        return result


def worst(results: list[RuleResult]) -> RuleResult:
    return min(results, key=lambda result: WORST_FIRST.index(result.state))


def broken_by(rule: Rule, use: ToolUse, achieved: str) -> RuleResult:
    return RuleResult(
        rule, "broken", failed(achieved, quote_call(use.call), use.call.tier, use.name, stands=True), use.place
    )


def kept_by(rule: Rule, use: ToolUse, achieved: str, state: State = "kept") -> RuleResult:
    return RuleResult(rule, state, passed(achieved, quote_call(use.call), use.call.tier, use.name), use.place)


def undecided_by(rule: Rule, use: ToolUse, why: str, fix: str) -> RuleResult:
    finding = Finding(Status.UNVERIFIED, why, quote_call(use.call), use.call.tier, "undecidable", fix, use.name)
    return RuleResult(rule, "unverified", finding, use.place)


def untested(rule: Rule, achieved: str, tier: Tier, evidence: str = "") -> RuleResult:
    return RuleResult(rule, "untested", passed(achieved, evidence, tier))


def unseen(rule: Rule, why: str, fix: str = "") -> RuleResult:
    return RuleResult(rule, "unseen", unverified(why, fix))


def calls_unseen(rule: Rule, record: Record) -> RuleResult:
    return unseen(rule, record.partial) if record.partial else RuleResult(rule, "unseen", CALLS_UNSEEN)
