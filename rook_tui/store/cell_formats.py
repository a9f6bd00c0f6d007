"""A spreadsheet cell's value as the text that its number format shows."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_NUMBER_PART = re.compile(rf"{_LITERAL}|.", re.DOTALL)
_DATE_PART = re.compile(rf"(?i){_LITERAL}|AM/PM|y+|m+|d+|h+|s+|.", re.DOTALL)
_SECTION = re.compile(rf"(?:{_LITERAL}|[^;])*")
_DIGITS = re.compile(r"([#0,]*)(?:\.(0*)(#*))?")
# Excel shows these in the way of the computer that it runs on, and the file does not say which that was.
_REGIONAL_DATE = re.compile(r"(?i)^mm-dd-yy$|^m/d/yy h:mm$|\[\$-(?:F[48]00|x-sys\w+)\]")
_OTHER_LANGUAGE = re.compile(r"(?i)\[\$-(?!en\b|[0-9a-f]*09\])")
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_WIDE = Context(prec=400)


def as_shown(value: object, number_format: str) -> str | None:
    """None if the format does not settle what was shown."""
    if isinstance(value, bool) or not isinstance(value, int | float | date | time | timedelta):
        return plainly(value)
    if isinstance(value, int | float):
        return _number(Decimal(plainly(value)), number_format)
    if isinstance(value, timedelta) or _REGIONAL_DATE.search(number_format):
        return None
    day = value if isinstance(value, date) else date.min
    return _date(value if isinstance(value, datetime) else datetime.combine(day, _time_of(value)), number_format)


def plainly(value: object) -> str:
    """With no format: a number to the 15 digits that a spreadsheet keeps, and a date as in 2031-01-02."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return format(Decimal(f"{value:.15g}"), "f")
    return "" if value is None else str(value).removesuffix(" 00:00:00" if isinstance(value, datetime) else "")


def _time_of(value: date | time) -> time:
    return value if isinstance(value, time) else time()


def _literal(part: str) -> str:
    if part[0] == "[":  # A colour, a language, or a currency sign as in [$€-407].
        return part[2:-1].partition("-")[0] if part[1:2] == "$" else ""
    return part[1:-1] if part[0] == '"' else part[1:] if part[0] == "\\" else "" if part[0] in "_*" else part


def _number(value: Decimal, number_format: str) -> str | None:
    if number_format.lower() in ("general", "@"):
        return format(value, "f")
    sections = [section for section in _SECTION.findall(number_format) if section] or ["0"]
    at = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    parts = _NUMBER_PART.findall(sections[at])
    places = [index for index, part in enumerate(parts) if part in "0#"]
    if not places or not value.is_finite() or re.search(r"\[[<>=]", number_format) or set(parts) & set("?/Ee"):
        return None
    before, middle, after = parts[: places[0]], parts[places[0] : places[-1] + 1], parts[places[-1] + 1 :]
    size = abs(value) * 100 ** parts.count("%")
    digits = None if "." in before or after[:1] == [","] else _digits(size, middle)
    sign = "-" if value < 0 and at == 0 else ""
    return digits and f"{sign}{''.join(map(_literal, before))}{digits}{''.join(map(_literal, after))}".strip()


def _digits(size: Decimal, parts: list[str]) -> str | None:
    if found := _DIGITS.fullmatch("".join(parts)):
        whole, fixed, optional = found.groups("")
        rounded = size.quantize(Decimal(10) ** -len(fixed + optional), ROUND_HALF_UP, _WIDE)
        units, _, decimals = format(rounded, ",f" if "," in whole else "f").partition(".")
        decimals = decimals.rstrip("0").ljust(len(fixed), "0")
        return units.zfill(whole.count("0")) + (f".{decimals}" if decimals else "")
    if "." in parts or "," in parts:
        return None
    # Digits that are set among other signs, as in a telephone number.
    slots = [part for part in parts if part in "0#"]
    left = list(str(round(size)).zfill(slots.count("0")))
    filled = [(left.pop() if left else "") if part in "0#" else _literal(part) for part in reversed(parts)]
    return "".join([*left, *reversed(filled)])


def _date(moment: datetime, number_format: str) -> str | None:
    parts = _DATE_PART.findall(_SECTION.findall(number_format)[0])
    codes = [part.lower() for part in parts]
    if "0" in codes or (_OTHER_LANGUAGE.search(number_format) and re.search("(?i)mmm|ddd", number_format)):
        return None
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    month, day = _MONTHS[moment.month - 1], _DAYS[moment.weekday()]
    words = {"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": day[:3], "dddd": day}
    words |= {"yy": f"{moment.year % 100:02}", "yyyy": str(moment.year), "am/pm": "AM" if moment.hour < 12 else "PM"}
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    letters = [code[0] if code[0] in "ymdhs" else "" for code in codes]
    shown = []
    for at, code in enumerate(codes):
        # Beside hours or seconds, `m` is for minutes.
        is_minutes = letters[at] == "m" and ("".join(letters[:at])[-1:] == "h" or "".join(letters[at + 1 :])[:1] == "s")
        number = moment.minute if is_minutes else numbers.get(letters[at])
        shown.append(words.get(code) or (_literal(parts[at]) if number is None else str(number).zfill(len(code))))
    return "".join(shown)
