"""From sentences to rules: a sentence counts only if its readings agree and its surroundings leave it alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import EVERY_WRITE, Rule
from rook_tui.rules.authorship import meaning
from rook_tui.rules.grammar import bounds, calls, speech, states
from rook_tui.rules.grammar.context import Surroundings
from rook_tui.rules.grammar.forms import Reading, fillings, normalised
from rook_tui.rules.sentences import PolicySentence

_FORMS = [*bounds.FORMS, *calls.FORMS, *states.FORMS, *speech.FORMS]
_LABELLED = re.compile(r"([^:]{1,40}): (.+)")
_REFERS_BACK = re.compile(r"\b(?:it|them|there)\b")


class Match(NamedTuple):
    sentences: list[PolicySentence]
    """One, or two where the second says "it" for what the first names."""
    label: str
    """What stood before a colon, as in "Important: never…"."""
    rules: list[Rule]


def read_sentences(agent: Agent, sentences: list[PolicySentence]) -> list[Match]:
    matches = list(_matches(agent, sentences))
    if not matches:
        return []
    understood = {sentence: match.rules for match in matches for sentence in match.sentences}
    surroundings = Surroundings(agent, sentences, understood)
    return [
        match
        for match in matches
        if all(surroundings.leave_alone(rule, match.sentences, match.label) for rule in match.rules)
    ]


def for_the_whole_app(agent: Agent, matches: list[Match]) -> list[Match]:
    """Rules are checked whoever acts, but "never refund" in one agent's prompt does not bind the agent that refunds."""
    told: dict[str, set[str | None]] = {}
    for match in matches:
        for rule in match.rules:
            told.setdefault(meaning(rule), set()).add(match.sentences[0].addressee)

    def binds_all(rule: Rule) -> bool:
        addressees = told[meaning(rule)]
        if None in addressees:
            return True
        if not rule.tool:  # What the front door may say or talk about is what the app may.
            return agent.name in addressees
        tools = agent.write_tools if EVERY_WRITE in rule.tool else filter(None, map(agent.tool, rule.tool))
        return all(set(tool.owners) <= addressees for tool in tools)

    return [match for match in matches if all(map(binds_all, match.rules))]


def _matches(agent: Agent, sentences: list[PolicySentence]) -> Iterator[Match]:
    for sentence in sentences:
        labelled = _LABELLED.fullmatch(sentence.text)
        label, text = (labelled[1], normalised(labelled[2])) if labelled else ("", normalised(sentence.text))
        read, readings = [sentence], _clauses(agent, text)
        previous = sentence.document[sentence.position - 1] if sentence.position else None
        if not readings and not label and previous and previous.block == sentence.block and _REFERS_BACK.search(text):
            read, readings = [previous, sentence], _whole(agent, f"{normalised(previous.text)} ; {text}")
        if readings:
            quoted = {"text": " ".join(part.text for part in read), "source": read[0].source}
            yield Match(read, label, [Rule.model_validate({"id": name, **quoted, **keys}) for name, keys in readings])


def _clauses(agent: Agent, text: str) -> list[Reading]:
    """The whole text in one form, or else clauses that each fit one."""
    if readings := _whole(agent, text):
        return readings
    clauses = re.split(r" (?:;(?: and)?|(?:, )?and(?= (?:never|always|do not) )) ", text)
    read = [_whole(agent, clause) for clause in clauses] if len(clauses) > 1 else []
    return [reading for readings in read for reading in readings] if all(read) else []


def _whole(agent: Agent, text: str) -> list[Reading]:
    found: list[list[Reading]] = []
    for form in _FORMS if text else ():
        for slots in fillings(form.pattern, text):
            if (readings := form.read(agent, {**form.fixed, **slots})) and readings not in found:
                found.append(readings)
    return found[0] if len(found) == 1 else []
