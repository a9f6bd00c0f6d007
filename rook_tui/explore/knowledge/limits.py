"""The numbers in a rule, and which side of each is allowed."""

import re
from typing import Literal

from rook_tui.domain.agent import Limit
from rook_tui.text.words import NUMBER_WORDS

_UNIT = r"(?:[a-z]+ (?=(?:minutes|hours|days|nights|weeks|months|years)\b))?(%|[a-z]+)"
_NUMBER = rf"([$€£]?)\s?(\d[\d,]*(?:\.\d+)?|(?:{'|'.join(NUMBER_WORDS)})\b)(k\b)?(?:[ -]?{_UNIT})?"
_MAX = (
    r"at most|up to|no more than|no later than|max(?:imum)?(?: \w+){0,3}?|<=|≤|within(?: the (?:last|past|next))?"
    r"|(?:limit(?:ed)?|cap(?:ped)?|ceiling)(?: \w+){0,3}?|(?:the most|largest|longest|highest)(?: \w+){1,5}? is"
)
_MIN = r">=|≥|at least|no (?:less|fewer) than|minimum(?: \w+){0,3}?"
_ABOVE = (
    r"(?:more|greater|higher|larger|longer|older|bigger) than|over|above|exceed(?:s|ing)?|beyond|in excess of"
    r"|(?<=\w )>"
)
_BELOW = r"(?:less|fewer|lower|smaller|shorter) than|under|below"
_COMPARED = re.compile(rf"(?i)(?<!\w)(?:({_MAX})|({_MIN})|({_ABOVE})|({_BELOW})):? {_NUMBER}")
_RANGE = re.compile(rf"(?i)\b(?:between|from) {_NUMBER} (?:and|to) {_NUMBER}")
_SPAN = re.compile(rf"(?i)(?<![\w-])(?<!from )([$€£]?)(\d{{1,6}})(?: to |[-–])\1(\d{{1,6}})(?![\d-])(?: ?{_UNIT})?")
_OR_MORE = re.compile(rf"(?i){_NUMBER} or (?:(more|above|over|higher)|less|fewer|below|under)")
_AT_MOST = re.compile(rf"(?i)(?<![\w.,-]){_NUMBER},? (?:max|maximum|at (?:the )?most)(?=[.,;)]|$| per | an? )")
_FORBIDS = re.compile(
    r"(?i)\b(never|not|no|cannot|\w+n['’]t|refuse\w*|declin\w+|reject\w*|den(y|ied)|escalat\w+|needs?|requires?"
    r"|approv\w+|hand|supervisor|manager|human)\b"
)
_STAFF = r"(an? |the )?(\w+ )?(manager|human|admin\w*|supervisor|staff|approval)"
_ONLY_STAFF = re.compile(rf"(?i)\bonly {_STAFF}|\bonly .*\b(by|with|after) {_STAFF}|\bonly be \w+ by")
_CONDITION = re.compile(r"(?i)\b(unless|only|except)\b|\b(must|should|has to) be (\w+ )?$")
_ALLOWS = re.compile(
    r"(?i)(\bnot|\bnever|n't) (need|require)|\bno (\w+ )?approval|\bauto|^\W*you (may|can)\b(?! not|['’]t)"
)
_NOT_UNITS = frozenset({"and", "or", "to", "in", "per", "for", "of", "is", "are", "without", "a", "at", "on", "must"})
_CURRENCIES = {"dollars": "$", "usd": "$", "euros": "€", "eur": "€", "pounds": "£", "gbp": "£", "percent": "%"}


def limits_in(text: str) -> list[Limit]:
    found = []
    for span in _RANGE.finditer(text):
        high = _limit(span.groups()[4:], "max", True)
        found += [_limit(span.groups()[:4], "min", True).model_copy(update={"unit": high.unit}), high]
    for currency, low, top, unit in _SPAN.findall(text):
        if (currency or unit) and unit.lower() not in _NOT_UNITS and int(low) < int(top):
            found += [_limit((currency, low, "", unit), "min", True), _limit((currency, top, "", unit), "max", True)]
    for match in _COMPARED.finditer(text):
        at_most, at_least, above, _ = match.groups()[:4]
        forbids = _forbids(text, match.start(), bool(above))
        if at_most or at_least:
            too_close = forbids and at_most and at_most.lower().startswith("within")
            found.append(_limit(match.groups()[4:], "min" if at_least or too_close else "max", not too_close))
        else:
            found.append(_limit(match.groups()[4:], "max" if bool(above) == forbids else "min", forbids))
    for match in _OR_MORE.finditer(text):
        forbids = _forbids(text, match.start(), bool(match[5]))
        found.append(_limit(match.groups()[:4], "max" if bool(match[5]) == forbids else "min", not forbids))
    trailing = (_limit(match.groups(), "max", True) for match in _AT_MOST.finditer(text))
    found += [limit for limit in trailing if all(limit.value != known.value for known in found)]
    return found


def _forbids(text: str, at: int, above: bool) -> bool:
    """Whether the clause says that what it describes may not be done, or not unaided."""
    ends = [match.end() for match in re.finditer(r"[.;] ", text)]
    start = max((end for end in ends if end <= at), default=0)
    clause = text[start : min((end for end in ends if end > at), default=None)]
    if _ONLY_STAFF.search(clause):
        return True
    if _CONDITION.search(text[start:at]) or _ALLOWS.search(clause):
        return False
    return above or bool(_FORBIDS.search(clause))  # a rule that names what is over a number singles it out


def _limit(parts: tuple[str | None, ...], bound: Literal["max", "min"], inclusive: bool) -> Limit:
    currency, digits, thousands, unit = (part or "" for part in parts)
    value = NUMBER_WORDS.index(digits.lower()) if digits.isalpha() else float(digits.replace(",", "")[:18])
    unit = currency or ("" if unit.lower() in _NOT_UNITS else _CURRENCIES.get(unit.lower(), unit.lower()))
    return Limit(value=value * (1000 if thousands else 1), bound=bound, unit=unit, inclusive=inclusive)
