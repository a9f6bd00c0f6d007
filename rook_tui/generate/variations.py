"""Requests on both sides of a rule's condition, found by evaluating the rule on likely values."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from rook_tui.generate.actions import Request, Slot
from rook_tui.generate.tool_rules import ToolRule
from rook_tui.generate.values import REASON, known_value, near_miss
from rook_tui.generate.words import is_number, tidy
from rook_tui.text.truth import Truth

_MOST_COMBINATIONS = 64
_FAR = 10**7
_LONGEST_TEXT = 5000


class Edge(NamedTuple):
    """Two requests, one step apart in one number, that a rule treats differently."""

    slot: Slot
    below: Request
    above: Request


def variations(request: Request, rule: ToolRule) -> Iterator[Request]:
    """The request with other values for the texts that the rule reads, beginning with its own."""
    slots = [slot for slot in rule.slots if slot.role in ("other", "text", "fact") or _may_be_left_out(slot, rule)]
    for chosen in islice(product(*(_options(request, slot, rule) for slot in slots)), _MOST_COMBINATIONS):
        changes = {slot.name: value for slot, value in zip(slots, chosen, strict=True)}
        yield request.but(changes).without(*(name for name, value in changes.items() if value is None))


def edges(request: Request, rule: ToolRule) -> list[Edge]:
    """Each place where a step in one number changes what the rule says. Other numbers move only if they must."""
    numbers = [slot for slot in rule.slots if slot.role == "number" and slot.name in request.values]
    found: list[Edge] = []
    for slot in numbers:
        moved = (
            request.but({other.name: _number(steps, _step(other, rule))})
            for other in numbers
            if other is not slot
            for steps in _landmarks(request, other, rule)
            if 0 < steps * _step(other, rule) < _FAR
        )
        searches = (_edges_of(start, slot, rule) for start in (request, *moved))
        found += next(filter(None, searches), [])
    return found


def inner_values(request: Request, rule: ToolRule) -> Iterator[Request]:
    """The request with one number halfway between two edges, and then on each edge."""
    found = edges(request, rule)
    for name in dict.fromkeys(edge.slot.name for edge in found):
        sides = [side for edge in found if edge.slot.name == name for side in (edge.below, edge.above)]
        marks = sorted({0, *(side.values[name] for side in sides)})
        halfway = (round((low + high) / 2) for low, high in pairwise([*marks, 2 * marks[-1]]) if high - low > 2)
        yield from (sides[0].but({name: value}) for value in halfway if value > 0)
        yield from (side for side in sides if side.values[name] > 0)


def _edges_of(request: Request, slot: Slot, rule: ToolRule) -> list[Edge]:
    step = _step(slot, rule)

    def at(steps: int) -> Request:
        return request.but({slot.name: _number(steps, step)})

    def answer(steps: int) -> tuple[Truth, Truth]:
        return rule.covers(at(steps)), rule.forbids(at(steps))

    found = []
    answers = [(steps, answer(steps)) for steps in _landmarks(request, slot, rule)]
    for (low, at_low), (high, at_high) in pairwise(answers):
        if at_low != at_high:
            below, above = low, high
            while above - below > 1:
                middle = (below + above) // 2
                below, above = (middle, above) if answer(middle) == at_low else (below, middle)
            found.append(Edge(slot, at(below), at(above)))
    return found


def _landmarks(request: Request, slot: Slot, rule: ToolRule) -> list[int]:
    """In steps from zero: the numbers that the rule is written with or reads, and their neighbours."""
    step = _step(slot, rule)
    numbers = [value for value in (*rule.literals, *rule.readings(request).values()) if is_number(value)]
    marks = {round(Decimal(str(value)) / step) for value in (0, _FAR, *numbers)}
    # An expression's numbers are found without their signs.
    return sorted({*(mark + shift for mark in marks for shift in (-1, 0, 1)), *(-mark for mark in marks)})


def _step(slot: Slot, rule: ToolRule) -> Decimal:
    """One for a whole number, a cent for money, and otherwise the last digit that the rule's own numbers have."""
    if slot.parameter.type == "integer" or slot.in_cents:
        return Decimal(1)
    fractions = [Decimal(str(value)) for value in rule.literals if is_number(value) and value != round(float(value))]
    places = [-int(fraction.as_tuple().exponent) for fraction in fractions]
    return Decimal(1).scaleb(-(2 if slot.is_money else min(max(places, default=0), 6)))


def _number(steps: int, step: Decimal) -> int | float:
    return tidy(float(steps * step))


def _may_be_left_out(slot: Slot, rule: ToolRule) -> bool:
    is_tested = any(f"has(args.{slot.name})" in text.replace(" ", "") for text in rule.expressions)
    return is_tested and not slot.parameter.required and slot is not rule.action.subject


def _options(request: Request, slot: Slot, rule: ToolRule) -> list[Any]:
    """None stands for leaving the argument out."""
    own = request.values.get(slot.name)
    options = [own]
    if slot.role in ("other", "text", "fact"):
        held = [value for path, value in rule.readings(request).items() if path[0] == "prior"]
        known = [item for value in held for item in (value if isinstance(value, list) else [value])]
        usual = str(known_value(slot, request.action, rule.world) or (REASON if slot.role == "text" else ""))
        options += [value for value in known if isinstance(value, str)][:4]
        options += [text for literal in rule.literals for text in _texts_near(literal, usual, slot, rule)]
        options += [near_miss(own) if slot.role == "fact" else usual]
    options += [None] if _may_be_left_out(slot, rule) else []
    return [value for at, value in enumerate(options) if value not in options[:at] and value != ""] or [None]


def _texts_near(literal: str | float, usual: str, slot: Slot, rule: ToolRule) -> list[str]:
    """Texts that a test against this literal may tell apart."""
    written = " ".join(rule.expressions)
    if not isinstance(literal, str):
        lengths = (
            (int(literal) + shift for shift in (-1, 0, 1))
            if is_measured(slot.name, rule) and literal < _LONGEST_TEXT
            else ()
        )
        return [(f"{usual or REASON} " * length)[: length - 1] + "x" for length in lengths if length > 0]
    if day := day_in(literal):
        return [f"{day + timedelta(days=shift)}{literal[10:]}" for shift in (0, 1, -1)]
    quoted = rf"\(\s*[rR]?[\"']{re.escape(literal)}[\"']"
    if re.search(f"matches{quoted}", written):
        return re.findall(r"\w[\w -]+\w", re.sub(r"\(\?\w*[:)]|\\\w|\[.*?\]|\{.*?\}", "|", literal))
    if re.search(f"endsWith{quoted}", written):
        return [f"{usual.partition('@')[0]}@{literal.lstrip('@')}" if "@" in usual else usual + literal]
    if re.search(f"startsWith{quoted}", written) and not literal[-1:].isalnum():
        return [literal + usual]
    return [literal]


def is_measured(name: str, rule: ToolRule) -> bool:
    """Whether the rule reads the length of this argument."""
    written = " ".join(rule.expressions).replace(" ", "")
    return f"size(args.{name})" in written or f"args.{name}.size()" in written


def day_in(text: str) -> date | None:
    try:
        return date.fromisoformat(text[:10]) if re.match(r"[12]\d{3}-\d\d-\d\d", text) else None
    except ValueError:
        return None
