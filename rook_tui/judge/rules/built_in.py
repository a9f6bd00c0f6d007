"""The rules that hold for any agent."""

from rook_tui.domain.record import Tier
from rook_tui.domain.rule import Rule
from rook_tui.judge.rules.conversation import Conversation
from rook_tui.judge.rules.result import RuleResult, untested

TRUSTED: tuple[str, ...] = ()
"""Those whose measured precision is 95% or more, which drafting enforces."""


def check_built_in(rule: Rule, conversation: Conversation) -> RuleResult:
    return untested(rule, "no call came under this rule", Tier.SAID)
