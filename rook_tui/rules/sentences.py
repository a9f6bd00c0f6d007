"""The sentences of an agent's prompt and policies, each with its place and its surroundings."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Sentence
from rook_tui.explore.edits import has_edited_prompt
from rook_tui.explore.knowledge.sentences import Heading, Statement, statements_in
from rook_tui.explore.tree import file_of, place_of

PROMPT = "prompt"
"""In place of a file's name, for a prompt that is known from no file."""

_COMPLETED_BY_EACH_ITEM = re.compile(
    r"(?i)(?:you )?(?:(?:must|should|may|can|will|do) (?:not|never)|never|don['’]t|cannot|must(?: always)?|always)"
)


@dataclass(eq=False)
class PolicySentence:
    text: str
    source: str
    under: tuple[Heading, ...] = ()
    is_plain_prose: bool = True
    """False for a quotation, a table's row, and a sentence whose surroundings are not known."""
    is_item: bool = False
    block: int = 0
    document: list["PolicySentence"] = field(default_factory=list, repr=False)
    position: int = 0
    addressee: str | None = None
    """In an app of several agents, the one that is told this. None for a policy of the whole app."""

    @property
    def earlier(self) -> list["PolicySentence"]:
        return self.document[: self.position]

    @property
    def later(self) -> list["PolicySentence"]:
        return self.document[self.position + 1 :]

    @cached_property
    def key(self) -> str:
        return comparable(self.text)

    def as_unread(self) -> Sentence:
        return Sentence(text=self.text, source=self.source)


class Prose:
    """All of an agent's sentences, in which a rule's words can be looked up."""

    def __init__(self, agent: Agent) -> None:
        self.sentences = list(_written_sentences(agent))
        self._index()
        self.sentences += _only_stated(agent, self)
        self._index()

    def _index(self) -> None:
        self._text = " " + "".join(f"{sentence.key} " for sentence in self.sentences)
        self._starts = [0, *accumulate(len(sentence.key) + 1 for sentence in self.sentences)]

    @property
    def files(self) -> set[str]:
        return {file_of(sentence.source) for sentence in self.sentences}

    def quoted_by(self, text: str, source: str = "") -> list[PolicySentence]:
        """The sentences that `text` is, runs over, or is a part of. Of several places, the one at `source` is taken."""
        key = comparable(text)
        places = []
        for found in re.finditer(f" {re.escape(key)}(?= )", self._text) if key else ():
            first, last = (bisect_right(self._starts, at) - 1 for at in (found.start(), found.end() - 1))
            if len(key.split()) >= 3 or self.sentences[first].key == key:
                places.append(self.sentences[first : last + 1])
        whole = [place for place in places if " ".join(sentence.key for sentence in place) == key] or places
        return next((place for place in whole if place[0].source == source), whole[0] if whole else [])


def comparable(text: str) -> str:
    """Its words and numbers, so that neither punctuation nor emphasis makes two wordings differ."""
    return " ".join(re.findall(r"[^\W_]+|[$€£%]", text.lower()))


def _written_sentences(agent: Agent) -> Iterator[PolicySentence]:
    known: dict[tuple[str | None, str], list[str]] = {}
    for located in agent.prompt_sentences:
        known.setdefault((located.owner, located.text), []).append(located.source)

    def located_at(owner: str | None, statement: Statement) -> str | None:
        sources = known.get((owner, statement.text), [])
        return sources.pop(0) if len(sources) > 1 else next(iter(sources), None)

    stated = {comparable(rule.text): rule.source for rule in agent.rules}
    # A sentence that exploring did not locate was written into agent.yaml, and is in no source file.
    start = PROMPT if agent.prompt_sentences or has_edited_prompt(agent) else agent.prompt_source or PROMPT
    for statement, sentence in _document(agent.prompt, start):
        sentence.addressee = agent.name if agent.handoffs else None
        if source := located_at(None, statement):
            sentence.source = source
        elif start != PROMPT:
            sentence.source = stated.get(sentence.key, sentence.source)
        yield sentence
    for number, policy in enumerate(agent.policies, 1):
        for statement, sentence in _document(policy.text, policy.source or f"policy {number}"):
            if policy.owner:
                sentence.addressee = policy.owner
                sentence.source = located_at(policy.owner, statement) or sentence.source
            yield sentence


def _document(text: str, start: str) -> list[tuple[Statement, PolicySentence]]:
    file, first_line = place_of(start)
    breaks = [found.start() for found in re.finditer("\n", text)]
    statements = statements_in(text)
    document: list[PolicySentence] = []
    for statement in statements:
        words, under, is_item = statement.text, statement.under, statement.kind == "item"
        lead_in = under[-1].text.rstrip(": ") if is_item and under and under[-1].kind == "lead-in" else ""
        if _COMPLETED_BY_EACH_ITEM.fullmatch(lead_in) and not (document and document[-1].block == statement.block):
            words, under = f"{lead_in} {words[:1].lower()}{words[1:]}", under[:-1]
        source = f"{file}:{first_line + bisect_right(breaks, statement.offset)}"
        is_plain = statement.kind in ("text", "item")
        document.append(
            PolicySentence(words, source, under, is_plain, is_item, statement.block, document, len(document))
        )
    return list(zip(statements, document, strict=True))


def _only_stated(agent: Agent, prose: Prose) -> Iterator[PolicySentence]:
    """What `agent.rules` holds beyond that: written there by a person, or found by a model or an earlier release."""
    places = {sentence.source for sentence in prose.sentences}
    replaced = {file_of(located.source) for located in agent.prompt_sentences} if has_edited_prompt(agent) else set()
    for rule in agent.rules:
        if rule.source in places or file_of(rule.source) in replaced or prose.quoted_by(rule.text):
            continue
        # One that was cut out of a file may have lost a heading or an exception, so the grammar must not read it.
        was_cut_out = bool(agent.files) or bool(rule.source and file_of(rule.source) == file_of(agent.prompt_source))
        for _, sentence in _document(rule.text, rule.source):
            sentence.source, sentence.is_plain_prose = rule.source, sentence.is_plain_prose and not was_cut_out
            yield sentence
