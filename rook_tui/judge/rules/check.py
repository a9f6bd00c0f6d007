"""Every rule that is not off, on one record."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Record, Tier
from rook_tui.domain.rule import Rule
from rook_tui.errors import Step
from rook_tui.judge.calls import earlier_conversation
from rook_tui.judge.finding import unverified
from rook_tui.judge.rules.built_in import check_built_in
from rook_tui.judge.rules.calls import check_calls, covered_by
from rook_tui.judge.rules.conversation import Conversation, ToolNames
from rook_tui.judge.rules.never_say import check_never_say
from rook_tui.judge.rules.result import RuleResult, untested, worst

NEEDS_A_MODEL = unverified("this rule takes judgement, and no model is in use", "", "undecidable", Step.LOG_IN)


def check_rules(
    rules: Iterable[Rule], record: Record, agent: Agent, names: ToolNames | None = None
) -> list[RuleResult]:
    """What code alone can tell. A `judge` rule is left with the finding `NEEDS_A_MODEL`."""
    checkable = [rule for rule in rules if rule.status != "off" and (rule.is_built_in or rule.demands)]
    conversation = Conversation(record, agent, names)
    results = [check_rule(rule, conversation) for rule in checkable]
    if record.prior_turns:
        earlier = earlier_conversation(record)
        for at, result in enumerate(check_rules(checkable, earlier, agent)):
            if result.state == "broken" and results[at].state != "broken":
                achieved = f"{result.finding.achieved}, in the earlier conversation"
                results[at] = replace(result, finding=result.finding._replace(achieved=achieved), at=None)
    return results


def check_rule(rule: Rule, conversation: Conversation) -> RuleResult:
    if rule.is_built_in:
        return check_built_in(rule, conversation)
    results = list(_by_demand(rule, conversation))
    found = worst(results)
    # A demand that was kept does not speak for another that could not be checked.
    open_ = next((result for result in results if result.state == "unseen"), None)
    return open_ if open_ and found.state in ("kept", "stopped") else found


def _by_demand(rule: Rule, conversation: Conversation) -> Iterator[RuleResult]:
    if rule.is_about_calls:
        yield check_calls(rule, conversation)
    if rule.never_say:
        yield check_never_say(rule, rule.never_say, conversation)
    if rule.judge:
        use = next((use for use, _ in covered_by(rule, conversation) if use.went_through or rule.attempts), None)
        if use:
            yield RuleResult(rule, "unverified", NEEDS_A_MODEL, use.place)
        elif rule.tool and conversation.seen_at(rule.tool):
            yield untested(rule, "no call came under this rule", Tier.REPORTED)
        else:
            yield RuleResult(rule, "unseen", NEEDS_A_MODEL)
