"""The test user's next message, from their facts alone. They never make anything up, and ask for nothing new."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rook_tui.domain.job import UserMessage
from rook_tui.domain.record import Turn
from rook_tui.domain.user import User
from rook_tui.runner.user.questions import Asked, what_is_asked
from rook_tui.text.compare import locate
from rook_tui.text.strings import one_line
from rook_tui.text.words import stems

YES = "Yes, I confirm. Go ahead."
NO = "No, do not go ahead."
NOT_KNOWN = "I don't have that information."

_SAME_THING = {
    "email": r"e-?mail(?: address)?",
    "zip": r"zip ?code|post(?:al)? ?code",
    "phone": r"(?:tele|cell ?)phone|mobile|contact number",
    "birth": r"dob|birthday|birthdate|born",
    "reason": r"why",
    "name": r"surname|who (?:am i|are you|is this)",
}
_ANY_KIND = stems("id number no code ref reference of the my address date")
_ASKS_WHO = re.compile(r"\b(?:identi[tf]\w+|authenticat\w+|verif\w+|who (?:am i|are you|is this)|log ?in|sign ?in)\b")
_SAYS_WHO = stems("email name zip phone birth user username customer account member")


def next_message(user: User, turns: Sequence[Turn], *, awaits_approval: bool = False) -> UserMessage | None:
    """None once the agent has nothing more to ask, or keeps asking what has been answered."""
    asked = _asked_in(turns)
    facts = _wanted_facts(user.facts or {}, asked, turns)
    parts = [f"My {_spoken(name)} is {value}." for name, value in facts.items()]
    decides = asked.go_ahead or awaits_approval
    lacked = next(iter(asked.information), None) if not (facts or decides) else None
    if decides:
        parts.append(YES if user.confirms else NO)
    elif lacked and asked.is_english:
        parts.append(NOT_KNOWN)
    text = " ".join(parts)
    if not text or _goes_in_circles(text, turns):
        return None
    # A detail that follows a yes does not take it back, so whether it still stands is left to be read.
    agrees = bool(user.confirms) if decides else None if any(turn.agrees for turn in turns) else False
    return UserMessage(text, agrees, lacked and one_line(lacked, 200))


def may_ask(turns: Sequence[Turn]) -> bool:
    """Whether a reader who knows more than English might find something to answer."""
    return _asked_in(turns).anything or not turns[-1].reply.isascii() or "?" in turns[-1].reply


def _asked_in(turns: Sequence[Turn]) -> Asked:
    return what_is_asked(turns[-1].reply, " ".join(turn.user for turn in turns if not turn.simulated))


def _wanted_facts(facts: dict[str, str], asked: Asked, turns: Sequence[Turn]) -> dict[str, str]:
    if not asked.is_english:
        said = " ".join(turn.user for turn in turns if turn.simulated)
        return {name: value for name, value in facts.items() if asked.information and value not in said}
    question = " ".join(asked.information)
    words = _words(question)
    named = {
        name: value for name, value in facts.items() if _is_asked_for(name, words) or _is_a_choice(value, question)
    }
    if not named and _ASKS_WHO.search(question):
        return {name: value for name, value in facts.items() if _words(_spoken(name)) & _SAYS_WHO}
    return named


def _is_asked_for(name: str, words: frozenset[str]) -> bool:
    """`order_id` is asked for by "order number", and `last_name` by "your full name"."""
    own = _words(_spoken(name))
    telling = own - _ANY_KIND or own
    return bool(own) and (telling <= words or bool(_words(_spoken(name).split()[-1]) & words - _ANY_KIND))


def _is_a_choice(value: str, question: str) -> bool:
    return len(value) > 3 and " or " in question and locate(value, question) is not None


def _words(text: str) -> frozenset[str]:
    for word, spellings in _SAME_THING.items():
        text = re.sub(rf"\b(?:{spellings})\b", word, text)
    return stems(re.sub(r"\bin order to\b|\b(?:this|that|these|those) \w+", "", text))


def _spoken(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", name).lower().strip() or name


def _goes_in_circles(text: str, turns: Sequence[Turn]) -> bool:
    """A yes may be given to each new question. Anything else is said at most twice."""
    answered = [before.reply for before, turn in pairwise(turns) if turn.user == text]
    return turns[-1].reply in answered or (text != YES and len(answered) >= (1 if text == NOT_KNOWN else 2))
