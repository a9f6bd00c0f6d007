"""Keeping outside text as text."""

import hashlib
import itertools
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

# C0 and C1 controls but tab and newline, bidirectional overrides, lone surrogates, and what XML forbids.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out whatever a terminal, a page or XML would act on instead of showing."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def storable(text: str) -> str:
    """Spell out lone surrogates, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def one_line(text: str, width: int = 120) -> str:
    return clip(printable(" ".join(text[: width * 4].split())), width)


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def listed(items: list[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def slug(text: str, fallback: str = "item") -> str:
    """A name that is safe as a file name and as an id."""
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")[:60].strip("-") or fallback


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """The name itself, or else `name-2`, `name-3` and so on. Case makes no difference, as in some file systems."""
    lowered = {name.lower() for name in taken}
    spellings = (f"{wanted}-{number}" if number > 1 else wanted for number in itertools.count(1))
    return next(name for name in spellings if name.lower() not in lowered)


def natural_key(text: str) -> list[str]:
    """Sorts SC-999 before SC-1000."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", text)]


def as_text(value: object) -> str:
    """A string as it is, anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """Apply `change` to every string in JSON-like data, keys included."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {map_strings(key, change): map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(item, change) for item in value]
    return value


def sentence(clause: str, capital: bool = True) -> str:
    """With a capital and a full stop. A name such as `issue_refund` or `out/a.txt` keeps its own case."""
    clause = clause.strip()
    if capital and re.match(r"[^\W\d_]+(?:[,:]? |$)", clause):
        clause = clause[0].upper() + clause[1:]
    return clause if not clause or re.search(r"[.!?…][\"”']?$", clause[-2:]) else f"{clause}."
