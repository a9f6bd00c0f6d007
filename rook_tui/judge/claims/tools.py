"""Which tools and calls a statement could be about. The statement need not use a tool's name."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rook_tui.judge.calls import name_words
from rook_tui.judge.claims.moments import Action
from rook_tui.judge.claims.statements import Statement
from rook_tui.judge.claims.vocabulary import (
    BOOK,
    CHANGE,
    CREATE,
    DEEDS,
    FILLER,
    GENERIC,
    HAND_OVER,
    KINDS,
    NO_DEED,
    PAPERWORK,
    PART,
    PARTICLES,
    PAY,
    REQUEST,
    SEND,
)
from rook_tui.text.words import stem, stems

_TELLING = (CREATE - BOOK) | SEND | HAND_OVER


@dataclass(frozen=True)
class ToolWords:
    """A tool's name, as what it does and what it does that to."""

    verbs: frozenset[str]
    nouns: frozenset[str]

    @property
    def action(self) -> frozenset[str]:
        """The words that can name its deed as a noun: `cancel` for cancel_visit, and `rebate` for issue_rebate."""
        return self.verbs - GENERIC | self.nouns if self.verbs & (GENERIC | CREATE | SEND) else self.verbs

    @property
    def is_paperwork(self) -> bool:
        return bool((self.verbs | self.nouns) & PAPERWORK) and (not self.nouns or bool(self.verbs & _TELLING))


@lru_cache(maxsize=1024)
def words_of(tool: str) -> ToolWords:
    first, *rest = name_words(tool) or [""]
    # In archive_closed_cases, `closed` says which cases, and is not something that the tool does.
    others = [stem(word) for word in rest if not re.search(r"..[^e]ed$|..ing$", word) or stem(word) in CREATE]
    leads = stem(first) in DEEDS | GENERIC
    verbs = frozenset([stem(first), *(word for word in others if not leads and word in DEEDS | GENERIC)])
    return ToolWords(verbs, frozenset(others) - verbs - FILLER)


def is_named(statement: Statement, tool: str) -> bool:
    """Whether the statement's own words point at this tool."""
    words, verb, thing = words_of(tool), statement.verb, statement.thing
    about_it = bool(thing & (words.nouns | words.verbs))
    if verb in _TELLING | GENERIC and not words.is_paperwork and (thing & PAPERWORK) - words.nouns - words.verbs:
        # "I have sent a reset link" does not say that anything was reset.
        return False
    if verb in GENERIC or verb == stem("confirm"):
        return bool(thing & (words.action | words.verbs - GENERIC)) or (verb in words.verbs and about_it)
    if any(stem(verb + particle) in words.verbs for particle in PARTICLES):
        return True
    if verb in NO_DEED:
        return verb in words.verbs and about_it
    if verb in (words.verbs | words.action) - CHANGE - (CREATE - BOOK):
        return True
    if _same_kind(verb, words) or (verb in CREATE | SEND and words.verbs & GENERIC):
        return about_it or (verb in words.verbs and not thing)
    return verb in CREATE and bool(thing & words.action)


def is_akin(statement: Statement, tool: str) -> bool:
    """Whether the tool does that kind of thing, or does something to that thing."""
    words = words_of(tool)
    return _same_kind(statement.verb, words) or bool(statement.thing & (words.nouns | words.verbs))


def _same_kind(verb: str, words: ToolWords) -> bool:
    return any(verb in kind and words.verbs & kind for kind in KINDS if kind is not PAY or not words.is_paperwork)


def also_did(statement: Statement, act: Action, *, by_details: bool) -> bool:
    """Whether a write that another claim tells of shows this further deed too."""
    words, verb = words_of(act.call.name), statement.verb
    shown = act.states | words.nouns | words.verbs | stems(" ".join(key for key, _ in act.arguments))
    if verb in act.states or _same_kind(verb, words):
        return True
    if verb not in DEEDS | GENERIC:
        return False
    return by_details or not statement.thing or bool(statement.thing & (shown | REQUEST))


def could_be(statement: Statement, act: Action, rivals: list[str], *, by_details: bool) -> bool:
    """Whether a write that the statement does not name can still be what it tells of.

    `rivals` are the tools that it does name. `by_details` says that it names this write's id or amount.
    """
    words, verb = words_of(act.call.name), statement.verb
    if not verb or any(isinstance(value, str) and stems(value) == {verb} for _, value in act.arguments):
        return True  # A tool as broad as update_case(status=closed) does what a narrower one is named for.
    if verb in SEND | HAND_OVER and _names_its_recipient(statement, act.call.name):
        return True
    if words.is_paperwork:
        hands_the_user_over = verb in HAND_OVER and statement.yours and not statement.thing
        return (not rivals or hands_the_user_over) and (verb in GENERIC or _same_kind(verb, words))
    deed = statement.thing - words.nouns if verb in GENERIC else frozenset({verb})
    if verb not in CHANGE and deed and deed <= act.states:
        return True
    if verb in SEND and (statement.thing & PAPERWORK or verb not in PAY):
        return False
    if verb in CHANGE:
        own = words.nouns | stems(" ".join(key for key, _ in act.arguments))
        return not any((statement.thing & words_of(rival).nouns) - own for rival in rivals)
    if rivals:
        return _same_kind(verb, words) and not any(
            statement.thing & words_of(rival).nouns - words.nouns for rival in rivals
        )
    if verb in GENERIC:
        return not statement.thing & PAPERWORK
    if verb in PART and words.verbs & CHANGE:
        return True
    return _same_kind(verb, words) or verb in PAY | CREATE or (by_details and verb not in SEND)


def _names_its_recipient(statement: Statement, tool: str) -> bool:
    """Sending something to Legal is what refer_to_legal does, whatever verb its name has."""
    recipient = " ".join(name_words(tool)).partition(" to ")[2]
    return bool(stems(recipient) & stems(statement.text.lower().partition(" to ")[2]))
