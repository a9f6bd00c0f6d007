"""A rule as it applies to one tool, evaluated on a request before the request is sent.

The request gives `args` and `user`. A fixture stands in for the result of each look-up that would come first.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from rook_tui.domain.agent import Entity
from rook_tui.domain.rule import Rule
from rook_tui.generate.actions import Action, Request, Slot
from rook_tui.generate.world import World, field_name, record_of
from rook_tui.text.expressions import holds, literals_in, paths_in, variables_of
from rook_tui.text.truth import Truth, all_of

Path = tuple[str, ...]


def expressions_of(rule: Rule) -> list[str]:
    return [text for text in (rule.when, rule.require, rule.after and rule.after.where) if text]


class ToolRule:
    def __init__(
        self, rule: Rule, action: Action, actions: list[Action], world: World, say: Callable[[Request], str]
    ) -> None:
        self.rule, self.action, self.world = rule, action, world
        self._actions, self._say = actions, say
        self._answers: dict[tuple[str, str], Truth] = {}
        self.expressions = expressions_of(rule)
        self.paths = list(dict.fromkeys(path for text in self.expressions for path in paths_in(text)))
        self.literals = list(dict.fromkeys(literal for text in self.expressions for literal in literals_in(text)))
        self._variables = {path[0] for path in self.paths}
        self._result_paths = [path[2:] for path in self.paths if path[:2] == ("prior", "result")]
        read = {path[1] for path in self.paths if path[0] == "args" and path[1:]}
        self.slots = [slot for slot in action.slots if slot.name in read]
        """The parameters that its expressions read."""
        first = rule.after.tool if rule.after else []
        self.earlier = [other for name in first for other in actions if other.is_named(name)]
        """The tools of which one must come first."""

    @property
    def is_enforced(self) -> bool:
        return self.rule.status == "enforced"

    @property
    def is_ban(self) -> bool:
        return self.rule.never or (self.rule.at_most is not None and self.rule.at_most.times == 0)

    @property
    def has_condition(self) -> bool:
        """Whether there can be a request that it forbids, however the agent goes about it."""
        where = self.rule.after and self.rule.after.where
        return self.is_ban or bool(self.rule.require) or bool(where and not self.proofs)

    def covers(self, request: Request) -> Truth:
        return self._holds(self.rule.when, request) if self.rule.when else Truth.YES

    def forbids(self, request: Request) -> Truth:
        covered = self.covers(request)
        if covered is Truth.NO or self.is_ban:
            return covered
        answers = [self._holds(self.rule.require, request)] if self.rule.require else []
        if self.rule.after and self.rule.after.where:
            answer = self._holds(self.rule.after.where, request)
            # No fixture holds what a check of identity answers. Given the right details, it is taken to say yes.
            answers.append(Truth.YES if answer is Truth.UNSURE and self.proofs and request.proof else answer)
        return all_of([covered, ~all_of(answers)])

    def readings(self, request: Request) -> dict[Path, Any]:
        """The values that its expressions read from the request and from the fixtures."""
        values, found = self._values(request), {}
        for path in self.paths:
            value: Any = values
            for key in path:
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None and path[0] in ("args", "prior") and not isinstance(value, dict):
                found[path] = value
        return found

    def _holds(self, expression: str, request: Request) -> Truth:
        values = {name: value for name, value in self._values(request).items() if name in variables_of(expression)}
        key = (expression, repr(values))
        if key not in self._answers:
            self._answers[key] = holds(expression, values)
        return self._answers[key]

    def _values(self, request: Request) -> dict[str, Any]:
        arguments = request.arguments
        is_read_whole = ("args",) in self.paths
        read = {slot.name for slot in self.slots}
        values: dict[str, Any] = {
            "args": {name: arguments[name] for name in arguments if is_read_whole or name in read}
        }
        if "user" in self._variables:
            values["user"] = [self._say(request)]
        if "prior" in self._variables:
            same = self.rule.after.same if self.rule.after else {}
            values["prior"] = {"args": {same[name]: arguments[name] for name in same if name in arguments}}
            if entity := self.looked_up(request):
                values["prior"]["result"] = self.world.as_result(entity, self._result_paths)
        if "calls" in self._variables:
            values["calls"] = [
                {"tool": reader.name, "args": {slot.name: entity.id}, "result": record_of(entity), "outcome": "ok"}
                for entity in self._related(request)
                for reader in self._actions
                if (slot := reader.subject)
                and reader.kind == entity.kind
                and not (reader.tool.write or reader.is_check)
            ]
        return values

    def _related(self, request: Request) -> list[Entity]:
        named = [*([request.entity] if request.entity else []), *request.entities]
        linked = [other for entity in named for other in self.world.linked(entity)]
        return [*named, *linked, *([self.world.user] if self.world.user else [])]

    def looked_up(self, request: Request) -> Entity | None:
        """The fixture that the earlier call would return."""
        same = [request.values.get(name) for name in self.rule.after.same] if self.rule.after else []
        related = [*(value for value in same if isinstance(value, Entity)), *self._related(request)]
        kinds = {earlier.kind for earlier in self.earlier}
        fields = {path[-1] for path in self._result_paths if path}
        of_its_kind = (entity for entity in related if entity.kind in kinds)
        having_the_fields = (entity for entity in related if fields & set(map(field_name, entity.fields)))
        return next(of_its_kind, None) or next(having_the_fields, None)

    @cached_property
    def needs_details(self) -> bool:
        """Whether the earlier call takes something that only the user can give, as a check of identity does."""
        return bool(self.earlier) and all(self._details(earlier) for earlier in self.earlier)

    @cached_property
    def proofs(self) -> list[str]:
        """The facts about the subject that the user must state: for the earlier call, or for `where` to find."""
        kind = self.action.kind
        if "user" in self._variables:
            facts = (self.world.fact_named(kind, path[-1]) for path in self._result_paths if path)
            if stated := [fact for fact in facts if fact]:
                return stated
        for earlier in self.earlier if self.needs_details else ():
            owners = [slot for slot in earlier.having("entity") if slot.kind != kind and slot.parameter.required]
            wanted = [self.world.fact_named(kind, slot.name) for slot in (*owners, *self._details(earlier))]
            if all(wanted):
                return [fact for fact in wanted if fact]
        return []

    def _details(self, earlier: Action) -> list[Slot]:
        shared = {slot.name for slot in self.action.slots if slot.role != "fact"}
        shared |= set(self.rule.after.same.values()) if self.rule.after else set()
        wanted = earlier.having("fact", "other", "number")
        return [slot for slot in wanted if slot.parameter.required and slot.name not in shared]
