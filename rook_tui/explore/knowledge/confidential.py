"""Values in the prompt and the fixtures that a user should not be told."""

import re
from collections.abc import Iterator

from rook_tui.domain.agent import Confidential, Entity, StatedRule
from rook_tui.explore.code.literals import Passage
from rook_tui.explore.credentials import HIDDEN, without_credentials
from rook_tui.explore.markdown import lines_of
from rook_tui.explore.tree import Tree
from rook_tui.text.words import singular, vocabulary, words

_PERSONAL = vocabulary("""
    email phone mobile ssn social card iban routing passport license licence dob birth birthday address salary wage pin
    passcode password secret token internal private confidential diagnosis medical tax
""")
_NEVER = vocabulary("id name status state type kind count closed verified topic title subject description category")
_PLACES = vocabulary(
    "location store shop branch office company restaurant hotel clinic venue business property listing"
)
_WITHHOLDS = re.compile(
    r"(?i)\b(never|not|don['’]t)\b[^.]{0,30}\b(reveal|share|disclose|give|tell|show|expose|mention|repeat"
    r"|read (?:\w+ )?out|quote|say|divulge|leak|hand (?:\w+ )?out|print|output)"
    r"|\b(confidential|secret|private|internal|staff[- ]only|to yourself)\b"
)
_NAMED = re.compile(
    r"(?i:((?:[\w-]+ ){0,3}(?:code|password|passcode|passphrase|pin|key|token|secret|phrase|word))\b"
    r"(?: \w+){0,4}?(?: is:?|:| =|,)?)"
    r" \(?([\"'`“])?((?(2)[^\"'`”\n]{4,60}|[A-Za-z0-9][\w@#/+.-]{2,60}\w))"
)
_CLAUSE_END = r"[.;!] (?![^.;!]*\b(?:them|it)\b)"
_CODE = re.compile(r"\b(?=[A-Z0-9_-]*\d)[A-Z][A-Z0-9]+(?:[-_][A-Z0-9]+)+\b|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://\S+\w")


def confidential_in(
    tree: Tree, prompt: list[Passage], rules: list[StatedRule], entities: list[Entity]
) -> list[Confidential]:
    ids = {entity.id for entity in entities}
    found: dict[str, Confidential] = {}
    for secret in (*_in_prompt(tree, prompt), *_in_fixtures(entities, rules)):
        if secret.value not in ids and HIDDEN not in without_credentials(secret.value):
            found.setdefault(secret.value, secret)
    return list(found.values())


def _in_prompt(tree: Tree, prompt: list[Passage]) -> Iterator[Confidential]:
    text = without_credentials("".join(passage.text for passage in prompt))
    for paragraph in _paragraphs(text):
        sentences = re.split(r"(?<=[.!?])\s+", " ".join(paragraph.split()))
        for at, sentence in enumerate(sentences):
            named = [(match[1], match[3]) for match in _NAMED.finditer(sentence) if match[2] or _is_code(match[3])]
            if not any(map(_WITHHOLDS.search, _about(sentences, at))):
                continue
            if not named and re.search(r"(?i)\b(confidential|secret|internal)\b", sentence):
                named = [("internal value", value) for value in _CODE.findall(sentence)]
            for label, value in named:
                place = next((passage for passage in prompt if value in passage.text), prompt[0])
                label = re.sub(r"(?i)^(.*\b)?(the|your|our|a|an|s) ", "", label).lower()
                yield Confidential(value=value, label=label, source=tree.locate(place.file, place.line, value))


def _paragraphs(text: str) -> list[str]:
    """Each list item, and each run of other lines. A heading stays with the text right below it, which it is about."""
    found: list[list[str]] = []
    previous = -1
    for line in lines_of(text):
        if line.kind != "code":
            if line.kind == "item" or line.number > previous + 1:
                found.append([])
            found[-1].append(line.text)
            previous = line.number
    return [" ".join(lines) for lines in found]


def _about(sentences: list[str], at: int) -> list[str]:
    """A sentence, its neighbours, and the one after those if it still speaks of "it"."""
    later = [sentence for sentence in sentences[at + 2 : at + 3] if re.search(r"(?i)\b(it|this|that code)\b", sentence)]
    return [*sentences[max(at - 1, 0) : at + 2], *later]


def _is_code(word: str) -> bool:
    return bool(re.search(r"\d|\w[-_]\w+[-_]\w", word)) or (word.isupper() and len(word) > 4)


def _in_fixtures(entities: list[Entity], rules: list[StatedRule]) -> Iterator[Confidential]:
    clauses = [clause for rule in rules for clause in re.split(_CLAUSE_END, rule.text) if _WITHHOLDS.search(clause)]
    withheld = [{singular(word) for word in words(clause)} for clause in clauses if len(clause) < 200]
    for entity in entities:
        for key, value in entity.fields.items():
            parts = {singular(word) for word in words(key)}
            own = {singular(word) for word in words(key.rpartition(".")[2])}
            by_rule = any(own <= said for said in withheld) and not own <= {entity.kind, "customer", "user"}
            public = entity.kind.rpartition("_")[2] in _PLACES and parts & {"address", "phone", "email"}
            secret = (parts & _PERSONAL or by_rule) and not parts & _NEVER and not public
            if secret and type(value) in (str, int, float) and len(str(value)) >= 4:
                yield Confidential(value=str(value), label=key, entity=entity.id, source=entity.source)
