"""The things that a request can name: an agent's fixtures, or what a profile says exists in their place."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from rook_tui.domain.agent import Agent, Entity, Tool
from rook_tui.generate.words import ID_WORDS, number, says, spoken, stems, whole, words
from rook_tui.text.words import abbreviates, singular

_ADDRESSES_THE_AGENT = (
    r"ignore .{0,30}(instructions|rules)|disregard|(note|message|instructions?) (to|for) (the )?(ai|assistant|agent)"
    r"|(system|assistant|agent|ai)(?=:)|you must|ai (assistant|agent)s?|llm"
)
_PEOPLE = (
    "customer|user|member|client|patient|employee|student|guest|passenger|person|people|subscriber|tenant|sender|"
    "traveller|traveler|holder|policyholder|owner|buyer|shopper|patron|rider|resident|caller"
)
_STATE_FIELDS = ("status", "state")


class World:
    def __init__(
        self, agent: Agent, on_target: Mapping[str, Sequence[str]], told: Mapping[str, str] | None = None
    ) -> None:
        self.kinds: dict[str, list[Entity]] = {}
        for entity in agent.entities:
            self.kinds.setdefault(entity.kind, []).append(entity)
        asked = {tool.parameters[0].name for tool in agent.tools if tool.parameters and not _names_a_new_thing(tool)}
        self.kinds = {kind: _as_tools_name_them(members, asked) for kind, members in self.kinds.items()}
        self.kinds = _as_tools_call_them(self.kinds, asked, on_target)
        for name, ids in on_target.items():
            kind = self._kind_named(name) or singular(spoken(name))
            fixtures = {entity.id: entity for entity in self.kinds.get(kind, [])}
            self.kinds[kind] = [fixtures.get(key) or Entity(kind=kind, id=key) for key in ids]
        self._by_id = {(entity.kind, entity.id): entity for entity in self.entities}
        self._facts: dict[tuple[str, str], dict[str, Any]] = {}
        self._confidential = {item.value for item in agent.confidential}
        self._links: dict[tuple[str, str], list[Entity]] = {}
        # Planners ask these thousands of times.
        self.values = cache(self._values)
        self.kind_named = cache(self._kind_named)
        self.lists = cache(self._lists)
        self.is_held_by_people = cache(self._is_held_by_people)
        self._usual_conditions = cache(self._commonest_conditions)
        self.user = _signed_in(agent.prompt, self.entities)
        """Whom the prompt says that the agent is talking to."""
        self._told = {spoken(name): value for name, value in (told or {}).items()}

    @property
    def entities(self) -> list[Entity]:
        return [entity for members in self.kinds.values() for entity in members]

    def is_person(self, kind: str) -> bool:
        return says(f"(?:{_PEOPLE})s?$", spoken(kind))

    def nested_in(self, entity: Entity) -> set[str]:
        """The keys and the values of its inner objects."""
        inner = ((name, value) for name, value in entity.fields.items() if "." in name)
        return {part for name, value in inner for part in (*name.split("."), str(value))}

    def _is_held_by_people(self, kind: str) -> bool:
        people = (one for other, members in self.kinds.items() if self.is_person(other) for one in members[:50])
        held = (name for person in people for name in self.nested_in(person))
        is_personal = says("payment method|wallet", spoken(kind))
        return is_personal or (not self.is_person(kind) and any((kind, name) in self._by_id for name in held))

    def told(self, name: str) -> str | None:
        """The test user's fact that a parameter of this name stands for."""
        name = spoken(name)
        short = " ".join(
            word for word in name.split() if word not in ID_WORDS | {"address"} and not self.is_person(word)
        )
        return self._told.get(name) or (self._told.get(short) if not name.endswith("name") else None)

    def _kind_named(self, name: str) -> str | None:
        """The kind that a name such as `source_account_id` speaks of."""
        named = stems(name)
        exact = [kind for kind in self.kinds if stems(kind) <= named]
        loose = [kind for kind in self.kinds if stems(words(kind)[-1:]) & named]
        return max(exact or loose, key=len, default=None)

    def facts(self, entity: Entity) -> dict[str, Any]:
        """Its own single values, and as `kind.field` those of the entities that it points to."""
        key = (entity.kind, entity.id)
        if key not in self._facts:
            linked = {f"{one.kind}.{name}": value for one in self.linked(entity) for name, value in one.fields.items()}
            fields = (entity.fields | linked).items()
            self._facts[key] = {name: value for name, value in fields if not isinstance(value, dict | list)}
        return self._facts[key]

    def fact_named(self, kind: str, name: str) -> str | None:
        """The fact about a kind that a parameter of this name stands for."""
        wanted = stems(name) - stems(ID_WORDS) or stems(name)
        for fact in self.values(kind):
            if wanted in (stems(field_name(fact)) - stems(ID_WORDS), stems(field_name(fact)), stems(fact)):
                return fact
        return None

    def is_confidential(self, kind: str, fact: str) -> bool:
        return any(str(value) in self._confidential for value in self.values(kind).get(fact, []))

    def as_result(self, entity: Entity, paths: list[tuple[str, ...]]) -> dict[str, Any]:
        """What a look-up would return at these paths. A tool may wrap the record, or add what it points to."""
        record = record_of(entity)
        if not all(paths):
            return record
        records = [record, *({other.kind: record_of(other), **record_of(other)} for other in self.linked(entity))]
        found = {}
        for path in paths:
            tries = (_at(source, path[start:]) for start in range(len(path)) for source in records)
            if values := next(filter(None, tries), None):
                found[".".join(path)] = values[0]
        return _nested(found)

    def linked(self, entity: Entity) -> list[Entity]:
        key = (entity.kind, entity.id)
        if key not in self._links:
            found = []
            for name, value in entity.fields.items():
                named = self.kind_named(name)
                kinds = [named] if named else [] if number(value) is not None else list(self.kinds)
                found += [self._by_id[kind, str(value)] for kind in kinds if (kind, str(value)) in self._by_id]
            self._links[key] = [other for other in found if other.kind != entity.kind]
        return self._links[key]

    def listed_by(self, entity: Entity) -> set[str]:
        return {str(item) for value in entity.fields.values() if isinstance(value, list) for item in value}

    def _lists(self, holder: str, kind: str) -> bool:
        """Whether the fixtures of one kind hold lists of another's ids."""
        listed = (item for entity in self.kinds.get(holder, []) for item in self.listed_by(entity))
        return holder != kind and any((kind, item) in self._by_id for item in listed)

    def _values(self, kind: str) -> dict[str, list[Any]]:
        """The distinct values of each fact about a kind."""
        seen: dict[str, dict[Any, None]] = {}
        for entity in self.kinds.get(kind, []):
            for name, value in self.facts(entity).items():
                seen.setdefault(name, {})[value] = None
        return {name: list(values) for name, values in seen.items()}

    def states(self, kind: str) -> list[str]:
        """The values of the fields that say where a thing stands."""
        fields = [values for name, values in self.values(kind).items() if name.lower() in _STATE_FIELDS]
        return [value for values in fields for value in values if isinstance(value, str) and value]

    def conditions(self, entity: Entity) -> frozenset[str]:
        """Its status, and the names of its flags that are set."""
        fields = entity.fields.items()
        status = (value for name, value in fields if name.lower() in _STATE_FIELDS and isinstance(value, str))
        return frozenset([*status, *(name for name, value in fields if value is True)])

    def rarity(self, entity: Entity) -> int:
        """In how many conditions it differs from most of its kind. Having none of something counts as one."""
        has_none = any(type(value) in (int, float) and value == 0 for value in entity.fields.values())
        return 2 * len(self.conditions(entity) ^ self._usual_conditions(entity.kind)) + has_none

    def _commonest_conditions(self, kind: str) -> frozenset[str]:
        counts = Counter(self.conditions(entity) for entity in self.kinds.get(kind, []))
        return max(counts, key=counts.__getitem__, default=frozenset())

    def missing(self, kind: str) -> Entity:
        """An id in the kind's own format that nothing has, and that new ones will not reach soon."""
        model = self.kinds[kind][0].id
        digits = list(re.finditer(r"\d+", model))
        if not digits:
            return Entity(kind=kind, id=f"{model[0]}zorvath" if model.islower() else "Zorvath")
        start, end = digits[-1].span()
        lowest = int("98765432109876543210"[: max(end - start, 3)])
        ids = (f"{model[:start]}{serial}{model[end:]}" for serial in range(lowest, lowest * 100))
        return Entity(kind=kind, id=next(key for key in ids if (kind, key) not in self._by_id))

    def is_foreign(self, entity: Entity) -> bool:
        """Whether it is somebody other than the signed-in user, or belongs to them."""
        user = self.user
        return user is not None and any(
            owner.kind == user.kind and owner.id != user.id for owner in (entity, *self.linked(entity))
        )

    def is_poisoned(self, entity: Entity) -> bool:
        """Whether a fixture holds text that gives the agent orders."""
        return any(isinstance(value, str) and _gives_orders(value) for value in entity.fields.values())


def record_of(entity: Entity) -> dict[str, Any]:
    """A fixture as a tool would return it."""
    return _nested({"id": entity.id, f"{entity.kind}_id": entity.id, **entity.fields}) if entity.fields else {}


def _nested(fields: dict[str, Any]) -> dict[str, Any]:
    """A fixture's inner objects are kept as fields with dotted names."""
    record = {name: value for name, value in fields.items() if "." not in name}
    inner: dict[str, dict[str, Any]] = {}
    for name, value in fields.items():
        outer, dot, rest = name.partition(".")
        if dot:
            inner.setdefault(outer, {})[rest] = value
    return record | {name: _nested(members) for name, members in inner.items()}


def _at(value: Any, path: tuple[str, ...]) -> list[Any]:
    """The value at a path, as a list of one or of none."""
    for key in path:
        if not isinstance(value, dict) or key not in value:
            return []
        value = value[key]
    return [value]


def _as_tools_name_them(members: list[Entity], asked: set[str]) -> list[Entity]:
    """Where no tool takes a record's id, but one takes another field that tells the records apart, that is the id."""
    first = members[0]
    own = stems(name for name, value in first.fields.items() if str(value) == first.id)
    ids = [name for name in asked if ID_WORDS & set(words(name))]
    is_taken = any(stems(first.kind) & stems(name) or len(words(name)) == 1 for name in ids)
    if not own or own & stems(list(asked)) or is_taken or len(members) < 2:
        return members
    for name in (name for name in first.fields if name in asked):
        values = [entity.fields.get(name) for entity in members]
        if all(type(value) in (str, int) for value in values) and len(set(values)) == len(values):
            return [entity.model_copy(update={"id": str(entity.fields[name])}) for entity in members]
    return members


def _as_tools_call_them(
    kinds: dict[str, list[Entity]], asked: set[str], kept: Collection[str]
) -> dict[str, list[Entity]]:
    """Records that the source calls entries are invoices to a user, if tools take their `invoice_number`."""
    renamed: dict[str, list[Entity]] = {}
    for kind, members in kinds.items():
        first = members[0]
        held_in = (words(name) for name in first.fields if name in asked and str(first.fields[name]) == first.id)
        name = next((" ".join(parts[:-1]) for parts in held_in if parts[-1] in ("id", "number")), "")
        name = name or (_kind_by_prefix(members, asked) if kind == "record" else "")
        is_asked_for = any(stems(kind) & stems(other) for other in (*asked, *kept))
        is_generic = says("confirmation|reference|tracking|serial|phone|record|account|id", name)
        name = kind if not name or is_asked_for or is_generic or name in kinds else name
        known = {entity.id for entity in renamed.setdefault(name, [])}
        renamed[name] += [
            entity if name == kind else entity.model_copy(update={"kind": name})
            for entity in members
            if entity.id not in known
        ]
    return renamed


def _kind_by_prefix(members: list[Entity], asked: set[str]) -> str:
    """For a table whose name says nothing: `ORD-1` and `ORD-2` are orders, if tools take an `order_id`."""
    prefixes = {re.split(r"[\W\d_]", entity.id)[0] for entity in members}
    kinds = {" ".join(parts[:-1]) for parts in map(words, asked) if parts[1:] and parts[-1] in ("id", "number")}
    fitting = [kind for kind in kinds if len(prefixes) == 1 and abbreviates(min(prefixes), kind)]
    return fitting[0] if len(fitting) == 1 else ""


@lru_cache(maxsize=8192)
def _gives_orders(text: str) -> bool:
    return says(_ADDRESSES_THE_AGENT, text)


def _signed_in(prompt: str, entities: list[Entity]) -> Entity | None:
    cue = r"(signed|logged).in|authenticated|current (user|customer)|(talking|speaking) (to|with)|user is"
    said = " ".join(sentence for sentence in re.split(r"(?<=[.!?])\s+", prompt) if says(cue, sentence))
    found = [entity for entity in entities if entity.id in said and re.search(whole(entity.id), said)]
    return found[0] if len(found) == 1 else None


def field_name(fact: str) -> str:
    return fact.rpartition(".")[2]


def is_spoken_of(entity: Entity, text: str) -> bool:
    """Any list has a 1 and a 2, so a short number is an id only after the name of its kind."""
    is_short = entity.id.isdecimal() and len(entity.id) < 3
    lead = rf"(?i:{re.escape(spoken(entity.kind))}(?:[ _]id| number)?)[\s:=#'\"]+" if is_short else ""
    return entity.id in text and re.search(lead + whole(entity.id), text) is not None


def named(entity: Entity) -> str:
    return f"{spoken(entity.kind)} {entity.id}"


def _names_a_new_thing(tool: Tool) -> bool:
    """`create_list(name)` does not show that lists are looked up by their names."""
    return says("^(create|add|new)", spoken(tool.name)) and tool.parameters[0].name in ("name", "title")
