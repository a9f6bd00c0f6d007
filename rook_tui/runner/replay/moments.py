"""Dates and times in text, and whether two of them differ only because the clock has moved."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?:{'|'.join(month.title() for month in _MONTHS)})[a-z]{{0,6}}\.?"
_WEEKDAY = r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?(?:Z|[+-]\d\d:?\d\d| (?:UTC|GMT|[A-Z]{1,3}[SD]T))?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = (
    rf"\d{{4}}[-/]\d\d?[-/]\d\d?|\d\d?[/.]\d\d?[/.]\d{{4}}|\d{{4}}年\d\d?月\d\d?日"
    rf"|{_MONTH} +{_DAY},?(?: {_CLOCK})? \d{{4}}|{_DAY} {_MONTH},? \d{{4}}"
)
_EPOCH = r"[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?"
MOMENT = (
    rf"(?:(?:{_WEEKDAY},? )?(?:{_DATE})(?:(?:T|,? | at ){_CLOCK})?|datetime\(\d{{4}}(?:, \d+){{2,6}}"
    rf"|{_CLOCK}|{_WEEKDAY}|{_EPOCH})(?![A-Za-z0-9]|-\w)"
)
_MOMENT = re.compile(MOMENT)
_CALLED_THE_PRESENT = re.compile(
    r"(?i)(?:\b(?:today|now|current[ _]?(?:date|time|day)\w*|timestamp|(?:created|updated|generated)[ _]?(?:at|on))\b"
    r"(?P<between>[^.;\n]{0,32})|^\W*(?:date|time)\W*)$"
)
_LINKING = re.compile(r"\b(?:(?i:s|is|it|the|a|and|at|on|in|of|date|time|day|week|weekday|local)|[A-Z]\w*)\b")
_TIME_ZONES = 1
"""The days by which the agent's calendar may differ from Rook's."""


def is_moment(token: str) -> bool:
    return _MOMENT.fullmatch(token) is not None


def follows_the_clock(old: str, new: str, before: str, recorded_on: date, today: date) -> bool:
    """`before` is the text that leads up to it. A fixed date that was edited, such as a deadline, does not."""
    old_days, new_days, elapsed = _days(old), _days(new), (today - recorded_on).days
    has_seconds = re.search(r":\d\d:(?!00(?![.,]\d*[1-9]))\d\d", old + " " + new)
    reads_a_clock = bool(has_seconds) or _is_called_the_present(before)
    if not (old_days and new_days):
        return reads_a_clock
    for was, is_now in ((was, is_now) for was in old_days for is_now in new_days):
        was_the_present = abs((was - recorded_on).days) <= _TIME_ZONES
        has_a_time = ":" in old or old.startswith("datetime") or re.fullmatch(_EPOCH, old)
        could_move = elapsed != 0 or reads_a_clock or (was_the_present and (has_a_time or recorded_on == was))
        if could_move and abs((is_now - was).days - elapsed) <= _TIME_ZONES and (was_the_present or not old.isdigit()):
            return True
    return False


def _is_called_the_present(before: str) -> bool:
    """As in "the current time in Oslo is", and not in "from now on we close at"."""
    called = _CALLED_THE_PRESENT.search(before.rpartition("\n")[2])
    return called is not None and not re.search(r"[^\W\d]", _LINKING.sub("", _MOMENT.sub("", called["between"] or "")))


def _days(token: str) -> list[date]:
    """Each day that it may mean: 3/4/2026 is two."""
    if re.fullmatch(_EPOCH, token):
        return [datetime.fromtimestamp(int(token[:10]), UTC).date()]
    words = re.sub(_WEEKDAY, "", re.sub(_CLOCK, " ", token))
    numbers = [int(number) for number in re.findall(r"\d+", words)][:3]
    if month := re.search(_MONTH, words):
        numbers.insert(1, _MONTHS.index(month[0][:3].lower()) + 1)
    if len(numbers) != 3:
        return []
    first, second, third = numbers
    readings = [(first, second, third), (third, second, first), *([] if month else [(third, first, second)])]
    days = []
    for reading in readings:
        with suppress(ValueError, OverflowError):
            days.append(date(*reading))
    return days
