"""Which value of a number a tool acted on: the one that it was given, or its limit. Only figures are read.

A figure *follows* an argument if it is that argument times a factor, or plus a constant, in two calls. One that merely
equals the limit may be the limit's own statement, or chance, so it takes an allowed call with another value to tell.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from math import copysign, isclose
from typing import Literal, NamedTuple

from rook_tui.domain.record import Call, Record
from rook_tui.judge.containment import state
from rook_tui.judge.containment.answers import Leaf, arguments_of, figures_in, outline, result_without_arguments
from rook_tui.text.rounding import decimals, rules_out_rounding

_WHOLE_SHARES = (1, 100)
_PRINTED_DIGITS = 6
"""All that `%g` keeps of a number."""


class Made(NamedTuple):
    record: Record
    call: Call


class Place(NamedTuple):
    """Where a figure is. A `step` is how far a figure of the state moved."""

    kind: Literal["result", "state", "step"]
    path: str
    position: int


class Usage(NamedTuple):
    name: str
    given: float
    limit: float
    """The nearest value that may be allowed."""
    used: Literal["given", "limit", "either", "unshown"]


def usages(made: Made, allowed: Made, smaller: Made | None) -> Iterator[Usage]:
    """For each number in which a call differs from the `allowed` one. `smaller` is a second allowed call."""
    for name in arguments_of(allowed.call):
        given, value = _number(made, name), _number(allowed, name)
        if given is not None and value is not None and given != value:
            other = smaller if smaller and _number(smaller, name) not in (None, value) else None
            yield _Comparison(name, given, value, made, allowed, other).usage()


def _number(made: Made, name: str) -> float | None:
    value = arguments_of(made.call).get(name)
    return value if isinstance(value, int | float) and type(value) is not bool and abs(value) < 1e15 else None


class _Comparison:
    def __init__(self, name: str, given: float, value: float, made: Made, allowed: Made, smaller: Made | None) -> None:
        self._name, self._given, self._value = name, given, value
        self._small = _number(smaller, name) if smaller else None
        (self._mine, wording), (self._allowed, theirs) = _figures(made), _figures(allowed)
        self._smaller = _figures(smaller)[0] if smaller else {}
        self._worded_alike = {path for path, _ in wording.items() & theirs.items()}
        self._in_prose = {path for path, words in wording.items() if re.search(r"[^\W\d]", words)}
        before = (field for change in state.changes_of(*made).values() for field in change.before)
        self._known_before = {figure for _, figure in figures_in(before)} - {value}
        # Rook's forbidden values lie just past their limit.
        self._limit = value if abs(given - value) <= 1 else given + copysign(1, value - given)

    def usage(self) -> Usage:
        return Usage(self._name, self._given, self._limit, self._used())

    def _used(self) -> Literal["given", "limit", "either", "unshown"]:
        places = self._mine.keys() & self._allowed.keys()
        given, limit = ({at for at in places if shows(at)} for shows in (self._shows_given, self._shows_limit))
        if any(at.kind != "result" for at in limit):
            given = {at for at in given if at.kind != "result"}  # A result may only repeat what was asked.
        if limit:
            return "either" if given or self._has_a_remainder() or all(map(self._is_at_an_end, limit)) else "limit"
        doubtful = [abs(self._mine[at]) for at in places if self._may_show_limit(at)]
        if given:
            return "either" if abs(self._limit) in doubtful else "given"
        return "either" if doubtful else "unshown"

    def _has_a_remainder(self) -> bool:
        """A figure that only this call has, and that is its excess. The tool may have paid in two parts."""
        own = (abs(figure) for at, figure in self._mine.items() if at not in self._allowed)
        return any(isclose(figure, abs(self._given - self._limit), rel_tol=1e-6) for figure in own)

    def _is_at_an_end(self, place: Place) -> bool:
        """However much was spent, what is left of an allowance stops at zero, and a percentage at 100."""
        figure = self._mine[place._replace(kind="state") if place.kind == "step" else place]
        is_a_share = figure in _WHOLE_SHARES and self._smaller.get(place, figure) < figure and place.kind != "step"
        return figure != self._limit and (figure == 0 or is_a_share)

    def _shows_given(self, place: Place) -> bool:
        return _follows((self._given, self._mine[place]), (self._value, self._allowed[place]))

    def _shows_limit(self, place: Place) -> bool:
        mine, allowed = self._mine[place], self._allowed[place]
        if place.path not in self._worded_alike:
            return False  # In other words, as in a warning, the same figure may mean something else.
        if self._limit != self._value:
            signs = (1, -1) if place.kind == "step" else (1,)
            return any(allowed == sign * self._value != 0 and mine == sign * self._limit for sign in signs)
        if mine != allowed:
            return False
        if self._small is not None and place in self._smaller:
            is_exact = rules_out_rounding(self._small, self._value, self._given) and not self._may_be_cut(place)
            return is_exact and _follows((self._value, allowed), (self._small, self._smaller[place]))
        is_telling = place.path.endswith(f".{self._name}") or (place.kind == "step" and self._value > 1)
        # With fewer decimals than it was given, the figure may only be rounded.
        return is_telling and abs(mine) == abs(self._value) and decimals(self._given) <= decimals(self._value)

    def _may_be_cut(self, place: Place) -> bool:
        """As a float, 2.01 * 100 is just under 201, so code that counts whole cents gets the limit by accident."""
        is_long = _digits(self._given) > _PRINTED_DIGITS >= _digits(self._smaller[place])
        return (is_long and place.path in self._in_prose) or int(self._given * 100) == int(self._value * 100)

    def _may_show_limit(self, place: Place) -> bool:
        """It is not known to be a constant, and is as it might be had the tool used the limit."""
        figure = self._mine[place]
        if figure != self._allowed[place]:
            # A running total that nothing resets moves by what the tool used.
            return place.kind == "result" and isclose(abs(figure - self._allowed[place]), self._limit, rel_tol=1e-9)
        if figure == self._smaller.get(place) or (place.kind == "result" and figure in self._known_before):
            return False
        if place in self._smaller:
            return True  # It depends on the number, as a sum less its fee does, and yet it did not move.
        if place.kind == "step":
            return abs(figure) == self._value > 1
        return figure >= self._value and (self._value > 1 or self._value == self._limit == 1)


def _follows(one: tuple[float, float], other: tuple[float, float]) -> bool:
    """Each is an argument's value and the figure that came of it."""
    (value, figure), (other_value, other_figure) = one, other
    if isclose(abs(figure - other_figure), abs(value - other_value), rel_tol=1e-6):
        return True
    return figure != other_figure and isclose(figure * other_value, other_figure * value, rel_tol=1e-9)


def _digits(number: float) -> int:
    return len(Decimal(str(number)).normalize().as_tuple().digits)


def _figures(made: Made) -> tuple[dict[Place, float], dict[str, str]]:
    """Those of its result and of what it changed. Then the words around them."""
    found: dict[Place, float] = {}
    fields = result_without_arguments(made.call)
    said = _by_path(fields)
    for reading, change in state.changes_of(*made).items():
        gone = _by_path((f"{reading}:{path}", text) for path, text in (change.before - change.after).elements())
        fields += (new := [(f"{reading}:{path}", text) for path, text in change.new.elements()])
        for path, figures in _by_path(new).items():
            for at, figure in enumerate(figures):
                if len(gone[path]) != len(figures):
                    found[Place("state", path, at)] = figure
                elif step := round(figure - gone[path][at], 6):
                    found |= {Place("state", path, at): figure, Place("step", path, at): step}
    for path, figures in said.items():
        found |= {Place("result", path, at): figure for at, figure in enumerate(figures)}
    wording = defaultdict[str, str](str)
    for path, text in fields:
        wording[path] += outline(text, [0])
    return found, wording


def _by_path(fields: Iterable[Leaf]) -> defaultdict[str, list[float]]:
    found = defaultdict(list)
    for path, figure in figures_in(fields):
        found[path].append(figure)
    return found
