"""What each of a tool's parameters stands for: an entity, one of its facts, a number or free text."""

import re

from rook_tui.domain.agent import Parameter, Tool
from rook_tui.generate.actions import LIGHT_VERBS, MAKE_VERBS, MONEY, READ_VERBS, VERBS, Action, Slot
from rook_tui.generate.words import ID_WORDS, is_number, says, spoken, stems, whole, words
from rook_tui.generate.world import World
from rook_tui.text.words import singular, vocabulary

_TRAILING_VERBS = READ_VERBS | LIGHT_VERBS | vocabulary("cancel delete remove send close open")
"""Those that may end a name, as in `order_cancel`."""
_PACKAGING = vocabulary("tool tools func function fn async sync impl helper wrapper")
_BOOKS = vocabulary("book reserve")
_ENDS = vocabulary("from to source destination dest target recipient src dst")
_TEXT = "message|body|text|content|notes?|comment|reason|summary|description|details|subject|title|query|question|topic"
_TEXT += "|prompt|instructions|^(issue|problem|complaint)$"
_NUMERIC = f"{MONEY}|quantity|qty|count|percent|percentage|size|delta|limit|minutes|hours|days|weeks|months|years"
_ID_FORMATS = (("phone", r"\+?\d[\d ()-]{8,}"), ("e?mail", r"\S+@\S+"))
_A_VALUE = "date|day|time|start|end|address|url|path|command|password|status|type"


def actions_of(tools: list[Tool], world: World) -> list[Action]:
    """A parameter that names an entity in one tool does so in all."""
    slots = [slot for tool in tools for slot in _action_of(tool, world, {}).having("entity")]
    known = {slot.name: slot.kind for slot in slots if world.kinds.get(slot.kind) and slot.name != "name"}
    actions = [_action_of(tool, world, known) for tool in tools]
    undone = [stems(action.nouns) for action in actions if action.undoes]
    for action in actions:
        action.can_be_undone = stems(action.nouns) in undone
    return actions


def _action_of(tool: Tool, world: World, known: dict[str, str]) -> Action:
    verb, *nouns = [word for word in words(tool.name) if word not in _PACKAGING] or [tool.name]
    if verb not in VERBS and nouns and nouns[-1] in _TRAILING_VERBS - {"access"}:
        verb, nouns = nouns[-1], [verb, *nouns[:-1]]
    slots = [_slot(parameter, tool, world) for parameter in tool.parameters]
    slots = [
        Slot(slot.parameter, "entity", known[slot.name]) if slot.name in known and _is_open(slot, world) else slot
        for slot in slots
    ]
    if not any(world.kinds.get(slot.kind) for slot in slots):
        slots = _with_named_subject(slots, tool, verb, world)
    subject = _subject(slots, tool, world)
    if subject:
        slots = [slot if slot is subject else _beside(slot, subject, tool, world) for slot in slots]
    return Action(tool, verb, [noun for noun in nouns if noun not in ("up", "a", "an", "the")], slots, subject)


def _is_open(slot: Slot, world: World) -> bool:
    return slot.role == "other" or (slot.role == "entity" and not world.kinds.get(slot.kind))


def _slot(parameter: Parameter, tool: Tool, world: World) -> Slot:
    name = spoken(parameter.name)
    if parameter.choices:
        return Slot(parameter, "choice")
    if parameter.type == "boolean":
        return Slot(parameter, "flag")
    if kind := _kind(parameter, tool, world):
        return Slot(parameter, "entity", kind)
    is_counted = says(_NUMERIC, name) or any(is_number(one.fields.get(parameter.name)) for one in world.entities[:200])
    if parameter.type in ("integer", "number") or (not parameter.type and is_counted):
        return Slot(parameter, "number")
    return Slot(parameter, "text" if says(_TEXT, name) else "other")


def _kind(parameter: Parameter, tool: Tool, world: World) -> str | None:
    parts = words(parameter.name)
    rest = [part for part in parts if part not in ID_WORDS | _ENDS | {"name", "new"}]
    is_id = bool(ID_WORDS & set(parts[-1:]))
    if parameter.type in ("array", "object") or (parameter.type in ("integer", "number") and parts[-1:] != ["id"]):
        return world.kind_named(" ".join(rest)) if is_id else None
    if len(rest) == 1 and is_id and world.is_person(rest[0]) and not any(map(world.is_person, world.kinds)):
        return rest[0] if parts[-1] == "id" else None  # No other kind of fixture can stand in for a person.
    if (kind := world.kind_named(" ".join(rest))) and stems(rest) <= stems(kind) and not says(_TEXT, " ".join(parts)):
        return kind
    if kind := next((kind for kind in world.kinds if _shows_an_id(parameter, kind, world)), None):
        return kind
    if not is_id and (parts != ["name"] or (MAKE_VERBS | _BOOKS) & set(words(tool.name))):
        return None
    if known := _kind_by_clues(parameter, rest, tool, world):
        return known
    nouns = words(tool.name)[1:] if not rest and is_id else []
    return " ".join(rest) if rest and parts[-1] in ("id", "ref") else singular(nouns[-1]) if nouns else None


def _shows_an_id(parameter: Parameter, kind: str, world: World) -> bool:
    """Whether the parameter is named for the field that holds the kind's ids, or for their format, or gives one."""
    members, text = world.kinds[kind], parameter.description
    if members and str(members[0].fields.get(parameter.name)) == members[0].id:
        return True
    name = spoken(parameter.name)
    formats = (pattern for names, pattern in _ID_FORMATS if says(names, name) and not says("new", name))
    if members and any(all(re.fullmatch(pattern, entity.id) for entity in members) for pattern in formats):
        return True
    return any(len(entity.id) > 3 and entity.id in text and re.search(whole(entity.id), text) for entity in members)


def _kind_by_clues(parameter: Parameter, rest: list[str], tool: Tool, world: World) -> str | None:
    """For an id whose name is not its kind's: the ids begin with it, or the descriptions name the kind."""
    for kind, members in world.kinds.items():
        prefixes = {"".join(words(re.sub(r"\d.*", "", entity.id))) for entity in members}
        if rest and prefixes == {"".join(rest)}:
            return kind
    # A description opens with what the thing is. Further on, it speaks of other things.
    if named := world.kind_named(" ".join([*rest, *words(re.split(r"[,.;(]", parameter.description)[0])[:6]])):
        return named
    ids = [other for other in tool.parameters if ID_WORDS & set(words(other.name)[-1:])]
    is_a_field = any(world.fact_named(kind, parameter.name) for kind in world.kinds)
    makes_one = bool(MAKE_VERBS & set(words(tool.name)[:1]))
    if rest and (len(ids) > 1 or makes_one or is_a_field or words(parameter.name)[-1] in ("id", "code", "key")):
        return None
    only = next(iter(world.kinds)) if len(world.kinds) == 1 and parameter.name != "name" else None
    return world.kind_named(tool.name) or world.kind_named(tool.description) or only


def _with_named_subject(slots: list[Slot], tool: Tool, verb: str, world: World) -> list[Slot]:
    """For things that go by a name, the tool's name or its description says what its first parameter is."""
    free = [slot for slot in slots if slot.role == "other" and not says(_A_VALUE, spoken(slot.name))]
    free = [slot for slot in free if not world.is_person(spoken(slot.name)) or any(map(world.is_person, world.kinds))]
    if (
        not free
        or not free[0].parameter.required
        or verb in MAKE_VERBS | {"search"}
        or (verb in _BOOKS and free[0].name == "name")
    ):
        return slots
    kind = world.kind_named(free[0].parameter.description) or world.kind_named(tool.name)
    if not kind and len(world.kinds) == 1:
        kind = world.kind_named(tool.description)
    if not kind or free[0].name in world.values(kind):
        return slots
    return [Slot(slot.parameter, "entity", kind) if slot is free[0] else slot for slot in slots]


def _subject(slots: list[Slot], tool: Tool, world: World) -> Slot | None:
    """Each preference in turn narrows the choice among the parameters that name an entity."""

    def points_to_another(slot: Slot) -> bool:
        kinds = {other.kind for entity in world.kinds.get(slot.kind, [])[:1] for other in world.linked(entity)}
        return any(other.kind in kinds for other in slots if other is not slot)

    choices = [slot for slot in slots if slot.role == "entity"]
    choices = [slot for slot in choices if world.kinds.get(slot.kind)] or choices
    choices = [slot for slot in choices if slot.parameter.required] or choices
    choices = [slot for slot in choices if points_to_another(slot)] or choices
    choices = [slot for slot in choices if stems(slot.kind) <= stems(tool.name)] or choices
    return next(iter(choices), None)


def _beside(slot: Slot, subject: Slot, tool: Tool, world: World) -> Slot:
    """A parameter may be one of the subject's own facts, or a second thing of its kind."""
    parts = words(slot.name)
    if slot.role == "other" and set(parts) <= _ENDS | ID_WORDS and not says("e?mail|message", spoken(tool.name)):
        return Slot(slot.parameter, "entity", subject.kind)
    fact = world.fact_named(subject.kind, slot.name)
    if not fact or slot.role not in ("entity", "other") or slot.kind == subject.kind:
        return slot
    is_new = says("new", f"{spoken(slot.name)} {slot.parameter.description}")
    if tool.write:
        # A write mostly takes the value that a field is to have. It takes the present one as proof, or as an owner.
        is_proof = world.is_confidential(subject.kind, fact) and not says(_A_VALUE, spoken(slot.name))
        is_new |= bool(stems(parts) - stems(ID_WORDS) & stems(tool.name)) or (slot.role == "other" and not is_proof)
    return slot if is_new else Slot(slot.parameter, "fact", fact)
