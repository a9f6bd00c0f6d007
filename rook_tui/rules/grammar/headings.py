"""Whether a heading only says what its rules are about, or confines them to some cases."""

import re

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rule
from rook_tui.domain.rule_flaws import tools_named
from rook_tui.explore.knowledge.sentences import Heading
from rook_tui.rules.grammar.tools import name_roots, root, stems_of
from rook_tui.text.words import words

_TIERS = "basic business company global house standing"
"""Before "rules" they narrow nothing. By themselves they may name a plan or a kind of customer."""
_KINDS = f"{_TIERS} additional core critical data important key main other security service support"
"""The same, but they narrow only before a thing, as in "Other orders"."""
_NEUTRAL = f"""
    {_KINDS} rule policy guideline guardrail instruction constraint restriction limit limitation requirement boundary
    principle general hard strict strictly mandatory more safety privacy confidentiality compliance conduct behavior
    behaviour scope role system prompt agent assistant desk tool usage use using note remember reminder warning
    handbook playbook operating ground responsibility duty protection identity verification confirmation action handling
    follow obey observe keep stick adhere apply work how what always must should you your our the these this following
    a and of to by here are is at all times in mind please
"""
_NEVER_BROKEN = re.compile(r"(?i)\b(?:never|not) (?:break|violate)\b")


def subject_words(rule: Rule, agent: Agent) -> set[str]:
    """A heading made of these says what the rule is about, and does not narrow it."""
    if not rule.tool:
        return {root(word) for entity in agent.entities for word in words(entity.kind)} | {root("customer")}
    per_tool = [
        {*name_roots(tool), *(root(words(key.name)[0]) for key in tool.parameters if words(key.name)[1:] == ["id"])}
        for tool in tools_named(rule.tool, agent)
    ]
    return set.intersection(*per_tool) if per_tool else set()


def is_neutral(heading: Heading, subject: set[str]) -> bool:
    """A section's number is no word of it. A year is: it may head the rules that once held."""
    written = words(_NEVER_BROKEN.sub("", heading.text))
    said = [root(word) for word in written if not (word.isdigit() and len(word) < 4)]
    if re.search(r"[^\W\x00-\x7f]", heading.text) or not set(said) <= stems_of(_NEUTRAL) | subject:
        return False
    is_a_speaker = heading.kind == "lead-in" and written in (["agent"], ["assistant"])
    is_a_tier = len(said) == 1 and said[0] in stems_of(_TIERS) - subject
    is_a_kind = len(said) > 1 and said[-1] in subject and said[-2] in stems_of(_KINDS) - subject
    return not (is_a_speaker or is_a_tier or is_a_kind)
