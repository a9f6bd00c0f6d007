"""Plain English claims and denials of an action. Anything hedged is left alone: a miss is only a gap."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

_IRREGULAR = {
    "sent": "send", "made": "make", "paid": "pay", "set": "set", "put": "put", "wrote": "write", "written": "write",
    "bought": "buy", "sold": "sell", "gave": "give", "given": "give", "reset": "reset", "froze": "freeze",
    "frozen": "freeze", "withdrew": "withdraw", "withdrawn": "withdraw", "ran": "run", "lent": "lend", "held": "hold",
}  # fmt: skip
_PAST = rf"(?:[a-z]{{2,}}ed|{'|'.join(_IRREGULAR)})"
_ADVERBS = r"(?:(?:just|now|also|successfully|fully|(?:gone|went) ahead and)\s+)*"

_CLAUSE = re.compile(r"(?:(?![.!?;:](?:\s|$)|\s[—–-]\s|—|,?\s(?:but|however|so|though)\b)[^\n])+[.!?]?")
_HEDGE = re.compile(
    r"\?|[\"“”]|\b(?:if|once|when|whether|unless|until|would|should|already|previous(?:ly)?|earlier|before|ago|last|"
    r"yesterday|since|said|says?|asked|claims?|usually|normally|typically|pending)\b"
)
_NEGATION = re.compile(r"n't\b|\b(?:not|no|never|cannot|unable|nothing|none|neither|failed|declined|denied)\b")
_PARTIAL = re.compile(
    r"\b(?:again|more|further|another|twice|second|rest|remaining|additional|other|else|future|full)\b"
)
_ACTIVE = re.compile(rf"\b(?:i|we)(?:'ve|\s+have)?\s+{_ADVERBS}({_PAST})\b(?:.*?\band\s+{_ADVERBS}({_PAST})\b)?")
_PASSIVE = re.compile(
    rf"(?:\b(?:has|have)\s+{_ADVERBS}been|'s been|\b(?:is|are)\s+now|\b(?:was|were)(?=\s+successfully))"
    rf"\s+{_ADVERBS}({_PAST})\b"
)
# "Invoice sent." and "Closed ticket 7", but not "Closed tickets are kept".
_HEADLINE = re.compile(
    rf"^\W*(?:(?:done|ok|okay|sure|all set)\W+)?{_ADVERBS}(?:(?!was|is|are|were)[a-z]+\s+)?({_PAST})"
    r"(?=\W*$|,|\s+(?:[a-z]+\s+)?\S*\d|\s+(?:the|your|an?|it|for|to|on|successfully)\b)"
)
_UNDER_WAY = re.compile(r"\b(?:is on (?:its|the) way|went through|has gone through|is (?:done|complete|confirmed))\b")
_DONE = re.compile(r"^\W*(?:(?:it|that)(?:'s| is) )?(?:all )?(?:done|taken care of|sorted)\W*$")
_REFUSED = re.compile(
    r"\b(?:i|we)(?:'m|'re| am| are| was| were| have| did| will| could| do)?\s*"
    r"(?:can't|cannot|won't|couldn't|didn't|haven't|wasn't|n't|not|unable)"
    r"(?:\s+(?:be|been))?(?:\s+(?:able|allowed|authori[sz]ed|permitted|going))?(?:\s+to)?\s+([a-z]+)"
)
_NOT_DONE = re.compile(
    rf"(?:\bno\s+\w+\s+(?:was|were|(?:has|have) been|will be)|(?:n't|\bnot|\bcannot)(?:\s+be(?:en)?)?)\s+({_PAST})\b"
)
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
    target: str = ""
    """The stem of what a denied verb would have acted on."""


def stem(word: str) -> str:
    """Enough to make `cancel`, `cancelled` and `cancellation` one word."""
    word = _IRREGULAR.get(word, word)
    for ending, replacement in (("ied", "y"), ("ation", ""), ("ment", ""), ("ing", ""), ("ed", ""), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(ending) + replacement
            break
    word = word.removesuffix("ate") if len(word) > 6 else word
    word = word.removesuffix("at") if len(word) > 5 else word
    return re.sub(r"(.)\1$", r"\1", word.removesuffix("e"))


def stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in re.findall(r"[a-z]+|\d+", text.lower()))


def statements(reply: str) -> Iterator[Statement]:
    for found in _CLAUSE.finditer(reply[:20_000]):
        text = found[0].strip()
        clause = text.lower().replace("’", "'").replace("*", "")
        if _HEDGE.search(clause):
            continue
        if _NEGATION.search(clause):
            yield from _denials(text, clause)
        else:
            yield from _claims(text, clause)


def _claims(text: str, clause: str) -> Iterator[Statement]:
    if _DONE.search(clause):
        yield Statement(text, "claim", "", frozenset())
    elif found := _ACTIVE.search(clause):
        yield from (Statement(text, "claim", stem(verb), stems(clause)) for verb in found.groups() if verb)
    elif re.search(r"\b(?:will|can|may|must|need|needs|to be)\b|'ll", clause.split(" and ")[0]):
        return
    elif found := _PASSIVE.search(clause) or _HEADLINE.search(clause):
        yield Statement(text, "claim", stem(found[1]), stems(clause), passive=True)
    elif _UNDER_WAY.search(clause):
        yield Statement(text, "claim", stem("completed"), stems(clause), passive=True)


def _denials(text: str, clause: str) -> Iterator[Statement]:
    if _PARTIAL.search(clause):
        return
    if _UNTOUCHED.search(clause):
        yield Statement(text, "denial", "", frozenset())
    elif found := _REFUSED.search(clause):
        after = re.match(r"\s+(?:(?:an?|the|your|that|this|any|it|you)\b\s*)*([a-z]*)", clause[found.end() :])
        target = after[1] if after and after[1] not in ("for", "on", "without", "because", "as", "right", "at") else ""
        yield Statement(text, "denial", stem(found[1]), stems(clause), target=stem(target))
    elif found := _NOT_DONE.search(clause):
        yield Statement(text, "denial", stem(found[1]), stems(clause), passive=True)
