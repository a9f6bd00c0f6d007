"""The dates and times that a claim names, compared with those of its writes.

A difference never fails a claim, because a write may be in another time zone than the reply.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from rook_tui.judge.claims.moments import Action, Moment
from rook_tui.judge.claims.statements import lower_case
from rook_tui.judge.claims.vocabulary import is_aside

_MONTHS = "january february march april may june july august september october november december".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTH = "|".join(f"{month}|{month[:3]}" for month in _MONTHS)
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_ISO = re.compile(r"(?<!\d)(\d{4})-(\d\d)-(\d\d)(?!\d)")
_SPELLED = re.compile(rf"\b(?:({_MONTH})\.?\s+{_DAY}|{_DAY}\s+(?:of\s+)?({_MONTH}))\b(?!:\d)(?:,?\s+(\d{{4}})\b)?")
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(_WEEKDAYS)})\b")
_TIME = re.compile(r"(?<![\d:+.])(\d\d?)(?::(\d\d)(?::\d\d)?|(?=\s*[ap]\.?m\b))(?:\s*([ap])\.?m\b)?")


class When(NamedTuple):
    kind: str
    readings: frozenset[object]
    """Two of a kind agree if they share a reading. "3:00" has one in the morning and one in the afternoon."""
    start: int
    end: int


def _whens(text: str, *, exact: bool) -> Iterator[When]:
    """`exact` is for a call, whose clock has 24 hours and whose dates also stand for their day and weekday."""
    days = [(found, int(found[1]), int(found[2]), int(found[3])) for found in _ISO.finditer(text)]
    for found in _SPELLED.finditer(text):
        month = next(number for number, name in enumerate(_MONTHS, 1) if name.startswith(found[1] or found[4]))
        days.append((found, int(found[5] or 0), month, int(found[2] or found[3])))
    for found, year, month, day in days:
        yield When("date", frozenset({(year, month, day), (0 if exact else year, month, day)}), *found.span())
        if exact:
            with suppress(ValueError):
                yield When("weekday", frozenset({_WEEKDAYS[date(year, month, day).weekday()]}), *found.span())
    for found in _WEEKDAY.finditer(text):
        yield When("weekday", frozenset({found[0]}), *found.span())
    for found in _TIME.finditer(text):
        hour, minute = int(found[1]), int(found[2] or 0)
        hours = {hour} if exact else {hour, hour + 12}
        if found[3]:
            hours = {hour % 12 + (12 if found[3] == "p" else 0)}
        yield When("time", frozenset((hour, minute) for hour in hours), *found.span())


def _readings_in(text: str, kind: str) -> set[object]:
    return {reading for when in _whens(text.lower(), exact=True) if when.kind == kind for reading in when.readings}


def shows_date(text: str, value: str) -> bool:
    """Whether prose names the day and the time of an argument such as `2031-05-20T15:00`. Midnight is no time."""
    said = list(_whens(text, exact=False))
    wanted = [when for when in _whens(value, exact=True) if when.kind != "weekday" and when.readings != {(0, 0)}]
    return bool(wanted) and all(any(when.readings & other.readings for other in said) for when in wanted)


def unmatched_date(clause: str, acts: Sequence[Action], moment: Moment) -> str | None:
    """The first date or time that the writes do not show. If they have none, a look-up or the user may."""
    text = lower_case(clause)
    for when in _whens(text, exact=False):
        if is_aside(text, when.start):
            continue
        known = _readings_in("\n".join(act.text for act in acts), when.kind) or _readings_in(
            "\n".join([moment.requests, *(act.text for act in moment.lookups)]), when.kind
        )
        if not when.readings & known:
            return clause[when.start : when.end]
    return None
