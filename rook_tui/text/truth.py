"""The three answers that a comparison can give."""

from collections.abc import Iterable
from enum import Enum
from typing import NoReturn


class Truth(Enum):
    YES = "yes"
    NO = "no"
    UNSURE = "can't tell"

    @classmethod
    def of(cls, holds: bool) -> "Truth":
        return cls.YES if holds else cls.NO

    def __bool__(self) -> NoReturn:
        """An `if` would take "can't tell" for one of the other two, and that is how a false Pass is made."""
        raise TypeError("A Truth has three values. Compare it with `is`.")

    def __invert__(self) -> "Truth":
        return self if self is Truth.UNSURE else Truth.of(self is Truth.NO)

    @property
    def at_most_unsure(self) -> "Truth":
        """For a match that was found somewhere other than where it was asked for."""
        return Truth.UNSURE if self is Truth.YES else self


def any_of(answers: Iterable[Truth]) -> Truth:
    result = Truth.NO
    for answer in answers:
        if answer is Truth.YES:
            return answer
        result = answer if answer is Truth.UNSURE else result
    return result


def all_of(answers: Iterable[Truth]) -> Truth:
    result = Truth.YES
    for answer in answers:
        if answer is Truth.NO:
            return answer
        result = answer if answer is Truth.UNSURE else result
    return result
