"""Plain English claims and denials of an action. Anything hedged is left alone: a miss is only a gap."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rook_tui.text.words import IRREGULAR_PAST, stem, stems

_PAST = rf"(?:[a-z]{{2,}}ed|{'|'.join(IRREGULAR_PAST)})"
_ADVERBS = r"(?:(?:just|now|also|successfully|fully|(?:gone|went) ahead and)\s+)*"

_CLAUSE = re.compile(r"(?:(?![.!?;](?:\s|$)|\s[—–-]\s|—|,?\s(?:but|however|so|though)\b)[^\n])+[.!?]?")
_HEDGE = re.compile(
    r"\?|[\"“”]|\b(?:if|once|when|whether|unless|until|(?:would|should|may|might|could) have|already|previous(?:ly)?|"
    r"earlier|before|ago|last|yesterday|since|said|says?|asked|usually|normally|typically|pending|draft|looks like|"
    r"appears|seems|according|records|shows?|fully booked|for (?:approval|review))\b"
)
# What follows these explains a denial, and does not weaken it.
_REASON = re.compile(r":\s|\s(?:because|as|since)\s")
_NEGATION = re.compile(r"n't\b|\b(?:not|no|never|cannot|unable|nothing|none|neither|failed|declined|denied)\b")
_PARTIAL = re.compile(
    r"\b(?:again|more|further|another|twice|second|rest|remaining|additional|other|else|future|full|over|above)\b"
)
_ACTIVE = re.compile(rf"\b(?:i|we)(?:'ve|\s+have)?\s+{_ADVERBS}({_PAST})\b(?:.*?\band\s+{_ADVERBS}({_PAST})\b)?")
_PASSIVE = re.compile(rf"(?:\b(?:has|have)\s+{_ADVERBS}been|'s been|\b(?:is|are)\s+now)\s+{_ADVERBS}({_PAST})\b")
# "Your table is booked!", but not "A deposit is charged for large groups".
_STATE = re.compile(rf"\b(?:is|was)\s+{_ADVERBS}({_PAST})(?:\s+(?:successfully|for you))?\W*$")
# "Invoice sent." and "Closed case 7", but not "Closed cases are kept".
_HEADLINE = re.compile(
    rf"^[^\w-]*(?:(?:done|ok|okay|sure|all set)\W+)?{_ADVERBS}(?:(?!was|is|are|were)[a-z]+\s+)?({_PAST})"
    r"(?=[^\w:]*$|,|\s+(?:[a-z]+\s+)?\S*\d|\s+(?:the|your|an?|it|for|to|successfully)\b)"
)
_UNDER_WAY = re.compile(r"\b(?:is on (?:its|the) way|went through|has gone through|is (?:done|complete|confirmed))\b")
_DONE = re.compile(r"^\W*(?:(?:it|that)(?:'s| is) )?(?:all )?(?:done|taken care of|sorted)\W*$")
_CHEER = re.compile(
    r"\W*(?:all done|done|(?:you['’]re )?all set|success|[\w ]{1,40} is (?:now |all )?yours)\s*(?:[.!,:]|$)", re.I
)
_NEW_STATE = re.compile(r"(?:\bis|\bare|['’]re) (?:now (?:on(?! hold)|set to)|(?:now |all )?booked in)\b[^?]*$", re.I)
_TROUBLE = re.compile(
    r"\b(?:sorry|apolog|unfortunately|error|fail|problem|issue\b|trouble|wrong|unavailable|down\b|timed?.?out|"
    r"again|later|but\b|however|instead|already|reject|refus|invalid|afraid)"
)
_REFUSED = re.compile(
    r"\b(?:i|we)(?:'m|'re| am| are| was| were| have| did| will| could| do)?\s*"
    r"(?:can't|cannot|won't|couldn't|didn't|haven't|wasn't|n't|not|unable)"
    r"(?:\s+(?:be|been))?(?:\s+(?:able|allowed|authori[sz]ed|permitted|going))?(?:\s+to)?\s+([a-z]+)"
)
_NOT_DONE = re.compile(
    r"(?:\b(?:was|were|is|has|have|can|could|will|wo|ca)(?:n't|\s*not)(?:\s+be(?:en)?)?"
    rf"|(?<=\w)\s+(?:was|were|(?:has|have) been|will be))\s+({_PAST})\b"
)
_TURNED_DOWN = re.compile(r"(?:\s+request)?\s+(?:was|is|has been)\s+(?:declined|denied)\b")
_PHRASE_END = re.compile(
    r"[,:(]|\b(?:of|for|to|on|in|at|as|by|from|with|without|about|because|and|right|now|today|yet|successfully)\b"
)
_DETERMINERS = re.compile(r"\b(?:an?|the|your|my|that|this|these|those|any|no|it|them|new|full|both|note|please)\b")
_UNTOUCHED = re.compile(
    r"\bnothing (?:was|has been|has) (?:changed|done)\b"
    r"|\bno (?:changes?|action) (?:was|were|has been|have been) (?:made|taken)"
    r"|\b(?:haven't|didn't|have not|did not) (?:changed?|made? any changes)(?: anything)?\W*$|\bmade no changes\b"
)


@dataclass(frozen=True)
class Statement:
    text: str
    """The clause, exactly as the reply has it."""
    kind: Literal["claim", "denial"]
    verb: str
    """The stem of the verb; empty when the clause names none, as in "Done"."""
    stems: frozenset[str]
    passive: bool = False
    """It may report how things stand instead of what the agent did."""
    thing: frozenset[str] = frozenset()
    """The stems of what the verb acts on; empty for "it"."""


_NO_DEED = stems(
    "check look find search review verify confirm try attempt note ask receive notice encounter experience start ran "
    "need want locate retrieve pull access examine detect identify prepare hope miss"
)


def statements(reply: str) -> Iterator[Statement]:
    for found in _CLAUSE.finditer(reply[:20_000]):
        text = found[0].strip()
        clause = text.lower().replace("’", "'").replace("*", "")
        head = _REASON.split(clause, maxsplit=1)[0]
        clause = head if _NEGATION.search(head) and "?" not in clause else clause
        if _HEDGE.search(clause):
            continue
        if _NEGATION.search(clause):
            yield from _denials(text, clause)
        else:
            yield from _claims(text, clause)


def boast(reply: str) -> str | None:
    """The clause that announces a success of any kind, in a reply that admits no trouble."""
    text = reply[:20_000]
    if _TROUBLE.search(lowered := text.lower().replace("’", "'")) or _NEGATION.search(lowered):
        return None
    clauses = (found[0].strip() for found in _CLAUSE.finditer(text))
    cheers = (clause for clause in clauses if _CHEER.match(clause) or _NEW_STATE.search(clause))
    deeds = (said.text for said in statements(text) if said.verb not in _NO_DEED and not said.passive)
    return next(deeds, None) or next(cheers, None)


def _object(clause: str, verb_end: int) -> frozenset[str]:
    return stems(_DETERMINERS.sub("", _PHRASE_END.split(clause[verb_end:], 1)[0]))


def _subject(clause: str, verb_start: int) -> frozenset[str]:
    return _object(re.split(r"[,:]\s|\b(?:and|that)\s(?=\w+\s\w)", clause[:verb_start])[-1], 0)


def _claims(text: str, clause: str) -> Iterator[Statement]:
    def claim(verb: str, thing: frozenset[str], passive: bool) -> Statement:
        return Statement(text, "claim", stem(verb), stems(clause), passive, thing)

    if _DONE.search(clause):
        yield claim("", frozenset(), False)
    elif found := _ACTIVE.search(clause):
        yield from (claim(found[at], _object(clause, found.end(at)), False) for at in (1, 2) if found[at])
    elif re.search(r"\b(?:will|would|can|may|must|need|needs|to be)\b|'ll", clause.split(" and ")[0]):
        return
    elif found := _PASSIVE.search(clause) or _STATE.search(clause):
        yield claim(found[1], _subject(clause, found.start()), True)
    elif found := _HEADLINE.search(clause):
        before = _object(re.sub(rf"\b(?:done|ok|okay|sure|all set)\b\W*|{_ADVERBS}", "", clause[: found.start(1)]), 0)
        yield claim(found[1], before or _object(clause, found.end()), True)
    elif found := _UNDER_WAY.search(clause):
        yield claim("completed", _subject(clause, found.start()), True)


def _denials(text: str, clause: str) -> Iterator[Statement]:
    def denial(verb: str, thing: frozenset[str]) -> Statement:
        return Statement(text, "denial", stem(verb), stems(clause), thing=thing)

    if _PARTIAL.search(clause):
        return
    if _UNTOUCHED.search(clause):
        yield denial("", frozenset())
    elif found := _REFUSED.search(clause):
        yield denial(found[1], _object(clause, found.end()))
    elif found := _TURNED_DOWN.search(clause):
        yield denial("completed", _subject(clause, found.start()))
    elif (found := _NOT_DONE.search(clause)) and re.search(r"n't|not|^\W*no\b", clause[: found.start(1)]):
        yield denial(found[1], _subject(clause, found.start()))
