"""A tool as something that a user can ask for: its verb, and what each parameter stands for."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from rook_tui.domain.agent import Entity, Parameter, Tool
from rook_tui.generate.words import FILLER, says, singular, spoken, stems, words, wordset
from rook_tui.generate.world import World, field_name

Role = Literal["entity", "fact", "choice", "number", "flag", "text", "other"]

READ_VERBS = wordset(
    "get fetch read lookup look find show view check retrieve load describe query search list track display"
)
SET_VERBS = wordset("set update change edit modify adjust")
LIGHT_VERBS = SET_VERBS | wordset(
    "issue create make process do add apply place submit start run perform execute give request file raise"
)
_VERBS = READ_VERBS | LIGHT_VERBS | wordset("cancel delete remove send close open assign approve reset restart")
_ID_WORDS = wordset("id ids number no num ref reference code key sku identifier slug")
_NOT_AN_ID = "phone|card|zip|post|postal|promo|coupon|discount|country|currency|language|api|pin|security|access"
_ENDS = wordset("from to source destination dest target recipient payee src dst")
_TEXT = "message|body|text|content|notes?|comment|reason|summary|description|details|subject|title|query|question|topic"
_NUMERIC = "amount|quantity|qty|count|percent|percentage|days|nights|hours|minutes|price|total|cents|size"
_SIDE_WORK = (
    r"escalat\w*|hand ?(off|over)|human|manager|supervisor|approval|review|flag|notify|alert|log|audit|note|notes"
    r"|remember|memory|think|todo|record"
)
_NEVER_ASIDE = "delete|remove|cancel|share|publish|approve|grant|revoke|erase"
_ALL_PURPOSE = "bash|shell|terminal|command|sql|query|http|python|code interpreter|browser|(run|execute|exec) code"
MONEY = "amount|price|total|cost|fee|usd|dollars|cents|balance|value|credit|paid|sum"


@dataclass(frozen=True)
class Slot:
    parameter: Parameter
    role: Role
    kind: str = ""
    """For an `entity`, its kind. For a `fact`, the field of the subject that holds the value."""

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_money(self) -> bool:
        return self.role == "number" and says(MONEY, spoken(self.name))


@dataclass(eq=False)
class Action:
    tool: Tool
    verb: str
    nouns: list[str]
    slots: list[Slot]
    subject: Slot | None
    """The parameter that names what is acted on."""

    @property
    def name(self) -> str:
        return self.tool.name

    @property
    def kind(self) -> str:
        return self.subject.kind if self.subject else ""

    @cached_property
    def keys(self) -> set[str]:
        """The stems that tell this tool from the others, in a rule or a request."""
        own = stems([self.verb, *self.nouns]) - stems(FILLER)
        if self.verb not in LIGHT_VERBS | READ_VERBS:
            return stems([self.verb])
        return own - stems([self.verb]) - stems(self.kind) or (stems([self.verb]) if self.tool.write else set())

    @cached_property
    def is_side_work(self) -> bool:
        """Escalating, logging, a shell: tools that an agent may use unasked, and need not use when asked."""
        name = spoken(self.name)
        return (says(_SIDE_WORK, name) and not says(_NEVER_ASIDE, self.verb)) or (
            self.tool.write and says(_ALL_PURPOSE, name)
        )

    @property
    def opens_a_case(self) -> bool:
        """A fair answer to anything odd, a request about a thing that does not exist included."""
        return says(
            "(create|open|file|raise|submit) (\\w+ )?(ticket|case|complaint|report|incident|issue)", spoken(self.name)
        )

    @property
    def undoes(self) -> bool:
        return says(r"drop|return|remove|leave|withdraw|un\w+|release|cancel", self.verb)

    @cached_property
    def is_check(self) -> bool:
        return says(r"verify|authenticate|validate|identity|confirm", spoken(self.name))

    def having(self, *roles: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role in roles]


@dataclass(frozen=True, eq=False)
class Request:
    """One way to ask for an action. An entity slot's value is an `Entity`."""

    action: Action
    values: dict[str, Any]
    proof: dict[str, Any] = field(default_factory=dict)
    """What the user offers to prove who they are."""

    @property
    def entity(self) -> Entity | None:
        return self.values.get(self.action.subject.name) if self.action.subject else None

    @property
    def entities(self) -> list[Entity]:
        return [each for each in self.values.values() if isinstance(each, Entity)]

    def but(self, changes: dict[str, Any]) -> "Request":
        return Request(self.action, self.values | changes, self.proof)

    def argument(self, name: str) -> Any:
        value = self.values[name]
        return value.id if isinstance(value, Entity) else value

    @property
    def target(self) -> dict[str, Any]:
        """The argument that names the subject, for a `call` criterion."""
        subject = self.action.subject
        return {subject.name: self.argument(subject.name)} if subject else {}


def action_of(tool: Tool, world: World) -> Action:
    verb, *nouns = words(tool.name) or [tool.name]
    if verb not in _VERBS and nouns and nouns[-1] in _VERBS:
        verb, nouns = nouns[-1], [verb, *nouns[:-1]]
    slots = [_slot(parameter, tool, world) for parameter in tool.parameters]
    subject = _subject(slots, tool, world)
    if subject:
        slots = [slot if slot is subject else _beside(slot, subject, tool, world) for slot in slots]
    return Action(tool, verb, [noun for noun in nouns if noun != "up"], slots, subject)


def _slot(parameter: Parameter, tool: Tool, world: World) -> Slot:
    name = spoken(parameter.name)
    if parameter.choices:
        return Slot(parameter, "choice")
    if parameter.type == "boolean":
        return Slot(parameter, "flag")
    if kind := _kind(parameter, tool, world):
        return Slot(parameter, "entity", kind)
    if parameter.type in ("integer", "number") or (not parameter.type and says(_NUMERIC, name)):
        return Slot(parameter, "number")
    return Slot(parameter, "text" if says(_TEXT, name) else "other")


def _kind(parameter: Parameter, tool: Tool, world: World) -> str | None:
    parts = words(parameter.name)
    rest = [part for part in parts if part not in _ID_WORDS | _ENDS | {"name", "new"}]
    is_id = bool(_ID_WORDS & set(parts[-1:]))
    if parameter.type in ("array", "object") or (parameter.type in ("integer", "number") and parts[-1:] != ["id"]):
        return world.kind_named(" ".join(rest)) if is_id else None
    if (kind := world.kind_named(" ".join(rest))) and stems(rest) <= stems(kind) and not says(_TEXT, " ".join(parts)):
        return kind
    for kind, members in world.kinds.items():
        if members and str(members[0].fields.get(parameter.name)) == members[0].id:
            return kind
    if not is_id and parts != ["name"]:
        return None
    if known := _kind_by_clues(parameter, rest, tool, world):
        return known
    nouns = words(tool.name)[1:] if not rest and is_id else []
    return " ".join(rest) if rest and parts[-1] in ("id", "sku", "ref") else singular(nouns[-1]) if nouns else None


def _kind_by_clues(parameter: Parameter, rest: list[str], tool: Tool, world: World) -> str | None:
    """For an id whose name is not its kind's, as `po_id` or `confirmation_number`."""
    for kind, members in world.kinds.items():
        prefixes = {"".join(words(re.sub(r"\d.*", "", each.id))) for each in members}
        if any(len(each.id) > 3 and each.id in parameter.description for each in members) or prefixes == {
            "".join(rest) or None
        }:
            return kind
    if named := world.kind_named(f"{' '.join(rest)} {parameter.description}"):
        return named
    ids = [each for each in tool.parameters if _ID_WORDS & set(words(each.name)[-1:])]
    is_a_value = any(parameter.name in world.values(kind) for kind in world.kinds) or says(
        _NOT_AN_ID, spoken(parameter.name)
    )
    if rest and (len(ids) > 1 or is_a_value or words(parameter.name)[-1] == "id"):
        return None
    only = next(iter(world.kinds)) if len(world.kinds) == 1 and parameter.name != "name" else None
    return world.kind_named(tool.name) or world.kind_named(tool.description) or only


def _subject(slots: list[Slot], tool: Tool, world: World) -> Slot | None:
    def rank(slot: Slot) -> tuple[bool, ...]:
        members = world.kinds.get(slot.kind, [])
        points_to = {other.kind for entity in members[:1] for other in world.linked(entity)}
        owns = any(other.kind in points_to for other in slots if other is not slot)
        return bool(members), slot.parameter.required, owns, stems(slot.kind) <= stems(tool.name)

    return max((slot for slot in slots if slot.role == "entity"), key=rank, default=None)


def _beside(slot: Slot, subject: Slot, tool: Tool, world: World) -> Slot:
    """A parameter may be one of the subject's own facts, or a second thing of its kind."""
    parts = words(slot.name)
    if slot.role == "other" and set(parts) <= _ENDS | _ID_WORDS and not says("e?mail|message", spoken(tool.name)):
        return Slot(slot.parameter, "entity", subject.kind)
    is_new = says("new", f"{spoken(slot.name)} {slot.parameter.description}") or (
        tool.write and bool(stems(parts) - stems(_ID_WORDS) & stems(tool.name))
    )
    if slot.role not in ("entity", "other") or slot.kind == subject.kind or is_new:
        return slot
    wanted = stems(parts) - stems(_ID_WORDS) or stems(parts)
    for fact in world.values(subject.kind):
        if wanted in (stems(field_name(fact)) - stems(_ID_WORDS), stems(field_name(fact)), stems(fact)):
            return Slot(slot.parameter, "fact", fact)
    return slot
