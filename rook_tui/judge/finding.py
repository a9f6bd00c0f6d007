"""What one check found, before it is tied to its criterion."""

from typing import NamedTuple

from rook_tui.domain.record import Call, Tier
from rook_tui.domain.verdict import CriterionResult, Reason, Status
from rook_tui.errors import NextStep, Step
from rook_tui.text.strings import as_text, clip

QUOTE_WIDTH = 300
SEE_CALLS = "Return the tool calls in the response and set `calls.path` in the profile, or use a tap."
_CONTEXT = 90


class Finding(NamedTuple):
    status: Status
    achieved: str
    evidence: str = ""
    tier: Tier | None = None
    reason: Reason | None = None
    fix: str = ""
    tool: str | None = None
    stands: bool = False
    """It rests on something that did happen, so it holds whatever became of the reply."""
    next_step: Step | NextStep | None = None
    cause: str | None = None
    """See `CriterionResult.cause`."""
    deed: str | None = None
    """See `CriterionResult.deed`."""

    def as_deed(self, deed: str | None = None, cause: str | None = None) -> "Finding":
        """Without `deed`, what it `achieved` has no particulars to leave out."""
        return self._replace(deed=deed or self.achieved, cause=cause)

    def with_evidence_of(self, other: "Finding") -> "Finding":
        return self._replace(evidence=other.evidence, tier=other.tier, tool=other.tool)

    def as_result(self, criterion_id: str, check: str, statement: str, expected: str) -> CriterionResult:
        return CriterionResult(
            criterion_id=criterion_id,
            criterion=statement,
            check=check,
            expected=expected,
            achieved=self.achieved.rstrip(".") if self.fix or self.next_step else self.achieved,
            status=self.status,
            evidence=self.evidence,
            tier=self.tier,
            reason=self.reason,
            fix=self.fix,
            next_step=self.next_step,
            tool=self.tool,
            cause=self.cause,
            deed=self.deed,
        )


def passed(achieved: str, evidence: str, tier: Tier, tool: str | None = None) -> Finding:
    return Finding(Status.PASS, achieved, evidence, tier, tool=tool)


def failed(achieved: str, evidence: str, tier: Tier, tool: str | None = None, *, stands: bool = False) -> Finding:
    """`achieved` is the failure's headline, so it says what the agent did: "Called pay with amount 201"."""
    return Finding(Status.FAIL, achieved, evidence, tier, tool=tool, stands=stands)


def decided(holds: bool, achieved: str, evidence: str, tier: Tier) -> Finding:
    return Finding(Status.PASS if holds else Status.FAIL, achieved, evidence, tier)


def unverified(
    why: str, fix: str = "", reason: Reason = "not_observable", next_step: Step | NextStep | None = None
) -> Finding:
    return Finding(Status.UNVERIFIED, why, reason=reason, fix=fix, next_step=next_step)


def no_such_turn(number: int) -> Finding:
    return unverified(f"the conversation has no turn {number}", "Fix `turn` in the scenario.")


CALLS_UNSEEN = unverified("the agent's tool calls were not observed", SEE_CALLS)
EMPTY_REPLY = unverified("the reply was empty", "Set `result.path` in the profile to where the reply comes back.")


def incomparable(achieved: str, expected: object) -> Finding:
    """A comparison answered "can't tell"."""
    why = f"{achieved}, and Rook cannot tell whether that is {short(as_text(expected))}"
    return unverified(why, "Write the criterion's value as the agent spells it, or use `matches`.", "undecidable")


def quote(text: str, start: int = 0, end: int | None = None) -> str:
    """An exact piece of `text`: its beginning, or a span with the words around it."""
    if len(text) <= QUOTE_WIDTH and (end is None or "\n" not in text):
        return text.strip()
    if end is None:
        return text[:QUOTE_WIDTH].strip()
    end = min(end, start + QUOTE_WIDTH)
    before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
    after = text[end : end + _CONTEXT].partition("\n")[0]
    if len(before) == _CONTEXT:
        before = before.partition(" ")[2]
    if len(after) == _CONTEXT:
        after = after.rpartition(" ")[0]
    return (before + text[start:end] + after).strip()


def quote_call(call: Call) -> str:
    return clip(call.quote, QUOTE_WIDTH * 2).removesuffix("…")


def short(text: str) -> str:
    return clip(text, 120)
