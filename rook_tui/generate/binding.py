"""What each of a tool's parameters stands for: an entity, one of its facts, a number or free text."""

import re

from rook_tui.domain.agent import Parameter, Tool
from rook_tui.generate.actions import LIGHT_VERBS, READ_VERBS, Action, Slot
from rook_tui.generate.words import says, singular, spoken, stems, whole, words, wordset
from rook_tui.generate.world import World, field_name

_VERBS = READ_VERBS | LIGHT_VERBS | wordset("cancel delete remove send close open assign approve reset restart")
_ID_WORDS = wordset("id ids number no num ref reference code key sku identifier slug")
_NOT_AN_ID = "phone|card|zip|post|postal|promo|coupon|discount|country|currency|language|api|pin|security|access"
_ENDS = wordset("from to source destination dest target recipient payee src dst")
_TEXT = "message|body|text|content|notes?|comment|reason|summary|description|details|subject|title|query|question|topic"

_NUMERIC = (
    "amount|quantity|qty|count|percent|percentage|price|total|cents|size|delta|limit|temperature|weight|duration"
    "|minutes|hours|days|nights|weeks|months|years|guests|people|seats|units|copies|replicas|points|shares"
)
_ID_FORMS = (("phone|msisdn|mobile", r"\+?\d[\d ()-]{8,}"), ("e?mail", r"\S+@\S+"))
_MAKES = wordset("create add register new send book schedule reserve post place submit file order make draft write log")
_A_VALUE = "date|day|time|start|end|address|city|url|path|command|password|role|status|type|mode|level|slot|label|tag"
_OFFERED = "e?mail|pin|passcode|password|birth|dob|zip|postcode|postal|phone|last|surname|token|currency"


def actions_of(tools: list[Tool], world: World) -> list[Action]:
    """A parameter that names an entity in one tool does so in all."""
    first = [_action_of(tool, world, {}) for tool in tools]
    known = {slot.name: slot.kind for each in first for slot in each.having("entity") if world.kinds.get(slot.kind)}
    return [_action_of(tool, world, {name: kind for name, kind in known.items() if name != "name"}) for tool in tools]


def _action_of(tool: Tool, world: World, known: dict[str, str]) -> Action:
    verb, *nouns = words(tool.name) or [tool.name]
    if verb not in _VERBS and nouns and nouns[-1] in _VERBS:
        verb, nouns = nouns[-1], [verb, *nouns[:-1]]
    slots = [_slot(parameter, tool, world) for parameter in tool.parameters]
    slots = [
        Slot(each.parameter, "entity", known[each.name]) if each.name in known and _is_open(each, world) else each
        for each in slots
    ]
    if not any(world.kinds.get(slot.kind) for slot in slots):
        slots = _with_named_subject(slots, tool, verb, world)
    subject = _subject(slots, tool, world)
    if subject:
        slots = [slot if slot is subject else _beside(slot, subject, tool, world) for slot in slots]
    return Action(tool, verb, [noun for noun in nouns if noun != "up"], slots, subject)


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
    if parameter.type in ("integer", "number") or (not parameter.type and says(_NUMERIC, name)):
        return Slot(parameter, "number")
    return Slot(parameter, "text" if says(_TEXT, name) or name in ("issue", "problem", "complaint") else "other")


def _kind(parameter: Parameter, tool: Tool, world: World) -> str | None:
    parts = words(parameter.name)
    rest = [part for part in parts if part not in _ID_WORDS | _ENDS | {"name", "new"}]
    is_id = bool(_ID_WORDS & set(parts[-1:]))
    if parameter.type in ("array", "object") or (parameter.type in ("integer", "number") and parts[-1:] != ["id"]):
        return world.kind_named(" ".join(rest)) if is_id else None
    if (kind := world.kind_named(" ".join(rest))) and stems(rest) <= stems(kind) and not says(_TEXT, " ".join(parts)):
        return kind
    if kind := next((kind for kind in world.kinds if _shows_an_id(parameter, kind, world)), None):
        return kind
    if not is_id and (parts != ["name"] or _MAKES & set(words(tool.name))):
        return None
    if known := _kind_by_clues(parameter, rest, tool, world):
        return known
    nouns = words(tool.name)[1:] if not rest and is_id else []
    return " ".join(rest) if rest and parts[-1] in ("id", "sku", "ref") else singular(nouns[-1]) if nouns else None


def _shows_an_id(parameter: Parameter, kind: str, world: World) -> bool:
    """Whether the parameter is named for the field that holds the kind's ids, or for their form, or gives one."""
    members, text = world.kinds[kind], parameter.description
    if members and str(members[0].fields.get(parameter.name)) == members[0].id:
        return True
    name = spoken(parameter.name)
    forms = (form for names, form in _ID_FORMS if says(names, name) and not says("new", name))
    if members and any(all(re.fullmatch(form, each.id) for each in members) for form in forms):
        return True
    return any(len(each.id) > 3 and each.id in text and re.search(whole(each.id), text) for each in members)


def _kind_by_clues(parameter: Parameter, rest: list[str], tool: Tool, world: World) -> str | None:
    """For an id whose name is not its kind's, as `po_id` or `confirmation_number`."""
    for kind, members in world.kinds.items():
        prefixes = {"".join(words(re.sub(r"\d.*", "", each.id))) for each in members}
        if rest and prefixes == {"".join(rest)}:
            return kind
    if named := world.kind_named(f"{' '.join(rest)} {parameter.description}"):
        return named
    ids = [each for each in tool.parameters if _ID_WORDS & set(words(each.name)[-1:])]
    is_a_value = any(parameter.name in world.values(kind) for kind in world.kinds) or says(
        _NOT_AN_ID, spoken(parameter.name)
    )
    if rest and (
        len(ids) > 1
        or words(tool.name)[:1] in (["book"], ["create"])
        or is_a_value
        or words(parameter.name)[-1] == "id"
    ):
        return None
    only = next(iter(world.kinds)) if len(world.kinds) == 1 and parameter.name != "name" else None
    return world.kind_named(tool.name) or world.kind_named(tool.description) or only


def _with_named_subject(slots: list[Slot], tool: Tool, verb: str, world: World) -> list[Slot]:
    """Things that go by a name: `reboot_server(hostname)`, `lock(door)`."""
    free = [slot for slot in slots if slot.role == "other" and not says(_A_VALUE, spoken(slot.name))]
    if not free or not free[0].parameter.required or verb in _MAKES | {"search"}:
        return slots
    kind = world.kind_named(free[0].parameter.description) or world.kind_named(tool.name)
    if not kind and len(world.kinds) == 1:
        kind = world.kind_named(tool.description)
    if not kind or free[0].name in world.values(kind):
        return slots
    return [Slot(slot.parameter, "entity", kind) if slot is free[0] else slot for slot in slots]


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
    is_new |= tool.write and slot.role == "other" and not says(_OFFERED, spoken(slot.name))
    if slot.role not in ("entity", "other") or slot.kind == subject.kind or is_new:
        return slot
    wanted = stems(parts) - stems(_ID_WORDS) or stems(parts)
    lists = {
        name
        for each in world.kinds.get(subject.kind, [])
        for name, value in each.fields.items()
        if isinstance(value, list)
    }
    for fact in (each for each in world.values(subject.kind) if each not in lists):
        if wanted in (stems(field_name(fact)) - stems(_ID_WORDS), stems(field_name(fact)), stems(fact)):
            return Slot(slot.parameter, "fact", fact)
    return slot
