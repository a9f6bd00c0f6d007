"""Drafting an agent's rules with no model, and writing the draft into its rules.yaml."""

from dataclasses import dataclass, field
from pathlib import Path

from rook_tui.domain.agent import Agent
from rook_tui.domain.base import keyword
from rook_tui.domain.rule import Rule, Rulebook, RuleStatus
from rook_tui.judge.rules.built_in import TRUSTED
from rook_tui.rules.authorship import meaning, stamped
from rook_tui.rules.merge import Changes, merge
from rook_tui.rules.schema import schema_rules
from rook_tui.rules.sentences import Prose
from rook_tui.rules.source_files import reviewed_rules, with_policies
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import editing_yaml
from rook_tui.store.files import write_file
from rook_tui.store.rules import RuleStore
from rook_tui.text.strings import unused_name


@dataclass
class Drafted:
    book: Rulebook
    changes: Changes
    adopted: Path | None = None
    """The reviewed file in the agent's source that this draft began from."""
    all_proposed: bool = False
    warnings: list[str] = field(default_factory=list)


def draft_rules(agent: Agent, status: RuleStatus = "enforced") -> Rulebook:
    """What the grammar and the tools' schemas give, the trusted built-in rules, and every other sentence as unread."""
    from rook_tui.rules.grammar.read import for_the_whole_app, read_sentences

    prose = Prose(agent)
    matches = for_the_whole_app(agent, read_sentences(agent, prose.sentences))
    found = [(rule, "grammar") for match in matches for rule in match.rules]
    found += [(rule, "schema") for rule in schema_rules(agent)]
    rules: dict[str, Rule] = {}
    for rule, drafter in found:
        if meaning(rule) not in rules:
            rule_id = unused_name(rule.id, [other.id for other in rules.values()])
            rules[meaning(rule)] = stamped(rule, drafter, id=rule_id, status=status)
    read = {sentence for match in matches for sentence in match.sentences}
    unread = {(sentence.text, sentence.source): sentence for sentence in prose.sentences if sentence not in read}
    return Rulebook(
        rules=[*rules.values(), *(Rule(id=name, status=status) for name in TRUSTED)],
        unread=[sentence.as_unread() for sentence in unread.values()],
    )


def ensure_rules(store: AgentStore, agent: Agent, *, all_proposed: bool = False) -> Rulebook:
    """The agent's rules. They are drafted and written only if there is no rules.yaml yet."""
    return store.rules.load(agent) if store.rules.exists else redraft(store, agent, all_proposed=all_proposed).book


def redraft(store: AgentStore, agent: Agent, *, all_proposed: bool = False) -> Drafted:
    """Write a draft into rules.yaml, around whatever a person wrote or decided there."""
    agent = with_policies(store, agent)
    prose, rules = Prose(agent), store.rules
    warnings: list[str] = []
    adopted = None
    # It is loaded without the agent, since a drafted rule may name a tool that has just been removed.
    book = rules.load()
    if not rules.exists:
        # The verdicts of a suite that was written before there were rules must not change unasked.
        all_proposed = all_proposed or _has_generated_scenarios(store)
        if reviewed := reviewed_rules(store, agent, prose, warnings):
            adopted, text = reviewed
            write_file(rules.path, text)
            book = rules.load()
    changes = merge(book, draft_rules(agent, "proposed" if all_proposed else "enforced"), prose)
    if rules.exists:
        _write(rules, book, changes)
    else:
        rules.save(Rulebook(rules=changes.added, unread=changes.unread))
    return Drafted(rules.load(agent, warnings), changes, adopted, all_proposed, warnings)


def _has_generated_scenarios(store: AgentStore) -> bool:
    origins = (scenario.origin for scenario in store.scenarios.load().scenarios.values())
    return any(origin and origin.by in ("rules", "model") for origin in origins)


def _write(rules: RuleStore, book: Rulebook, changes: Changes) -> None:
    entries: dict[str, Rule | None] = {rule.id: None for rule in changes.removed}
    entries |= {rule.id: rule for rule in (*changes.refreshed, *changes.added)}
    is_same = [(old.text, old.source) for old in book.unread] == [(new.text, new.source) for new in changes.unread]
    if entries or not is_same:
        rules.change(entries, None if is_same else changes.unread)
    if changes.moved:
        _move(rules, changes.moved)


def _move(rules: RuleStore, sources: dict[str, str]) -> None:
    """Change only `source`, so that the rest of a person's rule stays exactly as it was typed."""
    with editing_yaml(rules.path) as document:
        listed = next(value for key, value in document.items() if keyword(str(key)) == "rules")
        for entry in listed if isinstance(listed, list) else [listed]:
            keys = {keyword(str(key)): key for key in entry}
            if source := sources.get(str(entry[keys["id"]]).strip()):
                entry[keys.get("source", "source")] = source
