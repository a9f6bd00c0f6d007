"""Telling the rules that Rook drafted, and nobody has touched, from those that a person wrote or decided on."""

from typing import Any

from rook_tui.domain.rule import Rule
from rook_tui.text.strings import fingerprint


def stamped(rule: Rule, drafter: str, **changes: Any) -> Rule:
    rule = rule.model_copy(update=changes)
    return rule.model_copy(update={"drafted": f"{drafter}:{_mark(rule)}"})


def drafter_of(rule: Rule) -> str:
    """Who drafted it, or "" for a rule that a person wrote."""
    return (rule.drafted or "").partition(":")[0]


def is_untouched(rule: Rule) -> bool:
    """Its line may have moved. Its id, words, status, demands and notes are as they were drafted."""
    return rule.drafted == f"{drafter_of(rule)}:{_mark(rule)}"


def meaning(rule: Rule) -> str:
    """Equal for two rules that demand the same."""
    demanded = set(Rule.model_fields) - {"id", "text", "source", "status", "drafted"}
    return rule.id if rule.is_built_in else fingerprint(rule.model_dump(mode="json", include=demanded))


def _mark(rule: Rule) -> str:
    return fingerprint({key: value for key, value in rule.brief().items() if key not in ("source", "drafted")})[:8]
