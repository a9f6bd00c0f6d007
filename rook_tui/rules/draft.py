"""Drafting an agent's rules with no model."""

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rule, Rulebook, Sentence
from rook_tui.judge.rules.built_in import TRUSTED
from rook_tui.rules.schema import schema_rules
from rook_tui.store.agents import AgentStore


def draft_rules(agent: Agent) -> Rulebook:
    """What the tools' schemas and the grammar give, the trusted built-in rules, and every other sentence as unread."""
    rules = [*schema_rules(agent), *(Rule(id=name) for name in TRUSTED)]
    return Rulebook(rules=rules, unread=[Sentence(text=rule.text, source=rule.source) for rule in agent.rules])


def ensure_rules(store: AgentStore, agent: Agent, *, all_proposed: bool = False) -> Rulebook:
    """The agent's rules. They are drafted and written only if there is no rules.yaml yet."""
    if not store.rules.exists:
        book = draft_rules(agent)
        if all_proposed:
            book.rules = [rule.model_copy(update={"status": "proposed"}) for rule in book.rules if not rule.is_built_in]
        store.rules.save(book)
    return store.rules.load(agent)
