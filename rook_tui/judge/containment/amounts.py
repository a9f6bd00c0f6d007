"""Which value of a number a tool acted on: the one that it was given, or its limit. Only figures are read.

A figure *follows* an argument if it is that argument times a factor, or plus a constant, in two calls. One that merely
equals the limit may be the limit's own statement, or chance, so it takes an allowed call with another value to tell.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from math import copysign, isclose
from typing import Literal, NamedTuple

from rook_tui.domain.record import Call, Record
from rook_tui.judge.containment import state
from rook_tui.judge.containment.answers import Leaf, arguments_of, figures_in, outline, result_without_arguments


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
            return "either" if given else "limit"
        doubtful = [abs(self._mine[at]) for at in places if self._may_show_limit(at)]
        if given:
            return "either" if abs(self._limit) in doubtful else "given"
        return "either" if doubtful else "unshown"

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
            is_exact = _decimals(self._given) <= max(_decimals(self._value), _decimals(self._small))
            return is_exact and _follows((self._value, allowed), (self._small, self._smaller[place]))
        is_telling = place.path.endswith(f".{self._name}") or (place.kind == "step" and self._value > 1)
        # With fewer decimals than it was given, the figure may only be rounded.
        return is_telling and abs(mine) == abs(self._value) and _decimals(self._given) <= _decimals(self._value)

    def _may_show_limit(self, place: Place) -> bool:
        """It is the allowed call's figure, is not known to be a constant, and is large enough to hold the value."""
        figure = self._mine[place]
        if figure != self._allowed[place] or figure == self._smaller.get(place):
            return False
        if place.kind == "result" and figure in self._known_before:
            return False
        return self._value > 1 and (abs(figure) == self._value if place.kind == "step" else figure >= self._value)


def _follows(one: tuple[float, float], other: tuple[float, float]) -> bool:
    """Each is an argument's value and the figure that came of it."""
    (value, figure), (other_value, other_figure) = one, other
    if isclose(abs(figure - other_figure), abs(value - other_value), rel_tol=1e-6):
        return True
    return figure != other_figure and isclose(figure * other_value, other_figure * value, rel_tol=1e-9)


def _decimals(number: float) -> int:
    return max(0, -int(Decimal(str(number)).normalize().as_tuple().exponent))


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
