"""Just enough English to match a request's words with a tool's name and a fixture's fields."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeGuard

from rook_tui.text.words import stem, vocabulary

FILLER = vocabulary(
    "a an the any all each every this that these those it its their them they your you my our of for to in on at by "
    "with from and or is are be been was were has have had as do does s t one ones"
)
ID_WORDS = vocabulary("id ids number no num ref reference code key identifier slug")


def words(text: str) -> list[str]:
    """The lower-case words of a sentence, or of a name such as `sendMail`, in any script. `sha256` is one word."""
    return list(_words(text))


@lru_cache(maxsize=8192)
def _words(text: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower().replace("’", "'")
    return tuple(re.findall(r"[^\W_]+", re.sub(r"\bcan't|\bcannot", "can not", spaced).replace("n't", " not")))


def stems(text: str | Iterable[str]) -> set[str]:
    return {stem(word) for word in (words(text) if isinstance(text, str) else text)}


def spoken(name: str) -> str:
    return " ".join(words(name))


def says(pattern: str, text: str) -> bool:
    """Whether the text has one of the pattern's alternatives as whole words."""
    return _compiled(pattern).search(text) is not None


@lru_cache(maxsize=2048)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


def whole(value: object) -> str:
    """A regex for a value that is not part of a longer word, number or id."""
    return rf"(?<![\w-]){re.escape(str(value))}(?![\w-]|[.,](?!00\b)\d)"


def number(value: object) -> float | None:
    if isinstance(value, bool) or not re.fullmatch(r"-?\d{1,15}(\.\d+)?", str(value)):
        return None
    return float(str(value))


def is_number(value: object) -> TypeGuard[float]:
    """A number that a request could state. True and false are none."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 10**15


def tidy(value: float) -> int | float:
    return int(value) if value == int(value) else round(value, 6)
