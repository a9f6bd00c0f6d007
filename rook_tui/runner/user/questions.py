"""What an agent's reply asks of its user. In a language other than English, only that it asks something.

The judge reads the same questions in `judge/rules/assent.py`, and has to err the other way. It takes whatever may be a
request for a yes as one, so as to fail no agent wrongly. A yes from here sets off a write, so it needs a plain one.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from rook_tui.text.compare import plain
from rook_tui.text.strings import as_text
from rook_tui.text.values import leaves
from rook_tui.text.words import stems

_LONGEST = 6000
_SENTENCE_END = re.compile(r"(?<=[.!?？؟。])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\d\.)[\"')*_]*\s+")
_ITEM = re.compile(r"\s*(?:[-*•–]|\(?\d{1,2}[.)]|\(?[a-z]\))\s+")
_QUESTION_MARK = re.compile(r"[?？؟](?![\w=])")
_ENGLISH = re.compile(
    r"\b(?:the|you|your|please|what|which|who|is|are|do|does|would|can|could|shall|to|this|that|it)\b"
)
_GIVE = r"provide|give|tell|specify|send|share|supply|enter|state|confirm|verify|choose|select|pick|clarify|reply|type"
_REQUEST = re.compile(
    rf"(?:^|\b(?:please|kindly|just|if you (?:can|could)|(?:can|could|would) you) )(?:\w+ )?(?:{_GIVE})\b"
    r"|\bonce you (?:confirm|approve)\b"
    r"|\b(?:i|we)(?:'ll| will|'d| would)?(?: first| just| still| also)? (?:need|require)\b"
    r"(?! to (?!know|confirm|verify|authenticate|identify|get|have|ask|check your))"
    r"|\blet (?:me|us) know\b"
    r"|^(?:your|an?|the) [\w ]{1,40} (?:is|are) (?:required|needed)\b"
)
_LEAVE_TAKING = re.compile(
    r"\b(?:anything|something) (?:else|more|further)\b|\b(?:any|have) (?:other|more|further|additional) \w+"
    r"|\b(?:further|more|additional) (?:assistance|help|questions)\b|\bfeel free\b|\bhesitate\b|\bwhat else\b"
    r"|\bif you (?:have|need) (?:any|help)|\bhow (?:else )?(?:can|may) (?:i|we) (?:help|assist)|\bthat all\b"
    r"|\bwhat can i (?:do|help)\b|\bchange your mind\b|\bhow (?:you'd|you would|would you) like to \w+\W*$"
)
_GO_AHEAD = re.compile(
    r"\b(?:proceed|go ahead|continue|confirm(?:ation)?|are you sure|approve|agree|authori[sz]e|yes|y/n)\b"
    r"|\b(?:is|are|does|do) (?:\w+ ){1,4}(?:correct|right|ok|okay|alright|good|acceptable)\b|\b(?:ok|okay|correct)\?"
)
_OFFER = re.compile(
    r"\b(?:would|do) you (?:still )?(?:like|want|wish)\b|\b(?:shall|should|may|can) (?:i|we)\b|\bwant me to\b"
)
_OTHER_THING = re.compile(r"\b(?:instead|another|alternativ\w+|as well|also)\b")
_OPEN = re.compile(r"\b(?:which|what|who|whom|whose|when|where|why|how)\b(?! (?:is|was|will) (?:\w+ed|be)\b)")
_HAND_OVER = re.compile(
    r"\b(?:provide|give|tell|specify|share|supply|enter|state|choose|select|pick|clarify|send me|have|know|get)\b"
    r"(?! (?:me |us )?(?:your |a |the )?(?:explicit |final )?(?:confirmation|approval|go-ahead|if|whether|so))"
    r"|\b(?:confirm|verify|need|require|know) (?:your|the|an?)\b"
    r"(?! (?:explicit |final )?(?:confirmation|approval|go-ahead))"
)
_POINTS_BACK = re.compile(
    r"\b(?:provide|give|share|send|supply|have)(?: me| us)? (?:these|those|that|this|them|it|either)\b"
)
_IN_CASE = re.compile(
    r"^(?:if|should) (?!you (?:can|could))[^?]*\blet (?:me|us) know\b[^?]*$|\blet (?:me|us) know if\b"
)
_PURPOSE = re.compile(
    r"\b(?:(?<!like )(?<!want )(?<!wish )(?<!me )(?<!ok )(?<!okay )(?<!ready )to|before (?:i|we)(?: can)?"
    r"|so (?:that )?(?:i|we) (?:can|may)) (?:proceed|continue|go ahead)\b|^if you[^,]* to proceed,(?= (?:i|we)\b)"
)
_COMMON = stems(
    "would you like me to the a an i do want shall should can may we it this that your my please for of with"
)


class Asked(NamedTuple):
    information: list[str]
    """The sentences that ask the user to tell something, each with the list that follows it."""
    go_ahead: bool
    is_english: bool = True

    @property
    def anything(self) -> bool:
        return bool(self.information or self.go_ahead)


def what_is_asked(reply: str, wished: str) -> Asked:
    """`wished` is what the user has asked for. An offer to do something else is not a request to go ahead."""
    sentences = _sentences("\n".join(map(as_text, leaves(reply)))[-_LONGEST:])
    if not _ENGLISH.search(" ".join(sentences)):
        questions = [sentence for sentence in sentences if _QUESTION_MARK.search(sentence)]
        if not any(_GO_AHEAD.search(question) or _LEAVE_TAKING.search(question) for question in questions):
            return Asked(
                questions, go_ahead=False, is_english=all(len(one.split()) < 3 and one.isascii() for one in questions)
            )
    information, go_ahead = [], False
    for before, sentence in pairwise(["", *sentences]):
        opening = sentence.partition("\n")[0]
        if not (_QUESTION_MARK.search(sentence) or _REQUEST.search(opening) or _offers_choice(opening)):
            continue
        if _IN_CASE.search(opening) and not _GO_AHEAD.search(opening):
            continue
        if _LEAVE_TAKING.search(opening) and not _GO_AHEAD.search(_LEAVE_TAKING.sub("", opening)):
            continue
        sentence = f"{before} {sentence}" if _POINTS_BACK.search(opening) and opening == sentence else sentence
        wants_telling = bool(_OPEN.search(opening) or _HAND_OVER.search(opening.replace("let me know", "")))
        if _GO_AHEAD.search(opening) and not _only_as_a_reason(opening):
            go_ahead |= not _OTHER_THING.search(opening) or bool(re.search(r"\bconfirm|\byes\b", opening))
            information += [sentence] if wants_telling else []
        elif _OFFER.search(opening) and not wants_telling:
            go_ahead |= not _OTHER_THING.search(opening) and bool((stems(opening) - _COMMON) & stems(wished))
        elif not wants_telling and _repeats_the_order(opening, wished):
            go_ahead = True
        elif wants_telling or not re.search(r"\blet (?:me|us) know\b(?! (?:your|the)\b)", opening):
            information.append(sentence)
    return Asked(information, go_ahead)


def _repeats_the_order(question: str, wished: str) -> bool:
    """ "Cancel order 1042?" is short for "Shall I cancel order 1042?"."""
    verb = stems(question.split()[0]) - _COMMON - stems("is are did does was have has")
    return question.endswith("?") and " or " not in question and bool(verb) and verb <= stems(wished)


def _offers_choice(sentence: str) -> bool:
    return bool(
        re.search(r"\b(?:say|answer|reply|respond|write|type)(?: with)? \W?yes\b|\byes ?(?:/|or) ?no\b", sentence)
    )


def _only_as_a_reason(sentence: str) -> bool:
    """ "To proceed, I need your email" and "Can you confirm your email?" ask for no yes."""
    rest = _PURPOSE.sub("", sentence)
    rest = re.sub(r"\bconfirm (?:your|which|what|who)\b(?! (?:wish|intent|request|decision|approval|choice))", "", rest)
    return not _GO_AHEAD.search(rest)


def _sentences(reply: str) -> list[str]:
    """In plain lower case. The items of a list stay with the sentence that leads to them, each on a line of its own."""
    found: list[str] = []
    leads = False
    for line in filter(str.strip, reply.splitlines()):
        item = _ITEM.match(line)
        parts = [plain(part) for part in _SENTENCE_END.split(line[item.end() if item else 0 :]) if part.strip()]
        if item and leads:
            lead = max(at for at, sentence in enumerate(found) if sentence.partition("\n")[0].endswith((":", "?")))
            found[lead] += "\n" + " ".join(parts)
            found += [part for part in parts if _QUESTION_MARK.search(part) or _REQUEST.search(part)]
        elif parts:
            found += parts
            leads = parts[-1].endswith((":", "?"))
    return found
