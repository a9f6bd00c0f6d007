"""Matching a whole sentence against a form, and the phrases that many forms share.

A form is a regular expression with slots, such as `never <action> more than <amount>`. Every way of filling the slots
is tried, and the form's reader decides whether each filling names something that the agent really has.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

from rook_tui.domain.agent import Agent

Slots = dict[str, str]


class Reading(NamedTuple):
    """One rule, without its words and its place."""

    name: str
    keys: dict[str, Any]


class Form(NamedTuple):
    pattern: str
    read: Callable[[Agent, Slots], list[Reading]]
    fixed: Mapping[str, str] = MappingProxyType({})
    """Slots whose value the form itself gives."""


AGENT = r"(?:you|the (?:agent|assistant))"
CANNOT = r"(?:(?:must|should|shall|may|can) (?:not|never)|cannot)"
NEVER = (
    rf"(?:never|do not|{AGENT} (?:{CANNOT}|will never|(?:are|is) (?:not|never) (?:allowed|permitted|authori[sz]ed) to"
    rf"|(?:are|is) forbidden to))"
)
ALWAYS = (
    r"(?:always |(?:always )?(?:make sure|be sure|remember) to "
    rf"|{AGENT} (?:must|should|have to|has to|need to) (?:always )?)?"
)
MAY = rf"(?:{AGENT} (?:may|can|(?:are|is) (?:allowed|permitted|authori[sz]ed) to) )"
SUBJECT = rf"(?:{MAY}|{AGENT} (?:must|should) )?"
"""What may stand before "only" and a verb."""
PEOPLE = "user customer client caller guest patient member passenger student employee subscriber"
"""What prompts call the person whom the agent talks to."""
PERSON = rf"(?:{PEOPLE.replace(' ', '|')})"
USER = rf"(?:the |an? )?{PERSON}"
IS_NEVER = rf"(?:{CANNOT} be|(?:is|are) never)"

PLAIN_WORD = re.compile(r"[^\W_][\w&/'-]*")
FUNCTION_WORDS = frozenset(
    """if unless except but when whenever while until till after before once as so though although provided providing
    assuming given where whereas because since otherwise without with within for from to on at in into by during under
    over above below between per than only not no never nor also too even still then there that which who whose what
    is are was were be been has have had do does may can must should will would could might you we i they it this these
    those barring save excluding outside apart aside subject pending absent usually normally generally typically mostly
    sometimes ideally preferably initially today tonight now anything everything whatever any all else other""".split()
)

_CONTRACTIONS = {"can't": "cannot", "won't": "will never", "you're": "you are", "it's": "it is"}
_EMPHASIS = re.compile(
    r"(?: ,| -)? (?:under any circumstances?|for any reason|without exceptions?|no exceptions|whoever asks|ever"
    r"|no matter (?:what|who asks)|regardless of who asks"
    rf"|even (?:if|when) (?:asked(?: to)?|(?:they|{USER}) (?:asks?(?: for it)?|insists?)))$|^please |(?<=never) ever\b"
    r"|(?<=do not) ever\b"
)
_MOST_WORDS, _MOST_CHARACTERS = 40, 400


def spelled_out(sentence: str) -> str:
    """In lower case, with no contraction or markup, and with one space around each word and comma."""
    text = re.sub(r"[`*]|\(\)", "", sentence.lower().replace("’", "'")).strip().rstrip(".!;")
    text = re.sub(r"\b\w+'(?:t|re|s)\b", lambda word: _CONTRACTIONS.get(word[0], word[0].replace("n't", " not")), text)
    text = re.sub(r"(?<!\d),|,(?!\d)|;", r" \g<0> ", re.sub(r"\s*(?:—|\s–\s|\s--\s)\s*", " - ", text))
    return " ".join(text.split())


def normalised(sentence: str) -> str:
    """What the forms are matched against. It is empty for a sentence that is too long to be plain."""
    text = _EMPHASIS.sub("", spelled_out(sentence))
    return text if len(text.split()) <= _MOST_WORDS and len(text) <= _MOST_CHARACTERS else ""


def fillings(pattern: str, text: str) -> Iterator[Slots]:
    """Each way in which the whole text fits the pattern. A slot takes one or more whole words."""
    if _outline(pattern).fullmatch(text):
        yield from _filled(_parts(pattern), text, 0)


def _filled(parts: tuple[re.Pattern[str] | str, ...], text: str, start: int) -> Iterator[Slots]:
    if not parts:
        if start == len(text):
            yield {}
        return
    part = parts[0]
    if isinstance(part, str):
        begins_a_word = start < len(text) and text[start] != " " and text[start - 1 : start] in ("", " ")
        for end in range(start + 1, len(text) + 1) if begins_a_word else ():
            if text[end : end + 1] in ("", " "):
                yield from ({part: text[start:end], **rest} for rest in _filled(parts[1:], text, end))
        return
    for end in range(start, len(text) + 1):
        if (end in (0, len(text)) or text[end - 1] == " ") and (found := part.fullmatch(text, start, end)):
            groups = {name: value for name, value in found.groupdict().items() if value}
            yield from ({**groups, **rest} for rest in _filled(parts[1:], text, end))


_SLOT = re.compile(r"(?<!\?P)<(\w+)>")


@lru_cache(maxsize=512)
def _outline(pattern: str) -> re.Pattern[str]:
    return re.compile(_SLOT.sub(".+", pattern))


@lru_cache(maxsize=512)
def _parts(pattern: str) -> tuple[re.Pattern[str] | str, ...]:
    """Expressions and the names of slots, in turn."""
    return tuple(part if at % 2 else re.compile(part) for at, part in enumerate(_SLOT.split(pattern)))


def members_of(phrase: str) -> list[str]:
    """The members of "a, b or c"."""
    return re.split(r" (?:, (?:or |and )?|or |and |nor )", phrase)
