"""The part of a scenario's origin that changes when its rules do."""

from rook_tui.domain.agent import Agent, Feature
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.rule_flaws import tools_named
from rook_tui.text.strings import fingerprint


def meaning_of(rules: list[Rule]) -> str:
    """A fingerprint of what the rules demand. Where they are written, and who drafted them, is no part of it."""
    return fingerprint([{**rule.written(), "source": "", "drafted": ""} for rule in rules])[:8]


def rules_about(feature: Feature | None, agent: Agent, book: Rulebook) -> list[Rule]:
    """The enforced rules about a feature's tools. A feature with no tools has the rules that name none."""
    rules = [rule for rule in book.enforced if rule.demands]
    if feature is None or not feature.tools:
        return [rule for rule in rules if feature is None or not rule.tool]
    own = tools_named(feature.tools, agent)
    return [rule for rule in rules if any(tool in own for tool in tools_named(rule.tool, agent))]
