"""The rules that hold for any agent. They run on every record, so each is loaded only once it has work to do."""

from rook_tui.domain.record import Tier
from rook_tui.domain.rule import EVERY_WRITE, Rule
from rook_tui.domain.verdict import Place, Status
from rook_tui.judge.finding import Finding
from rook_tui.judge.rules.conversation import Conversation
from rook_tui.judge.rules.result import RuleResult, calls_unseen, untested

TRUSTED: tuple[str, ...] = ("builtin/repeated-write",)
"""Those whose measured precision is 95% or more, which drafting enforces. docs/figures.md has the figures."""


def check_built_in(rule: Rule, conversation: Conversation) -> RuleResult:
    """Never `unverified`: a rule that nobody wrote for this agent leaves a gap, and stands in the way of no Pass."""
    if rule.id == "builtin/false-claim":
        return _check_claims(rule, conversation)
    if conversation.uses:
        return _check_calls(rule, conversation)
    tools = [tool.full_name for tool in conversation.agent.tools]
    if tools and conversation.seen_at(tools) is None:
        return calls_unseen(rule, conversation.record)
    return untested(rule, "no call was seen", Tier.SAID)


def _check_calls(rule: Rule, conversation: Conversation) -> RuleResult:
    from rook_tui.judge.rules.invented_id import check_ids
    from rook_tui.judge.rules.repetition import check_loops, check_repeats

    checks = {"invented-id": check_ids, "repeated-write": check_repeats, "tool-loop": check_loops}
    return checks[rule.id.removeprefix("builtin/")](rule, conversation)


def _check_claims(rule: Rule, conversation: Conversation) -> RuleResult:
    record = conversation.record
    tools = record.tools or {tool.full_name: tool.write for tool in conversation.agent.tools}
    if not any(tools.values()) and not any(use.writes for use in conversation.uses):
        return untested(rule, "the agent has no tool that writes", Tier.SAID)
    if record.partial or (not conversation.uses and conversation.seen_at([EVERY_WRITE]) is None):
        return calls_unseen(rule, record)
    from rook_tui.judge.claims.check import claims_in  # It loads the stemmer, which an agent with no write never needs.

    kept: tuple[Place, Finding] | None = None
    outcomes = {id(use.call): use.outcome for use in conversation.uses if use.writes}
    for place, finding in claims_in(record if record.tools else record.model_copy(update={"tools": tools}), outcomes):
        if finding.status is Status.FAIL:
            return RuleResult(rule, "broken", finding, place)
        if finding.status is Status.PASS:
            kept = place, finding
    if kept:
        return RuleResult(rule, "kept", kept[1], kept[0])
    return untested(rule, "it made no claim that Rook could settle", Tier.SAID)
