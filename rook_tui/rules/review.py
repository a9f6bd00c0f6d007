"""What a person does with an agent's rules: finding them by id, trying them on what is stored, and deciding on them."""

from collections.abc import Iterable, Sequence

from rook_tui.domain.agent import Agent
from rook_tui.domain.base import misspelling
from rook_tui.domain.rule import Rule, Rulebook, RuleStatus
from rook_tui.domain.rule_flaws import flaws_of
from rook_tui.errors import RookError, Step
from rook_tui.rules.merge import is_orphaned
from rook_tui.rules.schema import schema_rules
from rook_tui.rules.sentences import Prose
from rook_tui.rules.source_files import with_policies
from rook_tui.rules.trial import RuleTrial, try_rules
from rook_tui.store.agents import AgentStore
from rook_tui.store.conversations import stored_conversations


def rules_named(book: Rulebook, ids: Iterable[str]) -> list[Rule]:
    found: dict[str, Rule] = {}
    for rule_id in ids:
        rule = book.get(rule_id) or book.get(f"builtin/{rule_id}")
        if rule is None:
            close = misspelling(rule_id.lower(), tuple(known.id for known in book.with_built_in))
            hint = f" Did you mean `{close}`?" if close else ""
            raise RookError(f"There is no rule `{rule_id}`.{hint}", next_step=Step.LIST_RULES)
        found[rule.id] = rule
    return list(found.values())


def set_status(store: AgentStore, agent: Agent, rules: Sequence[Rule], status: RuleStatus) -> list[Rule]:
    """Returns those that changed. A rule that cannot apply to the agent can be turned off, and not on."""
    for rule in rules if status != "off" else ():
        if flaw := next((flaw for flaw in flaws_of(rule, agent) if flaw.is_certain), None):
            raise RookError(f"The rule `{rule.id}` cannot be {status}: {flaw.message}")
    changed = [rule for rule in rules if rule.status != status]
    if changed:
        store.rules.set_status([rule.id for rule in changed], status)
    return changed


def try_on_stored(
    store: AgentStore, agent: Agent, rules: Sequence[Rule], *, limit: int | None = None, examples: int = 0
) -> list[RuleTrial]:
    """On the newest `limit` conversations of the agent's runs and audits. A script's calls were Rook's own."""
    stored = stored_conversations(store, limit)
    records = ((run.id, record) for run, _, record in stored if not (record.model and record.model.script))
    return try_rules(rules, records, agent, examples=examples)


def orphaned_rules(store: AgentStore, agent: Agent, book: Rulebook) -> list[Rule]:
    """Those whose words are no longer in the agent's prompt, policies or schemas."""
    prose, from_schemas = Prose(with_policies(store, agent)), list(schema_rules(agent))
    return [rule for rule in book.rules if is_orphaned(rule, from_schemas, prose)]
