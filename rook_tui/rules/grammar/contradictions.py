"""Whether another sentence, anywhere in an agent's prose, may allow what a rule forbids. In doubt, it does."""

import re
from collections.abc import Sequence

from rook_tui.domain.agent import Agent, Entity
from rook_tui.domain.rule import Rule
from rook_tui.domain.rule_flaws import tools_named
from rook_tui.rules.grammar.cues import NARROWS, NEGATED, PERMITS, affirms, main_clause
from rook_tui.rules.grammar.tools import action_of, name_roots, root, stems_of, synonyms_of, text_roots
from rook_tui.text.expressions import holds, paths_in
from rook_tui.text.truth import Truth
from rook_tui.text.words import words

_IN_FULL = re.compile(r"\b(?:full|entire|whole|any amount|more|larger|without)\b")
_ONCE_MORE = re.compile(r"\b(?:again|repeat\w*|second|another|several|multiple|the rest|remain\w+)\b")
_TELLS = re.compile(r"\b(?:share|tell|give|read|show|reveal|confirm|send|include|provide)\b")


def topic_words(rule: Rule, agent: Agent) -> set[str]:
    """The words by which another sentence would speak of the same thing."""
    if rule.never_say:
        return {root(words(rule.id)[-1])}
    # Any sentence may say "ask" or "check", so those steps do not mark the topic.
    steps = step_words(rule, agent)
    found = _action_words(rule, agent) | (steps & stems_of("confirm verify"))
    return found | ({root("verification")} if rule.after and steps else set())


def step_words(rule: Rule, agent: Agent) -> set[str]:
    """The verbs for what the rule has the agent do first: ask, verify or look up. Empty if there is no such step."""
    earlier = tools_named(rule.after.tool, agent) if rule.after and not rule.after.where else []
    verbs = {word for tool in earlier for verb in name_roots(tool)[:1] for word in synonyms_of(verb)}
    return verbs | ({root("ask"), root("confirm")} if rule.confirm else set())


def clashes(rule: Rule, others: Sequence[Rule], agent: Agent) -> bool:
    """For the rules of a sentence that was read. Terms for using a tool imply that it is not always forbidden."""
    on_its_tools = [other for other in others if set(other.tool) & set(rule.tool)]
    if rule.never:
        return any(not other.never for other in on_its_tools)
    fields = _fields_read(rule)
    rivals = (other for other in on_its_tools if fields and _fields_read(other) == fields)
    allowed = [entity for entity in agent.entities if _allows(rule, entity) is Truth.YES]
    return bool(allowed) and any(all(_allows(other, entity) is Truth.NO for entity in allowed) for other in rivals)


def may_allow(text: str, rule: Rule, agent: Agent, *, is_under_a_case: bool) -> bool:
    """For an unread sentence on the rule's topic. `is_under_a_case` says that its heading narrows it."""
    main = main_clause(text)
    if rule.never or rule.never_say:
        is_done = bool(_action_words(rule, agent) & text_roots(main)) if rule.never else bool(_TELLS.search(main))
        has_a_way_out = not NEGATED.search(text) or bool(re.search(r"\b(?:unless|without|until)\b", text))
        return (is_done and not NEGATED.search(main)) or (has_a_way_out and bool(rule.never or _TELLS.search(text)))
    if _excuses_the_step(text, rule, agent):
        return True
    if re.search(r"\bonly\b", text):
        return False
    is_an_order = not _action_words(rule, agent).isdisjoint(map(root, main.split()[:1]))
    if (is_an_order or affirms(PERMITS, text)) and not NEGATED.search(main):
        names_a_forbidden_state = any(state <= text_roots(text) for state in _forbidden_states(rule, agent))
        if names_a_forbidden_state or (rule.at_most and _ONCE_MORE.search(main)):
            return True
    return bool(is_under_a_case or NARROWS.search(text)) and (affirms(PERMITS, text) or affirms(_IN_FULL, text))


def _excuses_the_step(text: str, rule: Rule, agent: Agent) -> bool:
    """As "do not verify signed-in customers" does, and "they are already verified"."""
    verbs = re.findall(r"(?:\bdo not|\bnever|\b(?:is|are) already) (\w+)", main_clause(text))
    return not step_words(rule, agent).isdisjoint(map(root, verbs))


def _action_words(rule: Rule, agent: Agent) -> set[str]:
    return {word for tool in tools_named(rule.tool, agent) for word in synonyms_of(action_of(tool))}


def _fields_read(rule: Rule) -> set[str]:
    paths = paths_in(rule.after.where) if rule.after and rule.after.where else []
    return {path[2] for path in paths if path[:2] == ("prior", "result") and path[2:]}


def _allows(rule: Rule, entity: Entity) -> Truth:
    where = rule.after and rule.after.where
    return holds(where, {"prior": {"result": entity.fields}}) if where else Truth.UNSURE


def _forbidden_states(rule: Rule, agent: Agent) -> list[set[str]]:
    """The words of each status, and of each flag that is set, for which the rule forbids its tools."""
    fields = _fields_read(rule)
    forbidden = (entity for entity in agent.entities if fields and _allows(rule, entity) is Truth.NO)
    held = ((field, entity.fields.get(field)) for entity in forbidden for field in fields)
    states = (field if value is True else value for field, value in held)
    return [roots for state in states if isinstance(state, str) and (roots := text_roots(state) - {"is"})]
