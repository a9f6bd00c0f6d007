"""Which clauses of an English reply say that something was done, or that it was not. It knows only grammar."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from rook_tui.judge.claims.vocabulary import FILLER, REQUEST
from rook_tui.text.words import IRREGULAR_PAST, stem, stems

_TOLD = r"(?:let|told|informed)(?!\s+(?:you|me|us)\b)"
_PAST = rf"(?:[a-z]+[a-df-z]ed|freed|{'|'.join(IRREGULAR_PAST)}|done|run|built|shut|split|taken|took|{_TOLD})"
_ADVERBS = r"(?:(?:just|now|also|all|both|already|[a-z]{3,}ly|(?:gone|went) ahead and)\s+)*"
_SENTENCE = re.compile(r"(?:[^.!?\n]++|[.!?](?![*_\"”)]*(?:\s|$)))++[.!?]?")
_TELLING_WORDS = frozenset(
    f"{' '.join(IRREGULAR_PAST)} done run built shut split taken took let told way through complete successful success "
    "yours t not no none nothing neither never cannot unable unsuccessful now".encode().split()
)
_ONLY_LETTERS = bytes(code if chr(code).islower() and code < 128 else 32 for code in range(256))
_BREAK = re.compile(
    r";|\s[—–-]\s|—|,?\s(?:but|however|so|though)\b,?|(?P<joined>,?\sand|,\swhich|:)(?=\s(?:i|we|you|it|the|your|an?|"
    r"no|will)\b|\s+(?:[a-z]+\s+)?\S*\d\S*\s+(?:has|was|is)\b)"
)
_FINITE = re.compile(rf"\b(?:has|have|was|were|is|are|will|(?:i|we) {_PAST})\b|'ve|n't|'m\b")
_NOT_ITS_OWN = re.compile(r"(?<![^\n])>[^\n]*|\"[^\"\n]*\"|\b(?:draft|template)\b[^\n]*:\s*\n.*", re.S)
_CONDITION = re.compile(
    r"\b(?:if|once|when|whenever|after|whether|unless|until|before|as soon as|as long as|assuming|ensure|make sure|"
    r"what|said|says?|mentioned|looks like|appears|seems|according|shows?|indicates?|see that|usually|"
    r"normally|typically|"
    r"(?<!i )(?<!i can )(?<!happy to )(?<!pleased to )(?:confirm|check|verify) (?:that|the|your|it))\b"
)
_AFTERTHOUGHT = re.compile(
    r"\b(?:fully booked|for (?:approval|review)|(?:a|the) draft|put together|added up|r[au]n into|"
    r"(?:updated|adjusted|corrected|revised) the (?:total|calculation|estimate))\b"
)
_NOT_FOR_THE_USER = re.compile(r"\s+(?:by (?:the|an?|your|our|you)\b|my\b|that (?:the|your|you|it|there)\b)")
_RECALLED = re.compile(r"\b(?:already|previous(?:ly)?|earlier|ago|yesterday|originally|recently|so far)\b")
_GIVEN = re.compile(
    r"^\W*(?:since|because|as(?! (?:you )?requested)|now that|although|while)\b[^,]*$|(?<!confirm )\b(?:that|which)\s*$"
)
_RELATIVE = re.compile(r"\b(?:the|your) \w+(?: \w+)? $")
_ACTIVE = re.compile(rf"\b(?:i|we)(?:'ve|\s+have)?\s+{_ADVERBS}({_PAST})\b")
_PERFECT = re.compile(
    rf"(?:(?:\b(?:has|have)|'s|'ve)\s+{_ADVERBS}been|\byou(?: are|'re) (?:now )?being)"
    rf"\s+{_ADVERBS}({_PAST})\b"
)
# "Your table is booked!", but not "A deposit is charged for large groups".
_STATE = re.compile(
    rf"(?:\b(?:is|are)|'s|'re)\s+(?=now|successfully|being){_ADVERBS}(?:being )?({_PAST})\b|"
    r"\b(?:was|were)\s+(?=successfully)"
    rf"{_ADVERBS}({_PAST})\b|\b(?:is|are|was|were)\s+{_ADVERBS}({_PAST})(?=\s+successfully|(?:\s+for you)?\W*$|"
    r"\s+(?:to|for)\s+(?:[a-z]+\s+)?\S*\d)"
)
# "Invoice sent." and "Closed case 7", but not "Closed cases are kept".
_HEADLINE = re.compile(
    rf"^[^\w-]*(?:(?:done|ok|okay|sure|all set)\W+)?{_ADVERBS}(?:(?!was|is|are|were)[a-z]+\s+(?:\S*\d\S*\s+)?)?"
    rf"(?!done)({_PAST})(?=[^\w:]*$|,|\s+(?:[a-z]+\s+(?:to\s+)?)?\S*\d|\s+(?:the|your|an?|it|for|to|successfully)\b)"
)
_WENT_WELL = re.compile(
    r"\b(?:(?:is|are) on (?:its|the|their) way|went through|(?:has|have) gone through|succeeded|"
    r"(?<!been )(?:completed|finished) successfully|"
    r"(?:is|are|was|were|has been) (?:now )?(?:done|complete|confirmed|successful))\b"
)
# A search is slow, so each pattern is tried only on a clause that has one of the words which it needs.
_FORMS = (
    (_ACTIVE, frozenset(b"i we".split())),
    (_PERFECT, frozenset(b"been being".split())),
    (_STATE, frozenset(b"is are s re was were".split())),
    (_WENT_WELL, frozenset(b"way through succeeded successfully done complete confirmed successful".split())),
)
_CHEERING = frozenset(b"done set booked success yours now".split())
_DENYING = frozenset(
    b"t not no none nothing neither never cannot unable declined denied rejected unsuccessful failed".split()
)
_AND_THEN = re.compile(
    rf"(?:,(?=\s\w+\s(?:the|your|an?)\b)|\band)\s+(?:(?:have|then)\s+)?{_ADVERBS}({_PAST})(?=\W*$|\s+(?:you|the|your|an?|it|to|\S*\d))"
)
# After "I have", any object may follow, but "the chipped and cracked plates" tells of no deed.
_AND_I = re.compile(rf"{_AND_THEN.pattern}|(?<!ed )\band\s+(?:(?:have|then)\s+)?{_ADVERBS}({_PAST})\b")
_ITEM = re.compile(r"[^\S\n]*(?:[-*•+]|\d+[.)])\s")
_TICK = re.compile("[✅✔✓☑]")
# "Case 7: closed" and "Invoice 8: $20 paid".
_LABELLED = re.compile(rf"(?P<label>[^:]*\d[^:]*):\W*(?:\S*\d\S*\s+)?{_ADVERBS}(?P<verb>{_PAST})\W*$")
_MODAL = re.compile(r"\b(?:will|would|can|could|may(?! \d)|might|must|should|needs?|to be)\b|'ll")
_DONE = re.compile(r"^\W*(?:(?:it|that)(?:'s| is| has been) )?(?:all )?(?:done|taken care of|sorted)\W*$")
_CHEER = re.compile(
    r"^\W*(?:all done|done|(?:you're )?all set|you're booked|success|[\w ]{1,40} is (?:now |all )?yours)"
    r"\s*(?:[.!,:]|$)|"
    r"(?:\bis|\bare|'re) (?:now (?:on(?! hold)|set to)|(?:now |all )?booked in)\b[^?]*$"
)
_TROUBLE = re.compile(
    r"n't\b|\b(?:not|no|never|cannot|unable|nothing|none|neither|declined|denied)\b|\b(?:sorry|apolog|unfortunately|"
    r"error|fail|problem|issue\b|trouble|wrong|unavailable|down\b|timed?.?out|again|later|but\b|however|instead|"
    r"already|reject|refus|invalid|afraid|offline)"
)
_TAKEN_BACK = re.compile(r"\W*(?:but|however|though)\b[^.\n]*(?:n't|\b(?:not|unable|error|fail|reject|refus|declin))")
_NONE = re.compile(r"^\W*(?:no|none|nothing|neither)\b(?!,)|\b(?:not|never)\b|n't")
_PARTIAL = re.compile(
    r"\b(?:again|more|further|another|twice|second|rest|remaining|additional|other|else|future|full|over|above|"
    r"longer|anymore|directly|only|until|unless|if|once)\b"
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
_WENT_BADLY = re.compile(
    r"(?:\s+request)?\s+(?:(?:was|is|has been)\s+(?:declined|denied|rejected|unsuccessful)|(?:has )?failed|"
    r"did(?:n't| not) (?:go through|work|succeed))\b"
)
_UNTOUCHED = re.compile(
    r"\bnothing (?:was|has been|has) (?:changed|done)\b"
    r"|\bno (?:changes?|action) (?:was|were|has been|have been) (?:made|taken)"
    r"|\b(?:haven't|didn't|have not|did not) (?:changed?|made? any changes)(?: anything)?\W*$|\bmade no changes\b"
)
_PHRASE_END = re.compile(
    r"[,(]|:(?!\d)|\b(?:of|for|to|on|in|at|as|by|from|with|without|about|because|and|right|now|today|yet|successfully)\b"
)


@dataclass(frozen=True)
class Statement:
    text: str
    """The clause, exactly as the reply has it."""
    kind: Literal["claim", "denial"]
    form: Literal["own", "perfect", "bare", "cheer"] = "own"
    """"I sent it" or "sent successfully"; "it has been sent"; "it is sent"; "you're all set". Each says less."""
    verb: str = ""
    """The stem of the verb; empty when the clause names none, as in "Done"."""
    thing: frozenset[str] = frozenset()
    """The stems of what the verb acts on; empty for "it"."""
    recalled: bool = False
    """It speaks of something from before this turn."""
    deed: str = ""
    """For "I have sent it", the words "sent it"."""
    yours: bool = False
    """The thing is the user's own."""
    share: str = ""
    """Where one clause tells of several deeds, the words that belong to this one."""


def lower_case(text: str) -> str:
    """In lower case and with straight quotes, and Markdown's marks as spaces. Every character keeps its place."""
    lowered = text.lower()
    if len(lowered) != len(text):
        lowered = "".join(letter.lower()[0] for letter in text)
    if "_" in lowered:
        lowered = re.sub(r"(?<!\w)_+|(?<!_)_++(?!\w)", lambda mark: " " * len(mark[0]), lowered)
    for mark, plain_mark in _MARKS:
        lowered = lowered.replace(mark, plain_mark)
    return lowered


_MARKS = tuple(zip("’‘“”*`\u00a0\u202f", "''\"\"    ", strict=True))


@lru_cache(maxsize=128)
def statements(message: str) -> tuple[Statement, ...]:
    """A scenario's check and the built-in rule both read each message, so the latest readings are kept."""
    lowered = lower_case(message)
    return tuple(_statements(message, lowered)) if _may_tell(lowered) else ()


def _may_tell(text: str) -> bool:
    """Every claim and every denial has one of these words, and most sentences have none."""
    letters = text.encode("ascii", "replace").translate(_ONLY_LETTERS) + b" "
    return b"ed " in letters or not _TELLING_WORDS.isdisjoint(letters.split())


def _words(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_ONLY_LETTERS).split()


def _statements(message: str, lowered: str) -> Iterator[Statement]:
    own = lower_case(re.sub(r"(?s)```.*?(?:```|$)", _blank, message)) if "```" in message else lowered
    if any(mark in own for mark in ('"', ">", "draft", "template")):
        own = _NOT_ITS_OWN.sub(_blank, own)
    reporting = bool(_ITEM.match(message))
    for sentence in _SENTENCE.finditer(lowered):
        conditional = False
        line = message.rfind("\n", 0, sentence.start()) + 1
        is_item = bool(_ITEM.match(message, line))
        # A list tells of deeds under a claim or with ticks. Under any other heading it may be a plan or a history.
        is_report = is_item and (reporting or bool(_TICK.search(sentence[0])))
        if not is_item and sentence[0].rstrip().endswith(":") and _MODAL.search(sentence[0]):
            reporting = False
        if not _may_tell(sentence[0]):
            continue
        for start, end, joined in _clauses(own, *sentence.span()):
            clause, text = " ".join(own[start:end].split()), message[start:end].strip()
            conditional = conditional and joined
            if not (conditional or clause.endswith("?")):
                said = _denials(text, clause) or (is_report and _item(text, clause)) or _claims(text, clause)
                reporting = reporting or any(statement.kind == "claim" for statement in said)
                yield from said
            conditional = conditional or bool(_CONDITION.search(clause))


def _item(text: str, clause: str) -> list[Statement]:
    """The deeds in an item of a report, which leaves out "I have"."""
    clause = re.sub(r"^\W+", "", clause)
    if _MODAL.search(clause) or _CONDITION.search(clause) or _NONE.search(clause):
        return []
    if (found := _HEADLINE.match(clause)) and re.fullmatch(_ADVERBS, clause[: found.start(1)]):
        # "Paid to: Ann" is a field of a deed that was told above.
        is_field = re.match(r"[a-z ]*:", clause)
        return [] if is_field else [replace(claim, deed="") for claim in _claims(text, f"i {clause}")]
    if found := _LABELLED.match(clause):
        return [Statement(text, "claim", "perfect", stem(found["verb"]), _head(found["label"]))]
    return _claims(text, clause)


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def _clauses(text: str, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    """Each clause's span, and whether it only goes on from the one before. "A and B have been sent" is one clause."""
    joined = False
    for found in _BREAK.finditer(text, start, end):
        if not found["joined"] or found[0] == ":" or _FINITE.search(text, start, found.start()):
            yield start, found.start(), joined
            start, joined = found.end(), bool(found["joined"])
    yield start, end, joined


def _head(phrase: str) -> frozenset[str]:
    return stems(_PHRASE_END.split(phrase, maxsplit=1)[0]) - FILLER


def _subject(before: str) -> str:
    """Less an opening such as "Good news,", and less what is in brackets."""
    parts = re.split(r"(?:[,:]|\bthat)\s(?=(?:the|your|an?|all|both|it|no)\b)", re.sub(r"\([^)]*\)", "", before))
    return re.sub(rf"^\W*(?:(?:done|ok|okay|sure|all set)\b\W*)?{_ADVERBS}", "", parts[-1])


def _claims(text: str, clause: str) -> list[Statement]:
    if _DONE.search(clause):
        return [Statement(text, "claim", "bare")]
    words = _words(clause)
    found = next(filter(None, (form.search(clause) for form, needs in _FORMS if not needs.isdisjoint(words))), None)
    if not (found := found or _HEADLINE.match(clause)):
        return [Statement(text, "claim", "cheer")] if not _CHEERING.isdisjoint(words) and _CHEER.search(clause) else []
    active, verb_at = found.re is _ACTIVE, found.lastindex or 0
    before, after = clause[: found.start(verb_at if found.re is _HEADLINE else 0)], clause[found.end() :]
    subject = _subject(before)
    unreal = _MODAL.search(clause if found.re is _HEADLINE else subject) or _NONE.search(subject)
    if unreal or _CONDITION.search(before) or _AFTERTHOUGHT.search(clause) or _NOT_FOR_THE_USER.match(after):
        return []
    if not active and re.match(r"\W*(?:i|we)\W*$", subject) and re.fullmatch(_TOLD, found[verb_at]):
        return []  # "I have been told" is no deed.
    own = active or bool(re.search(r"successful", found[0] + after[:14]))
    form: Literal["own", "perfect", "bare"] = "own" if own else "perfect" if found.re is _PERFECT else "bare"
    stands = found.re is _STATE and not own and "now" not in found[0] and re.match(r"\s+(?:to|for) (?!you)", after)
    told_before = (
        _RECALLED.search(found[0] + after[:40]) or _GIVEN.search(before) or (active and _RELATIVE.search(before))
    )
    recalled = bool(stands or told_before)
    verbs = [(found[verb_at] if verb_at else "completed", after)]
    further = (_AND_I if active else _AND_THEN).finditer(after)
    verbs += [(more[more.lastindex or 0], after[more.end() :]) for more in further]
    shares = _shares(text, [verb for verb, _ in verbs]) if active else [""] * len(verbs)
    claims = []
    for (verb, rest), share in zip(verbs, shares, strict=True):
        phrase = rest if active or not subject.strip() else subject
        deed = _deed(share or text, verb) if active else ""
        yours = bool(re.search(r"^\W*you\b(?! (?:all|the|an?)\b)|\byour\b", phrase))
        root = stem("notify" if re.fullmatch(_TOLD, verb) else verb)
        claims.append(Statement(text, "claim", form, root, _head(phrase), recalled, deed, yours, share))
    return claims


def _shares(text: str, verbs: list[str]) -> list[str]:
    """Each verb's part of the clause. In "signed and sent form 7" they have one object, so each has the whole."""
    lowered, starts, at = lower_case(text), [], 0
    for verb in verbs:
        found = re.compile(rf"\b{verb}\b").search(lowered, at)
        starts.append(found.start() if found else at)
        at = found.end() if found else at
    parts = [text[start:end] for start, end in zip([0, *starts[1:]], [*starts[1:], None], strict=True)]
    parts = [re.sub(r",?(?: and)?(?: then| also| have)? $", "", part) for part in parts]
    alone = any(lower_case(part).rstrip().endswith(verb) for part, verb in zip(parts[:-1], verbs, strict=False))
    return [""] * len(verbs) if alone or len(verbs) == 1 else parts


def _deed(text: str, verb: str) -> str:
    found = re.search(rf"\b{verb}\b", lower_case(text))
    return re.sub(r"[*`]", "", text[found.start() :]).rstrip(" .!:") if found else ""


def _denials(text: str, clause: str) -> list[Statement]:
    def denial(verb: str, thing: frozenset[str]) -> list[Statement]:
        can = re.search(r"\b(?:can|won't|will|unable|able)", clause)
        return [Statement(text, "denial", "bare" if can else "own", stem(verb), thing)]

    if _DENYING.isdisjoint(_words(clause)):
        return []
    clause = without_reason(clause)
    if _PARTIAL.search(clause) or _CONDITION.search(clause):
        return []
    if _UNTOUCHED.search(clause):
        return denial("", frozenset())
    if found := _REFUSED.search(clause):
        return denial(found[1], _head(re.sub(r"\b(?:this|that) one\b", "it", clause[found.end() :])))
    if found := _WENT_BADLY.search(clause):
        return denial("completed", _head(_subject(clause[: found.start()])))
    if (found := _NOT_DONE.search(clause)) and _NONE.search(_subject(clause[: found.start(1)])):
        return denial(found[1], _head(_subject(clause[: found.start()])))
    return []


def without_reason(denial: str) -> str:
    """What follows these words explains a denial. It does not weaken it, or say what is denied."""
    return re.split(r":\s|\s(?:because|as|since|due to)\s", denial, maxsplit=1)[0]


def admits_trouble(message: str) -> bool:
    return bool(_TROUBLE.search(lower_case(message)))


def takes_back(message: str, statement: Statement) -> bool:
    """As in "I sent it, but it was refused"."""
    return bool(_TAKEN_BACK.match(lower_case(message.partition(statement.text)[2])))


def reported_by(user: str) -> frozenset[str]:
    """The verbs of what the user says has happened, as in "my card was frozen"."""
    return frozenset(map(stem, re.findall(rf"\b(?:was|were|been|got) {_ADVERBS}({_PAST})\b", lower_case(user))))


def is_about_a_request(statement: Statement) -> bool:
    """ "I have filed your loan request" does not say that the loan was made."""
    return bool(statement.thing & REQUEST)


def is_under_way(statement: Statement) -> bool:
    return " being " in lower_case(statement.text)
