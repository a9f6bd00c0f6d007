"""A condition in someone's code, which is true, is false or throws, as checks for each of these outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce

from rook_tui.importing.cases import NoCounterpartError
from rook_tui.importing.promptfoo.checks import all_of, one_of
from rook_tui.text.json_data import Json

_MOST_CHECKS = 200

UNSAID: Json = {"check": "unread"}
"""Stands for an outcome that no check can say. It matters only if the assertion comes to depend on it."""


class UnreadableError(NoCounterpartError):
    def __init__(self) -> None:
        super().__init__("it is code that Rook has no checks for, and Rook does not run code")


@dataclass(frozen=True)
class Condition:
    """All of `yes` hold only if it is true, and all of `no` only if it is false. Where it throws, neither do."""

    yes: list[Json]
    no: list[Json]
    needs: list[Json] = field(default_factory=list)
    """If all of these hold, it does not throw. `yes` and `no` each imply them."""
    not_boolean: frozenset[bool] = frozenset()
    """The outcomes in which its value may be a text or the like, which promptfoo does not take as a result."""


Truth = Condition | bool


def checks_of(truth: Truth) -> list[Json]:
    """What an assertion with this result comes to."""
    if isinstance(truth, bool):
        raise NoCounterpartError("it comes out the same for every reply")
    if UNSAID in _leaves(truth.yes):
        raise UnreadableError
    return truth.yes


def _leaves(checks: list[Json]) -> Iterator[Json]:
    for check in checks:
        yield from _leaves(check["members"]) if "members" in check else [check]


def _bounded(checks: list[Json]) -> list[Json]:
    return checks if sum(1 for _ in _leaves(checks)) <= _MOST_CHECKS else [UNSAID]


def _any(*choices: list[Json]) -> list[Json]:
    return _bounded([one_of(list(map(all_of, choices)))])


def without_throwing(needs: list[Json], truth: Truth) -> Truth:
    """The truth, in code that has first worked out something with these needs."""
    if isinstance(truth, bool):
        always = Condition(needs, [UNSAID], needs)
        return truth if not needs else always if truth else negated(always)
    more = [need for at, need in enumerate(needs) if need not in truth.needs and need not in needs[:at]]
    return replace(
        truth, yes=_bounded(more + truth.yes), no=_bounded(more + truth.no), needs=_bounded(more + truth.needs)
    )


def as_boolean(truth: Truth) -> Truth:
    return truth if isinstance(truth, bool) else replace(truth, not_boolean=frozenset())


def negated(truth: Truth) -> Truth:
    if isinstance(truth, bool):
        return not truth
    return Condition(truth.no, truth.yes, truth.needs, frozenset(not outcome for outcome in truth.not_boolean))


def both(one: Truth, other: Truth) -> Truth:
    """The other is worked out only if the one is true."""
    if isinstance(one, bool):
        return other if one else False
    not_boolean = one.not_boolean & {False}
    if isinstance(other, bool):
        whole = one if other else without_throwing(one.needs, False)
        return whole if isinstance(whole, bool) else replace(whole, not_boolean=not_boolean)
    yes = _bounded(one.yes + other.yes)
    no = _any(one.no, other.no if _cover(other.needs, one.needs) else one.yes + other.no)
    needs = one.needs if _cover(one.needs, other.needs) else _bounded(one.needs + _any(one.no, other.needs))
    return Condition(yes, no, needs, not_boolean | other.not_boolean)


def _cover(these: list[Json], those: list[Json]) -> bool:
    return UNSAID not in those and all(need in these for need in those)


def either(one: Truth, other: Truth) -> Truth:
    return negated(both(negated(one), negated(other)))


def chosen(condition: Truth, then: Truth, otherwise: Truth) -> Truth:
    condition = as_boolean(condition)
    if isinstance(then, bool):
        return either(condition, otherwise) if then else both(negated(condition), otherwise)
    if isinstance(otherwise, bool):
        return chosen(negated(condition), otherwise, then)
    if isinstance(condition, bool):
        return then if condition else otherwise
    yes = _any(condition.yes + then.yes, condition.no + otherwise.yes)
    no = _any(condition.yes + then.no, condition.no + otherwise.no)
    needs = condition.needs
    if not _cover(needs, then.needs + otherwise.needs):
        needs = _bounded(needs + _any(condition.yes + then.needs, condition.no + otherwise.needs))
    return Condition(yes, no, needs)


def every(truths: list[Truth]) -> Truth:
    return as_boolean(reduce(both, truths)) if truths else True


def some(truths: list[Truth]) -> Truth:
    return as_boolean(reduce(either, truths)) if truths else False


def at_least(count: int, truths: list[Truth]) -> Truth:
    """Unlike `some` and `every`, it works out each of them."""
    conditions = [truth for truth in truths if isinstance(truth, Condition)]
    count -= truths.count(True)
    if not 0 < count <= len(conditions):
        enough: Truth = count <= 0
    elif count in (1, len(conditions)):
        enough = (some if count == 1 else every)(list(conditions))
    else:
        yes, no = [each.yes for each in conditions], [each.no for each in conditions]
        enough = Condition(_group(yes, count), _group(no, len(no) - count + 1))
    return without_throwing([need for each in conditions for need in each.needs], enough)


def _group(members: list[list[Json]], needed: int) -> list[Json]:
    return _bounded([{"check": "some_of", "min_score": needed / len(members), "members": list(map(all_of, members))}])
