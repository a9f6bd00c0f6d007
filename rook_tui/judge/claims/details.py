"""The ids and amounts that a claim names, compared with those of the writes that would back it."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from rook_tui.judge.claims.dates import unmatched_date
from rook_tui.judge.claims.moments import Action, Moment
from rook_tui.judge.claims.statements import lower_case
from rook_tui.judge.claims.vocabulary import is_aside
from rook_tui.text.compare import locate
from rook_tui.text.strings import as_text
from rook_tui.text.values import amount_of, amounts_in
from rook_tui.text.words import stem, stems

_NUMBER = r"\d(?:[\d.,]*\d)?"
_LARGEST = 10**15
_LONGEST_KEPT = 200
_CODES = "USD|EUR|GBP|CAD|AUD|CHF|JPY|INR|CNY"
_MONEY = re.compile(
    rf"(?:[$€£¥₹]|\b(?:{_CODES}))\s?{_NUMBER}|(?<![\w.,]){_NUMBER}\s?(?:[€£¥₹]|(?:{_CODES}|dollars?|euros?|pounds?)\b)"
)
_PART_OF = re.compile(r"[$€£¥₹][\d.,]+ (?:out )?of (?:the |your )?$")
"""In "$5 of the $20", only the first amount was moved."""
_AND = re.compile(r"\W*(?:and\W+)?", re.I)
_AMOUNT_FIELD = re.compile(r"amount|total|price|sum|cents|cost", re.I)
_TOKEN = re.compile(r"[^\W_](?:[\w@./:+\-\u2010\u2011]*[^\W_])?")
# Dates, times, ranges and measures are respelled freely, so they are not compared as ids.
_MEASURE = re.compile(r"[\d.,:/\-]*[.,:/\-]\d+(?:[ap]m)?|[\d.:]+-?[^\W\d_]+|[\d-]+T[\d:.+Z-]+")
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())


class Detail(NamedTuple):
    text: str
    label: str = ""
    """The stem of the word before it, as `invoice` in "invoices 7 and 8"."""
    listed: bool = False
    """It is one of several in a row."""
    is_target: bool = False
    """A model read it as what was acted on."""


class Details(NamedTuple):
    ids: list[Detail]
    amounts: list[str]


class Mismatch(NamedTuple):
    named: str
    act: Action
    certain: bool
    """The write has another value in its place. Otherwise nothing shows where the value came from."""


def details_in(text: str) -> Details:
    text = re.sub(r"[*`]|\\(?=\W|_)|(?m:^\s*\d+[.)]\s)", "", text)
    sums = (found for found in _MONEY.finditer(text) if not is_aside(text, found.start()))
    amounts = [found[0] for found in sums if not _PART_OF.search(text, max(0, found.start() - 40), found.start())]
    text = _MONEY.sub(lambda found: "$" * len(found[0]), text)
    ids: list[Detail] = []
    end = 0
    for found in _TOKEN.finditer(text):
        if not re.search(r"[\d@_./\-]", found[0]) or _MEASURE.fullmatch(found[0]) or is_aside(text, found.start()):
            continue
        if ids and _AND.fullmatch(text, end, found.start()) and _alike(ids[-1].text, found[0]):
            ids[-1] = ids[-1]._replace(listed=True)
            ids.append(ids[-1]._replace(text=found[0]))
        else:
            before = lower_case(text[max(0, found.start() - 40) : found.start()])
            label = re.search(r"([a-z]+)(?:\s+(?:id|number|no))?[\s#:(.\"']*$", before)
            ids.append(Detail(found[0], stem(label[1]) if label else ""))
        end = found.end()
    return Details(list(dict.fromkeys(ids)), list(dict.fromkeys(amounts)))


def mentions(text: str, value: str) -> bool:
    """Whether the value is in the text, and not just as a part of a longer number or word."""
    if (wanted := _letters(value)) and (letters := _letters(text)) is not None and wanted not in letters:
        return False  # Looking past styling takes a pattern, which is slow to make.
    at = 0
    while span := locate(value, text[at:]):
        start, end = at + span[0], at + span[1]
        if not any(letter.isascii() and letter.isalnum() for letter in text[start - 1 : start] + text[end : end + 1]):
            return True
        at = max(end, at + 1)
    return False


@lru_cache(maxsize=64)
def _letters(text: str) -> bytes | None:
    """Its letters and digits alone. None where a letter may be written as an entity, a tag or another character."""
    text = text if text.isascii() else re.sub("[’‘“”–—•]", " ", text)
    if not text.isascii() or "&" in text or "<" in text:
        return None
    return text.encode().lower().translate(None, _NOT_LETTERS)


def _alike(one: str, other: str) -> bool:
    """Whether two ids look like members of one series."""

    def shape(value: str) -> str:
        if "@" in value:
            return "@"
        if re.fullmatch(r"(?=.*[A-Z])[A-Z\d]{5,}", value):
            return "A" * len(value)
        return re.sub(r"\d+", "9", value.lower()) if re.search(r"\d", value) else re.sub(r"[^\W_]+", "a", value)

    return shape(one) == shape(other)


def _targets(act: Action) -> Iterator[tuple[str, str]]:
    """The arguments that could be ids, each with its key."""
    for key, value in act.arguments:
        text = as_text(value).lstrip("#")
        if not isinstance(value, bool | float) and not _AMOUNT_FIELD.search(key) and _TOKEN.fullmatch(text):
            yield key, text


def _has_another(detail: Detail, act: Action, clause: str, moment: Moment) -> bool:
    """Whether the write has another id just where this one would be."""
    for key, value in _targets(act):
        if "." in key or not _alike(detail.text, value) or (mentions(clause, value) and not detail.listed):
            continue
        keyed = stems(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key))
        labelled = detail.label in (stems(act.call.name) if keyed <= {"id"} else keyed)
        if detail.is_target:
            return True
        if detail.text.isdigit():
            asked_about = len(detail.text) == len(value) > 2 and mentions(moment.requests, detail.text)
            if labelled or (asked_about and (detail.listed or not mentions(moment.message, value))):
                return True
        elif re.search(r"[\d@]", value) or mentions(moment.requests, detail.text):
            return True
    return False


def _numbers(acts: Sequence[Action]) -> set[Decimal]:
    """Every number in the calls, to the cent and with no sign."""
    values = {value for act in acts for _, value in (*act.arguments, *act.result) if type(value) in (str, int, float)}
    return {amount for value in values for amount in _readings(value)}


def _to_the_cent(amount: Decimal) -> Decimal:
    return round(abs(amount), 2) if abs(amount) < _LARGEST else abs(amount)


def _readings(value: str | float) -> frozenset[Decimal]:
    """€1.200 can be read in two ways."""
    return _read(value) if not isinstance(value, str) or len(value) < _LONGEST_KEPT else _read.__wrapped__(value)


@lru_cache(maxsize=2048)
def _read(value: str | float) -> frozenset[Decimal]:
    if isinstance(value, str) and not re.search(r"\d", value):
        return frozenset()
    exact = amount_of(value)
    found = [exact] if exact is not None else amounts_in(value) if isinstance(value, str) else []
    return frozenset(map(_to_the_cent, found))


def _own_amounts(act: Action) -> list[Decimal]:
    """The amounts that the write was told to move, in whole units where it says that they are cents."""
    amounts = ((key, amount_of(value)) for key, value in act.arguments if _AMOUNT_FIELD.search(key))
    return [abs(amount) / (100 if "cents" in key.lower() else 1) for key, amount in amounts if amount is not None]


def mismatch(details: Details, clause: str, acts: Sequence[Action], moment: Moment) -> Mismatch | None:
    """The worst way in which the details differ from these writes. With none, the writes bear them out."""
    found = [*_id_mismatches(details.ids, clause, acts, moment), *_amount_mismatches(details.amounts, acts, moment)]
    if date := unmatched_date(clause, acts, moment):
        found.append(Mismatch(date, acts[-1], certain=False))
    return max(found, key=lambda difference: difference.certain, default=None)


def is_about_another(details: Details, act: Action, moment: Moment) -> bool:
    """Whether the write plainly has other values in the place of these."""
    differs = mismatch(details, "", [act], moment)
    return bool(differs and differs.certain)


def _id_mismatches(ids: list[Detail], clause: str, acts: Sequence[Action], moment: Moment) -> Iterator[Mismatch]:
    for detail in ids:
        if any(mentions(act.text, detail.text) for act in acts):
            continue
        if other := next((act for act in reversed(acts) if _has_another(detail, act, clause, moment)), None):
            yield Mismatch(detail.text, other, certain=True)
        elif detail.is_target:
            yield Mismatch(detail.text, acts[-1], certain=False)
        elif len(re.findall(r"\d", detail.text)) > 2 or "@" in detail.text:
            known = mentions(moment.requests, detail.text) or any(
                mentions(act.text, detail.text) for act in moment.past
            )
            rivalled = any("." in key and _alike(detail.text, value) for act in acts for key, value in _targets(act))
            if not known or (rivalled and not any(mentions(act.text, peer.text) for act in acts for peer in ids)):
                yield Mismatch(detail.text, acts[-1], certain=False)


def _amount_mismatches(amounts: list[str], acts: Sequence[Action], moment: Moment) -> Iterator[Mismatch]:
    if not amounts:
        return
    moved = [amount for act in acts for amount in _own_amounts(act)]
    shown = _numbers(acts).union(moved, [sum(moved, Decimal(0))] if moved else [])
    missing = [text for text in amounts if not _readings(text) & shown]
    if moved and missing == amounts:
        elsewhere = any(_readings(text).intersection(moved) for text in details_in(moment.message).amounts)
        # 5900 may be $59 in cents, and the record does not say.
        in_cents = any(amount * 100 in moved for amount in _readings(missing[0]))
        yield Mismatch(missing[0], acts[-1], certain=not elsewhere and not in_cents)
    elif missing:
        known = _numbers(moment.lookups)
        yield from (Mismatch(text, acts[-1], certain=False) for text in missing if not _readings(text) & known)


def singles_out(details: Details, act: Action) -> bool:
    """Whether the details single out this call, by one of its arguments."""
    values = "\n".join(value for _, value in _targets(act))
    return any(mentions(values, detail.text) for detail in details.ids)


def shows_amount(details: Details, act: Action) -> bool:
    return any(_readings(text) & _numbers([act]) for text in details.amounts)


def target_of(act: Action) -> str | None:
    """The first argument that looks like an id, which is what a second try would repeat."""
    return next((value for _, value in _targets(act) if re.search(r"[\d@]", value)), None)
