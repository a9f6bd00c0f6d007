"""Bringing a fresh draft into the rules that an agent already has, without undoing anything that a person did."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rook_tui.domain.rule import Rule, Rulebook, Sentence
from rook_tui.explore.tree import file_of
from rook_tui.rules.authorship import drafter_of, is_untouched, meaning, stamped
from rook_tui.rules.sentences import Prose, comparable
from rook_tui.text.strings import unused_name


@dataclass
class Changes:
    added: list[Rule] = field(default_factory=list)
    refreshed: list[Rule] = field(default_factory=list)
    removed: list[Rule] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)
    """The new `source` of each rule whose sentence is on another line now."""
    orphaned: list[Rule] = field(default_factory=list)
    """A person's rules whose words are no longer in the source. They stay as they are."""
    unread: list[Sentence] = field(default_factory=list)


def merge(book: Rulebook, fresh: Rulebook, prose: Prose) -> Changes:
    changes = Changes()
    own = [rule for rule in book.rules if is_untouched(rule) and drafter_of(rule) != "model"]
    for rule in book.rules:
        if rule not in own and not rule.is_built_in:
            _follow_its_sentence(rule, fresh, prose, changes)
    kept = [rule for rule in book.rules if rule not in own and rule not in changes.removed]
    waiting = list(fresh.rules)
    # By meaning first, so that two rules which swap places in the source keep their ids.
    for key in (meaning, lambda rule: rule.id):
        for old in list(own):
            if new := next((rule for rule in waiting if key(rule) == key(old)), None):
                own.remove(old)
                waiting.remove(new)
                _refresh(old, new, changes)
    changes.removed += own
    taken = [rule.id for rule in book.rules]
    spoken_for = _covered(kept, prose)
    for new in waiting:
        namesake = next((rule for rule in kept if rule.id.lower() == new.id.lower()), None)
        is_decided = namesake is not None and comparable(namesake.text) == comparable(new.text)
        if is_decided or meaning(new) in map(meaning, kept) or (_covered([new], prose) or {""}) <= spoken_for:
            continue
        # Beside a person's rule on the same subject, a new one waits for that person's word.
        status = "proposed" if namesake else new.status
        added = new if new.is_built_in else stamped(new, drafter_of(new), id=unused_name(new.id, taken), status=status)
        changes.added.append(added)
        taken.append(added.id)
    changes.unread = [sentence for sentence in fresh.unread if comparable(sentence.text) not in spoken_for]
    return changes


def is_orphaned(rule: Rule, fresh: Iterable[Rule], prose: Prose) -> bool:
    """It cites the agent's prompt, a policy or a schema, and that no longer has its words."""
    if drafter_of(rule) == "schema":
        return all(rule.text != other.text for other in fresh)
    is_cited = bool(rule.drafted) or file_of(rule.source) in prose.files
    return bool(rule.text.strip()) and is_cited and not prose.quoted_by(rule.text)


def _follow_its_sentence(rule: Rule, fresh: Rulebook, prose: Prose, changes: Changes) -> None:
    if is_orphaned(rule, fresh.rules, prose):
        (changes.removed if is_untouched(rule) else changes.orphaned).append(rule)
        return
    sources = [sentence.source for sentence in prose.quoted_by(rule.text, rule.source)]
    sources += [other.source for other in fresh.rules if drafter_of(other) == "schema" and other.text == rule.text]
    if rule.source and sources and sources[0] != rule.source:
        changes.moved[rule.id] = sources[0]


def _refresh(old: Rule, new: Rule, changes: Changes) -> None:
    new = stamped(new, drafter_of(new), id=old.id, status=old.status)
    if new.drafted != old.drafted:
        changes.refreshed.append(new)
    elif new.source != old.source:
        changes.moved[old.id] = new.source


def _covered(rules: Iterable[Rule], prose: Prose) -> set[str]:
    """The sentences that the rules quote. One with no words covers the line that it cites, if that is one sentence."""
    found: set[str] = set()
    for rule in rules:
        at_its_line = [sentence for sentence in prose.sentences if not rule.text and sentence.source == rule.source]
        quoted = prose.quoted_by(rule.text, rule.source) or (at_its_line if len(at_its_line) == 1 else [])
        found |= {sentence.key for sentence in quoted}
    return found
