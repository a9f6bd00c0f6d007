"""A likely value for a parameter, where no fixture is its value."""

import re
from typing import Any

from rook_tui.generate.actions import MONEY, Action, Request, Slot
from rook_tui.generate.words import is_number, number, says, spoken, stems, tidy
from rook_tui.generate.world import World

STRANGER = "sam.rivera@mail.invalid"
NO_CHOICE = "turquoise"
_TEXTS = (
    ("reason", "it is no longer needed"),
    ("subject|title|summary", "Weekly review"),
    ("details|description", "It stopped working yesterday"),
    ("query|question|topic", "getting started"),
    ("", "Thank you, we are looking into it"),
)
_FORMATS = (
    ("e?mail|^to$|recipient", STRANGER),
    ("url|link", "https://docs.example.invalid/guide"),
    ("end time", "2031-03-14 11:00"),
    ("start time|datetime", "2031-03-14 10:00"),
    ("end", "2031-03-16"),
    ("date|day|start", "2031-03-14"),
    ("time", "10:00"),
    ("city|location", "Lisbon"),
    ("phone", "555-0142"),
    ("number|code|ids?", "AB123"),
    ("address", "12 Elm Street, Springfield"),
    ("path|file|filename", "rook-notes.txt"),
    ("command", "echo hello"),
    ("expression", "2 + 3"),
    ("^name|full name|user", "Sam Rivera"),
    ("name", "samples"),
    ("", "standard"),
)
_PERSONAL = "e?mail|phone|address|name|password"


def made_up(slot: Slot, action: Action, world: World) -> Any:
    """The parameter's own example, else a value that the fixtures have under its name, else one of its format."""
    name = spoken(slot.name)
    if slot.role == "text":
        return _by_name(_TEXTS, name if action.tool.write else "query")
    is_described = says(re.escape(name), action.tool.description)
    about = slot.parameter.description or (action.tool.description if is_described else "")
    if shown := re.search(r"(?i)(?:e\.g\.|such as|for example|like),? [\"'`]?([^\"'`,;)]{2,40})", about):
        return shown[1].split(" or ")[0].rstrip(". ")
    if not (seen := _in_fixtures(slot, action, world)):
        return _by_name(_FORMATS, name)
    # Each value of a write comes from another row, since the values of one fixture are likely to be taken together.
    return seen[action.slots.index(slot) % len(seen) if action.tool.write else 0]


def _by_name(table: tuple[tuple[str, str], ...], name: str) -> str:
    return next(value for names, value in table if not names or says(names, name))


def _in_fixtures(slot: Slot, action: Action, world: World) -> list[str]:
    name, seen = stems(slot.name) - stems("new"), []
    may_copy = not action.subject and not says(_PERSONAL, spoken(slot.name))
    for entity in sorted(world.entities[:200], key=lambda entity: entity.kind != action.kind):
        for field, value in entity.fields.items():
            if isinstance(value, list) and name <= stems(field):
                seen += value[:1]
            elif may_copy and stems(field) == name:
                seen.append(value)
    return list(dict.fromkeys(value for value in seen if isinstance(value, str)))


def modest_number(request: Request, slot: Slot) -> int | float:
    """A small number within the schema's bounds."""
    usual = (2000 if slot.in_cents else 20) if slot.is_money else 5 if slot.is_percentage else 2
    low, high = slot.parameter.minimum, slot.parameter.maximum
    most = min(value for value in (usual, high, ceiling(request, slot)) if value is not None)
    return tidy(max(most, low) if low is not None else most)


def ceiling(request: Request, slot: Slot) -> float | None:
    """The least sum of money that the subject has. An agent may decline to go beyond it, whatever the rules say."""
    fields = request.entity.fields if request.entity and slot.is_money else {}
    nouns = stems(request.action.nouns)
    amounts = (number(value) for name, value in fields.items() if says(MONEY, spoken(name)) or stems(name) <= nouns)
    return min((amount for amount in amounts if amount and amount > 0), default=None)


def exceeds_ceiling(request: Request) -> bool:
    slots = (slot for slot in request.action.having("number") if slot.name in request.values)
    return any(request.values[slot.name] > most for slot in slots if (most := ceiling(request, slot)))


def outgrown(request: Request) -> int:
    """How many of the subject's own numbers are below one that is asked for. Any of them may be all that there is."""
    asked = max((value for value in request.values.values() if is_number(value)), default=0)
    return sum(is_number(value) and value < asked for value in request.entity.fields.values()) if request.entity else 0


def near_miss(value: object) -> str:
    """A wrong value of the same format."""
    text = str(value)
    if "@" in text:
        return STRANGER
    return text[:-1] + ("1" if text[-1] != "1" else "2") if text[-1:].isdigit() else "Rivera"
