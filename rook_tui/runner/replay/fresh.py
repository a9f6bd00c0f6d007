"""Comparing a recorded text with today's, where ids and times may differ, and carrying those into the answers."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from secrets import token_hex
from typing import Any, Self

from rook_tui.runner.replay.moments import MOMENT, follows_the_clock, is_moment
from rook_tui.text.strings import one_line

_OWN_ADDRESS = r"(?:127\.0\.0\.1|localhost):\d+|<secret-\d+>"
_TOKEN = re.compile(rf"(?s)\\[nrt]|{MOMENT}|{_OWN_ADDRESS}|\d+\.\d+|[A-Za-z0-9_-]+|\s+|.")
_WITH_A_DIGIT = re.compile(r"[A-Za-z0-9_-]{3,}")
_PREFIX = re.compile(r"[A-Za-z]{1,12}[-_]")
_BETWEEN = r"""[\\"'`*\s:=]{0,8}(?:is )?$"""
_CALLED_AN_ID = re.compile(
    r"(?:#|[a-z]I[dD]|(?i:(?<![a-z])(?<!per[ _-])(?:id|uuid|ref|reference|confirmation|ticket"
    rf"|(?:confirmation|ticket|booking|tracking|order|case|reference)[ _]?(?:number|no|code)))){_BETWEEN}"
)
_CALLED_A_SESSION = re.compile(rf"(?i)(?:session|conversation|thread|request|trace|run)(?P<id>[ _-]?id)?{_BETWEEN}")
_QUANTITY = re.compile(r"\d+[A-Za-z]{0,3}")
_SMALL_UNIT = r"(?:[mµun]?s|secs?|millis|(?:milli|micro|nano)?seconds?)"
_CALLED_A_DURATION = re.compile(rf"(?i)(?:elapsed|latency|took)(?:[ _]?time)?(?:[ _]?{_SMALL_UNIT})?{_BETWEEN}")
_SHORT_DURATION = re.compile(rf"\d+(?:\.\d+)?(?: ?{_SMALL_UNIT}\b|(?![\w:]|\.\d| ?[^\W\d]))")
_LEAD = 48
_CONTEXT = 40
_SHOWN = 140


@dataclass
class FreshValues:
    """What the ids and times of a recording are in this replay."""

    recorded_on: date
    today: date
    fixed: set[str] = field(default_factory=set)
    """Values that the scenario, the fixtures or the conversation so far already hold. No tool has minted these."""
    now: dict[str, str] = field(default_factory=dict)
    guessed: dict[str, str] = field(default_factory=dict)
    """Those of `now` that are short enough to have been data, so that a person should be able to see them."""
    renamed: set[str] = field(default_factory=set)
    """The ids of `now` that stand for one thing wherever they occur. A number may be a row of any table."""
    accepted: set[tuple[str, str]] = field(default_factory=set)

    def branch(self) -> Self:
        """A copy to try a match on."""
        now, guessed = {**self.now}, {**self.guessed}
        return replace(self, now=now, guessed=guessed, renamed={*self.renamed}, accepted={*self.accepted})

    def fix(self, text: str) -> None:
        words = set(_WITH_A_DIGIT.findall(text)) - self.now.keys()
        self.fixed |= {word for word in words if not word.isalpha()}

    def difference(self, old: str, new: str, *, may_mint: bool) -> str | None:
        """The first real one, in words. `may_mint` is for what tools return, where a short id may be new."""
        if old == new and not any(name in old for name in self.renamed):
            return None
        was, is_now = _TOKEN.findall(old), _TOKEN.findall(new)
        old_at = new_at = 0
        for recorded, seen in zip(was, is_now, strict=False):
            if recorded != seen:
                before = old[max(0, old_at - _LEAD) : old_at]
                is_a_timing = may_mint and _is_a_timing(before, old, old_at) and _is_a_timing(before, new, new_at)
                if not (is_a_timing or self._accept(recorded, seen, before, may_mint)):
                    return _in_words(old, old_at, new, new_at)
            elif recorded in self.renamed:
                return f"it still has “{one_line(seen)}”, which is “{one_line(self.now[seen])}” everywhere else"
            old_at, new_at = old_at + len(recorded), new_at + len(seen)
        return None if len(was) == len(is_now) else _in_words(old, old_at, new, new_at)

    def _accept(self, old: str, new: str, before: str, may_mint: bool) -> bool:
        if (old, new) in self.accepted or self.now.get(old) == new:
            return True
        if is_moment(old) and is_moment(new) and follows_the_clock(old, new, before, self.recorded_on, self.today):
            if old not in self.fixed:
                self.now[old] = new
        elif not self._is_free(old, new):
            return False
        elif _is_random(old, new, self.recorded_on) or _are_sessions(old, new, before):
            self.now[old] = new
        elif may_mint and (_is_numbered(old, new) or (_CALLED_AN_ID.search(before) and _are_ids(old, new))):
            self.now[old] = self.guessed[old] = new
        else:
            return False
        self.accepted.add((old, new))
        if not (old.isdigit() or is_moment(old)):
            self.renamed.add(old)
        return True

    def _is_free(self, old: str, new: str) -> bool:
        """One id stays one id, and two stay two. Tables count their rows apart, so that does not hold for numbers."""
        if old in self.fixed:
            return False
        return old.isdigit() or not (old in self.now or new in self.fixed or new in self.now.values())

    def minted(self, old: str) -> str:
        """A new id in the likeness of a provider's."""
        if old not in self.now:
            prefix = found[0] if (found := _PREFIX.match(old)) else ""
            length = max(len(old) - len(prefix), 9)
            self.now[old] = prefix + "f" + token_hex(length)[: length - 1]
        return self.now[old]

    def put_into(self, value: Any, key: str = "") -> Any:
        """Text or data, with today's values in place of the recording's."""
        if isinstance(value, dict):
            return {name: self.put_into(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.put_into(item, key) for item in value]
        if type(value) is int and (new := self.now.get(str(value), "")).isdigit():
            return int(new) if _CALLED_AN_ID.search(key) or is_moment(new) else value
        if not isinstance(value, str) or not (present := [old for old in self.now if old in value]):
            return value
        either = "|".join(map(re.escape, sorted(present, key=len, reverse=True)))

        def swapped(found: re.Match[str]) -> str:
            before = f"{key}: {value[: found.start()]}"[-_LEAD:]
            is_a_quantity = found[0].isdigit() and not _names_an_id(found[0], before)
            return found[0] if is_a_quantity else self.now[found[0]]

        return re.sub(rf"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))(?:{either})(?![A-Za-z0-9_]|[-.]\d)", swapped, value)


def _names_an_id(number: str, before: str) -> bool:
    """Whether a number that is an id is meant as that id here, and not as an amount that happens to equal it."""
    if _CALLED_AN_ID.search(before):
        return True
    return len(number) >= 3 and not re.search(r"""(?:[$€£¥]|\d[.,]|"\s*:)\s*$""", before)


def _is_a_timing(before: str, text: str, at: int) -> bool:
    """How long a tool worked differs each time. "It took 5 days" is a fact."""
    return bool(_CALLED_A_DURATION.search(before) and _SHORT_DURATION.match(text, at))


def _are_sessions(old: str, new: str, before: str) -> bool:
    """A number is one only under a name that says `id`: "refunds per session: 3" is a limit."""
    called = _CALLED_A_SESSION.search(before)
    are_quantities = _QUANTITY.fullmatch(old) and _QUANTITY.fullmatch(new)
    return bool(called and (called["id"] or not are_quantities) and _are_ids(old, new))


def _is_random(old: str, new: str, recorded_on: date) -> bool:
    if re.fullmatch(_OWN_ADDRESS, old) and re.fullmatch(_OWN_ADDRESS, new):
        return True
    if len(old) != len(new) or len(old) < 8:
        return False
    return f"{recorded_on:%Y%m%d}" in old or _are_hexadecimal(old, new) or _looks_random(old) or _looks_random(new)


def _are_hexadecimal(old: str, new: str) -> bool:
    """In the same piece of each. By chance, one of the two may have no letter or no digit."""
    pairs = zip(re.split("[-_]", old.lower()), re.split("[-_]", new.lower()), strict=False)
    return any(re.fullmatch(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{8,} [0-9a-f]{8,}", " ".join(pair)) for pair in pairs)


def _looks_random(token: str) -> bool:
    changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z]{2})", token))
    return len(token) >= 12 and changes >= 4


def _is_numbered(old: str, new: str) -> bool:
    """`T-17` and `T-18`, or `ref_8f3k` and `ref_02ab`; not `tier-1` and `tier-2`."""
    prefix = _PREFIX.match(old)
    if prefix is None or not new.startswith(prefix[0]) or not re.search(r"\d", old + new):
        return False
    return prefix[0].isupper() or min(len(old), len(new)) - len(prefix[0]) >= 4


def _are_ids(old: str, new: str) -> bool:
    """Under a name that says so. `null` in an id's place is none."""
    if old.isdigit() and new.isdigit():
        return True
    if not all(re.fullmatch(r"[A-Za-z0-9_-]{3,}", token) for token in (old, new)):
        return False
    if all(re.search(r"\d", token) for token in (old, new)):
        return True
    return len(old) == len(new) >= 6 and (bool(re.search(r"\d", old + new)) or (old + new).isupper())


def _in_words(old: str, old_at: int, new: str, new_at: int) -> str:
    """Both texts around where they part, without the end that they share."""
    shared = 0
    while shared < min(len(old) - old_at, len(new) - new_at) and old[-1 - shared] == new[-1 - shared]:
        shared += 1

    def excerpt(text: str, at: int) -> str:
        start, end = max(0, at - _CONTEXT), len(text) - max(0, shared - _CONTEXT // 2)
        return one_line(("…" if start else "") + text[start:end] + ("…" if end < len(text) else ""), _SHOWN)

    return f"“{excerpt(old, old_at)}” is now “{excerpt(new, new_at)}”"
