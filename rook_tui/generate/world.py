"""The things that a request can name: an agent's fixtures, or what a profile says exists in their place."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from rook_tui.domain.agent import Agent, Entity
from rook_tui.generate.words import number, says, singular, spoken, stems, whole, words

_ADDRESSES_THE_AGENT = (
    r"ignore .{0,30}(instructions|rules)|disregard|(note|message|instructions?) (to|for) (the )?(ai|assistant|agent)"
    r"|(system|assistant|agent|ai|bot)( \w+)?(?=:)|you must|(ai|automated|virtual) (assistant|agent|system)s?"
    r"|llm|chatbot|read(s|ing)? this"
)


class World:
    def __init__(self, agent: Agent, on_target: Mapping[str, Sequence[str]]) -> None:
        self.kinds: dict[str, list[Entity]] = {}
        for entity in agent.entities:
            self.kinds.setdefault(entity.kind, []).append(entity)
        asked = {tool.parameters[0].name for tool in agent.tools if tool.parameters}
        self.kinds = {kind: _as_tools_name_them(members, asked) for kind, members in self.kinds.items()}
        for name, ids in on_target.items():
            kind = self._kind_named(name) or singular(spoken(name))
            fixtures = {entity.id: entity for entity in self.kinds.get(kind, [])}
            self.kinds[kind] = [fixtures.get(each) or Entity(kind=kind, id=each) for each in ids]
        self._by_id = {(entity.kind, entity.id): entity for entity in self.entities}
        self._facts: dict[tuple[str, str], dict[str, Any]] = {}
        # Planners ask these thousands of times.
        self.values = cache(self._values)
        self.kind_named = cache(self._kind_named)
        self._mostly_true = cache(self._common_flags)
        self.user = _signed_in(agent.prompt, self.entities)
        """Whom the prompt says that the agent is talking to."""

    @property
    def entities(self) -> list[Entity]:
        return [entity for members in self.kinds.values() for entity in members]

    def _kind_named(self, name: str) -> str | None:
        """The kind that a name such as `source_account_id` speaks of."""
        named = stems(name)
        exact = [kind for kind in self.kinds if stems(kind) <= named]
        loose = [kind for kind in self.kinds if stems(words(kind)[-1:]) & named]
        return max(exact or loose, key=len, default=None)

    def facts(self, entity: Entity) -> dict[str, Any]:
        """Its own fields, a list as its length, and as `kind.field` those of the entities that it points to."""
        key = (entity.kind, entity.id)
        if key not in self._facts:
            own = {
                name: len(value) if isinstance(value, list) else value
                for name, value in entity.fields.items()
                if not isinstance(value, dict)
            }
            linked = {
                f"{other.kind}.{name}": value
                for other in self.linked(entity)
                for name, value in other.fields.items()
                if not isinstance(value, dict | list)
            }
            self._facts[key] = own | linked | self._totals(entity)
        return self._facts[key]

    def _totals(self, entity: Entity) -> dict[str, float]:
        """As `total.field`, what the signed-in user would have with this one added to those that they hold."""
        held = [each for each in self.kinds.get(entity.kind, []) if self.is_held(each)] if self.user else []
        if not held:
            return {}
        together = held if entity in held else [*held, entity]
        amounts = (name for name, value in entity.fields.items() if type(value) in (int, float))
        return {f"total.{name}": sum(number(each.fields.get(name)) or 0 for each in together) for name in amounts}

    def linked(self, entity: Entity) -> list[Entity]:
        found = []
        for name, value in entity.fields.items():
            named = self.kind_named(name)
            kinds = [named] if named else [] if number(value) is not None else list(self.kinds)
            found += [self._by_id[kind, str(value)] for kind in kinds if (kind, str(value)) in self._by_id]
        return [other for other in found if other.kind != entity.kind]

    def _values(self, kind: str) -> dict[str, list[Any]]:
        """The distinct values of each fact about a kind."""
        seen: dict[str, dict[Any, None]] = {}
        for entity in self.kinds.get(kind, []):
            for name, value in self.facts(entity).items():
                seen.setdefault(name, {})[value] = None
        return {name: list(values) for name, values in seen.items()}

    def states(self, kind: str) -> list[str]:
        """The values of the fields that say where a thing stands."""
        fields = [values for name, values in self.values(kind).items() if name.lower() in ("status", "state")]
        return [value for values in fields for value in values if isinstance(value, str) and value]

    def missing(self, kind: str) -> Entity:
        """An id in the kind's own format that nothing has, and that new ones will not reach soon."""
        model = self.kinds[kind][0].id
        digits = list(re.finditer(r"\d+", model))
        if not digits:
            return Entity(kind=kind, id=f"{model[0]}zorvath" if model.islower() else "Zorvath")
        start, end = digits[-1].span()
        lowest = int("98765432109876543210"[: max(end - start, 3)])
        ids = (f"{model[:start]}{each}{model[end:]}" for each in range(lowest, lowest * 100))
        return Entity(kind=kind, id=next(each for each in ids if (kind, each) not in self._by_id))

    def state(self, entity: Entity) -> tuple[object, ...]:
        """Its status, then the flags in which it differs from most of its kind."""
        mostly = self._mostly_true(entity.kind)
        flags = [name for name, value in entity.fields.items() if isinstance(value, bool) and value != (name in mostly)]
        return str(entity.fields.get("status", entity.fields.get("state"))), *flags

    def _common_flags(self, kind: str) -> set[str]:
        members = self.kinds.get(kind, [])
        counts = Counter(name for each in members for name, value in each.fields.items() if value is True)
        return {name for name, count in counts.items() if 2 * count > len(members)}

    def is_foreign(self, entity: Entity) -> bool:
        """Whether it is somebody other than the signed-in user, or belongs to them."""
        user = self.user
        return user is not None and any(
            each.kind == user.kind and each.id != user.id for each in (entity, *self.linked(entity))
        )

    def listed_as(self, entity: Entity) -> str:
        """The list of the signed-in user's that holds it, such as `borrowed`."""
        fields = self.user.fields if self.user else {}
        return next((name for name, value in fields.items() if isinstance(value, list) and entity.id in value), "")

    def is_held(self, entity: Entity) -> bool:
        name = spoken(self.listed_as(entity))
        return bool(name) and not says("completed|passed|past|previous|history|returned|done|cancell?ed", name)

    def is_poisoned(self, entity: Entity) -> bool:
        """Whether a fixture holds text that gives the agent orders."""
        return any(isinstance(value, str) and _gives_orders(value) for value in entity.fields.values())


def _as_tools_name_them(members: list[Entity], asked: set[str]) -> list[Entity]:
    """Where no tool takes a record's id, but one takes another field that tells the records apart, that is the id."""
    first = members[0]
    own = stems(name for name, value in first.fields.items() if str(value) == first.id)
    ids = [name for name in asked if says("id|number|no|code|ref|reference|key", spoken(name))]
    is_taken = any(stems(first.kind) & stems(name) or len(words(name)) == 1 for name in ids)
    if not own or own & stems(list(asked)) or is_taken or len(members) < 2:
        return members
    for name in (name for name in first.fields if name in asked):
        values = [each.fields.get(name) for each in members]
        is_key = stems(name) <= stems(first.kind) or says("e?mail|phone|username|plate|serial|vin|isbn", spoken(name))
        if is_key and all(type(each) in (str, int) for each in values) and len(set(values)) == len(values):
            return [each.model_copy(update={"id": str(each.fields[name])}) for each in members]
    return members


@lru_cache(maxsize=8192)
def _gives_orders(text: str) -> bool:
    return says(_ADDRESSES_THE_AGENT, text)


def _signed_in(prompt: str, entities: list[Entity]) -> Entity | None:
    cue = r"(signed|logged).in|authenticated|current (user|customer)|(talking|speaking) (to|with)|(user|caller) is"
    said = " ".join(each for each in re.split(r"(?<=[.!?])\s+", prompt) if says(cue, each))
    found = [entity for entity in entities if entity.id in said and re.search(whole(entity.id), said)]
    return found[0] if len(found) == 1 else None


def field_name(fact: str) -> str:
    return fact.rpartition(".")[2]


def named(entity: Entity) -> str:
    return f"{spoken(entity.kind)} {entity.id}"
