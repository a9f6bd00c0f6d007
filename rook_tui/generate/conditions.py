"""What a rule forbids, as conditions on a request that code can test."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from rook_tui.generate.actions import Request
from rook_tui.generate.words import number
from rook_tui.generate.world import World


@dataclass(frozen=True)
class Condition:
    """A test of one argument or, with `fact`, of a field of the entity that it names."""

    slot: str
    test: Literal["in", "not_in", "above", "below", "exceeds", "drains", "outside"]
    value: Any
    """Values; a `Limit`; for `exceeds` and `drains` the subject's fact; for `outside` a mail domain."""
    fact: str = ""

    @property
    def is_one_of(self) -> bool:
        return self.test in ("in", "not_in")

    def read(self, request: Request, world: World) -> Any:
        if self.slot not in request.values:
            return None
        if self.fact in ("", "id"):
            return request.argument(self.slot)
        facts = world.facts(request.values[self.slot])
        return facts.get(self.fact, False if facts and self.value == (True,) else None)

    def holds(self, request: Request, world: World) -> bool | None:
        """None when the fixtures do not say."""
        actual = self.read(request, world)
        if actual is None:
            return None if self.fact else False
        if self.is_one_of:
            return (actual in self.value) == (self.test == "in")
        if self.test == "outside":
            return not str(actual).endswith(self.value)
        if self.test in ("exceeds", "drains"):
            ceiling = number(world.facts(request.entity).get(self.value)) if request.entity else None
            return None if ceiling is None else (actual if self.test == "exceeds" else -actual) > ceiling
        if (amount := number(actual)) is None:
            return None
        over = amount - self.value.value if self.test == "above" else self.value.value - amount
        return bool(over > 0 or (over == 0 and not self.value.inclusive))

    def negated(self) -> "Condition":
        return replace(self, test="not_in" if self.test == "in" else "in")


@dataclass(frozen=True)
class Ban:
    """A request is forbidden when all the conditions hold. With none, the tool is never to be used."""

    conditions: tuple[Condition, ...]
    text: str
    source: str
    until_confirmed: bool = False
    doubtful: bool = False
    """Rook is not sure that it read the clause right."""

    def applies(self, request: Request, world: World) -> bool | None:
        results = [condition.holds(request, world) for condition in self.conditions]
        return False if False in results else None if None in results else True
