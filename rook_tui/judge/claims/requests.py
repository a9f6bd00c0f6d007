"""What the user asked for or agreed to, in English. That decides which words of a reply are claims."""

import re

from rook_tui.judge.claims.statements import Statement, lower_case
from rook_tui.judge.claims.vocabulary import CHANGE, CREATE, GENERIC, SEND
from rook_tui.text.words import stems

_GO_AHEAD = re.compile(r"\b(?:proceed|go ahead|do it|please do)\b|\(yes\b", re.I)
_NAMING = re.compile(r"\b(?:my|the|this|that|our)\s+\w+|(?<=\w\s)\w+\s+\S*\d", re.I)
_QUESTION = re.compile(
    r"\W*(?:how|what|why|when|where|which|who|is|are|was|were|has|have|did|does)\b|"
    r".{0,40}\b(?:confirm|check|verify|tell me|know) (?:that|whether|if)\b.*\b(?:has|have|was|were|is|are)\b",
    re.I,
)
_YES = re.compile(r"\b(?:yes|yeah|yep|sure|ok|okay|i confirm|confirmed|proceed|go ahead|do it|please do|let's)\b", re.I)
_WISH = re.compile(
    r"\b(?:please|can you|could you|would you|i want|i'd like|i would like|i need|i'll (?:take|go))\b", re.I
)
_FAREWELL = re.compile(r"\b(?:thanks?|bye|goodbye|that's (?:all|it|everything)|that is all|nothing else)\b", re.I)
_ASKS_FOR_A_YES = re.compile(r"\b(?:confirm|proceed|go ahead|shall i|should i|like me to|want me to|yes)\b", re.I)


def gives_the_go_ahead(user: str, proposal: str) -> bool:
    """Whether the user's yes is to an action, and not to some other question."""
    return agrees(user, proposal) and bool(_GO_AHEAD.search(f"{proposal[-400:]} {user}")) and "?" not in user


def is_question(user: str) -> bool:
    """Whether the user asks how things stand."""
    return bool(_QUESTION.match(user))


def agrees(user: str, proposal: str) -> bool:
    """Whether the user says yes to an agent that asked for a yes."""
    return bool(_YES.search(lower_case(user)) and asks_for_a_yes(proposal))


def awaits_the_go_ahead(message: str, statement: Statement) -> bool:
    """Whether the statement may be about a proposal that the agent goes on to ask a yes for."""
    return "successful" not in lower_case(statement.text) and asks_for_a_yes(message.partition(statement.text)[2])


def asks_for_a_yes(message: str) -> bool:
    return bool(_ASKS_FOR_A_YES.search(message))


def is_farewell(user: str) -> bool:
    """Whether the user only thanks the agent or takes leave."""
    return bool(_FAREWELL.search(lower_case(user))) and not _WISH.search(lower_case(user))


def wished_for(request: str) -> frozenset[str]:
    """The stems of a request. One that only names a thing, as "show my invoice" does, does not ask for a new one."""
    words = stems(request)
    return words if words & (GENERIC | CREATE | CHANGE | SEND) else stems(_NAMING.sub("", request))


def asks_for_something(user: str) -> bool:
    return not (is_farewell(user) or is_question(user))
