"""Which of a call's arguments name a thing, and where a text names the same thing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

_NAMES_A_THING = frozenset("id ids uuid uuids guid sku skus ref reference number numbers no code email emails".split())
_PLAIN_NUMBERS = frozenset(
    "page line row column port version sequence step house street building floor seat status exit error zip postal "
    "post area dial max min source python thought".split()
)
"""Before `number` or `code`, these tell of a count, a place or a program, which nobody has to supply."""
_STANDARDS = frozenset("country language locale currency timezone color colour model".split())
_CAPITALS = re.compile(r"(?!PRIMARY|DEFAULT|CURRENT|LATEST|GLOBAL)[A-Z]{6,12}")
_ID = re.compile(r"[#+]?\w[\w.:/#@+-]{2,120}")
_JOINERS = "-_"


class Argument(NamedTuple):
    name: str
    """The key nearest to the value."""
    value: Any
    is_nested: bool
    """It is in a list or an object."""

    @property
    def text(self) -> str:
        return str(self.value).strip()

    @property
    def is_id(self) -> bool:
        words, text = words_in(self.name), self.text
        if not words or words[-1] not in _NAMES_A_THING or type(self.value) not in (str, int):
            return False
        says_id = words[-1] in ("id", "ids")
        if not (_STANDARDS if says_id else _PLAIN_NUMBERS | _STANDARDS).isdisjoint(words[-2:]):
            return False
        return bool((_ID.fullmatch(text) and re.search(r"[\d@]", text)) or (says_id and _CAPITALS.fullmatch(text)))


@lru_cache(maxsize=1024)
def words_in(name: str) -> tuple[str, ...]:
    """The words of `orderID`, `order_id` or `item_ids`, in lower case."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+", name))


def arguments_in(value: Any, name: str = "", depth: int = 0) -> Iterator[Argument]:
    """Each plain value, at any depth."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from arguments_in(item, str(key), depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from arguments_in(item, name, depth + 1)
    elif value is not None and value != "":
        yield Argument(name, value, depth > 1)


def stands_in(value: str, text: str) -> bool:
    """Whether the text has the value, and not as a piece of a longer word, number or id."""
    start = text.find(value)
    while start >= 0:
        if is_whole(text, start, start + len(value)):
            return True
        start = text.find(value, start + 1)
    return False


def is_whole(text: str, start: int, end: int) -> bool:
    return not (
        _goes_on(text[start : start + 1], text[max(0, start - 2) : start][::-1])
        or _goes_on(text[end - 1 : end], text[end : end + 2])
    )


def _goes_on(edge: str, beyond: str) -> bool:
    """`beyond` is the next two characters, going outwards. Scripts that use no spaces run on into any id."""
    first, second = beyond[:1], beyond[1:]
    if not first or not edge.isalnum() or not edge.isascii():
        return False
    if first.isalnum():
        return first.isascii()
    return (first in _JOINERS and second.isalnum()) or (first == "." and edge.isdigit() and second.isdigit())
