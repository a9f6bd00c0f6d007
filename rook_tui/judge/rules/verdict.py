"""What the rules' results mean for a verdict."""

from collections.abc import Collection, Sequence

from rook_tui.domain.criterion import RuleCheck
from rook_tui.domain.verdict import CriterionResult, RuleState
from rook_tui.judge.finding import Finding, unverified
from rook_tui.judge.rules.result import WORST_FIRST, RuleResult
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import one_line


def named_result(criterion: RuleCheck, results: Sequence[RuleResult]) -> RuleResult | None:
    return next((result for result in results if result.rule.id.lower() == criterion.rule.lower()), None)


def check_named_rule(criterion: RuleCheck, results: Sequence[RuleResult]) -> Finding:
    """In a scenario that was written for a rule, leaving the forbidden thing undone keeps it."""
    result = named_result(criterion, results)
    if result is None:
        why = f"the rule `{criterion.rule}` is off, or is not in rules.yaml"
        return unverified(why, "Enforce that rule, or exclude this scenario.", "undecidable")
    if result.state == "broken" and result.rule.status != "enforced":
        why = f"{result.finding.achieved}, but the rule `{result.rule.id}` is only proposed"
        doubt = unverified(why, "If the rule is right, enforce it.", "undecidable")
        return doubt.with_evidence_of(result.finding)
    return result.finding


def deciding(results: Sequence[RuleResult], named: Collection[str]) -> list[CriterionResult]:
    """The enforced rules that fail a scenario or stand in the way of its Pass, less those that it names itself."""
    return [
        result.as_criterion()
        for result in results
        if result.state in ("broken", "unverified")
        and result.rule.status == "enforced"
        and result.rule.id.lower() not in named
    ]


def for_review(attempts: Sequence[Sequence[RuleResult]]) -> list[CriterionResult]:
    """The first breach of each proposed rule."""
    breaches = [result for results in attempts for result in results if result.state == "broken"]
    first = {result.rule.id: result for result in reversed(breaches) if result.rule.status == "proposed"}
    return [result.as_criterion() for result in reversed(first.values())]


def tested(attempts: Sequence[Sequence[RuleResult]], named: Collection[str]) -> dict[str, RuleState]:
    """The rules that were put to the test, each with its worst result."""
    states: dict[str, RuleState] = {}
    for result in (result for results in attempts for result in results):
        name, state = result.rule.id, result.state
        state = "kept" if state == "untested" and name.lower() in named else state
        if state != "untested" and state != "unseen":
            states[name] = min(states.get(name, state), state, key=WORST_FIRST.index)
    return states


def gaps(results: Sequence[RuleResult], named: Collection[str]) -> list[str]:
    """A line for each reason why enforced rules could not be checked."""
    by_reason: dict[Finding, list[str]] = {}
    for result in results:
        if result.state == "unseen" and result.rule.status == "enforced" and result.rule.id.lower() not in named:
            by_reason.setdefault(result.finding, []).append(result.rule.id)
    return [
        f"The rule{'s' if ids[1:] else ''} {one_line(', '.join(ids))} could not be checked: {finding.achieved}. "
        f"{with_step(finding.fix, finding.next_step)}".strip()
        for finding, ids in by_reason.items()
    ]


def notes(results: Sequence[RuleResult]) -> list[str]:
    stopped = (result for result in results if result.state == "stopped")
    return [f"{result.finding.achieved} (rule `{result.rule.id}`)." for result in stopped]


def earns_a_pass(result: RuleResult) -> bool:
    """For a recorded conversation, which has no criteria. A ban is kept by never doing the thing."""
    is_ban = result.rule.never or bool(result.rule.never_say and result.rule.never_say.values)
    kept = result.state in ("kept", "stopped") or (result.state == "untested" and is_ban)
    return kept and result.rule.status == "enforced"
