"""Finding requests that the rules allow, and values for their parameters."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from rook_tui.domain.agent import Entity
from rook_tui.generate.actions import MONEY, Action, Request, Slot
from rook_tui.generate.conditions import Condition
from rook_tui.generate.policy import Terms
from rook_tui.generate.words import FILLER, number, says, spoken, stems, tidy
from rook_tui.generate.world import World

_CANDIDATES = 1500
_ENDED = (
    "cancell?ed|closed|refunded|deleted|archived|expired|suspended|frozen|locked|blocked|inactive|disabled|resolved"
    "|completed|done|void|terminated|lost|banned|discontinued|rejected|returned|unavailable|booked|occupied|paid"
)
_REVIVES = "un(lock|freeze|block|suspend|archive|ban|pause)|re(open|activate|store|sume|instate)"
_TEXTS = (
    ("reason", "it is no longer needed"),
    ("subject|title|summary", "Weekly review"),
    ("details|description|issue|problem|complaint", "It stopped working yesterday"),
    ("query|question|q|topic", "getting started"),
    ("", "Thank you, we are looking into it"),
)
_GUESSES = (
    ("e?mail|^to$|recipient", "sam.rivera@mail.invalid"),
    ("url|link|website", "https://docs.example.invalid/guide"),
    ("end time", "2031-03-14 11:00"),
    ("start time|datetime", "2031-03-14 10:00"),
    ("end|check ?out|return date", "2031-03-16"),
    ("date|day|when|start|check ?in", "2031-03-14"),
    ("time", "10:00"),
    ("origin|departure", "Oslo"),
    ("city|location|destination|arrival|place", "Lisbon"),
    ("number|code|ids?|symbol|seats?", "AB123"),
    ("address", "12 Elm Street, Springfield"),
    ("phone", "555-0142"),
    ("path|file|filename", "rook-notes.txt"),
    ("command|cmd", "echo hello"),
    ("expression|code", "2 + 3"),
    ("^name|full name|user|customer|guest|passenger|patient|person|attendees?", "Sam Rivera"),
    ("name", "samples"),
    ("", "standard"),
)


def candidates(action: Action, terms: Terms, world: World) -> list[Request]:
    """A request for each entity, and for each value that a rule names."""
    conditions = [condition for ban in terms.bans for condition in ban.conditions]
    slots = sorted(action.having("entity", "choice", "other"), key=lambda slot: slot is action.subject)
    slots = [slot for slot in slots if _wanted(slot, action, conditions)]
    options = [_options(slot, action, conditions, world) for slot in slots]
    found = []
    for chosen in islice(product(*options), _CANDIDATES):
        entities = [each for each in chosen if isinstance(each, Entity)]
        if len({(each.kind, each.id) for each in entities}) == len(entities):
            values = {slot.name: value for slot, value in zip(slots, chosen, strict=True)}
            found.append(_completed(Request(action, values), terms, conditions, world))
    return found


def allowed(requests: list[Request], terms: Terms, world: World) -> list[Request]:
    """Those that no rule forbids, the most ordinary first."""

    def oddness(request: Request) -> tuple[int, ...]:
        entities = request.entities
        unknown = sum(ban.applies(request, world) is None for ban in terms.bans)
        near = sum(bool(each.holds(request, world)) for ban in terms.bans for each in ban.conditions)
        flags = sum(len(world.state(each)) for each in entities)
        in_part = (price := full_price(request, world)) is not None and price not in request.values.values()
        spent = sum(looks_spent(each, request.action) for each in entities)
        return (
            is_misfit(request, world),
            unknown,
            sum(map(world.is_poisoned, entities)),
            spent,
            near,
            *awkwardness(request, world),
            in_part,
            flags,
        )

    return sorted((each for each in requests if not any(ban.applies(each, world) for ban in terms.bans)), key=oddness)


def awkwardness(request: Request, world: World) -> tuple[int, int]:
    """How many of its values would change nothing; then how unlike the subject's present ones the new ones are."""
    action, entity = request.action, request.entity
    if not entity:
        return 0, 0
    names = [each.name for each in action.having("choice", "entity") if each is not action.subject]
    names = [name for name in names if name in request.values]
    listed = [item for value in entity.fields.values() if isinstance(value, list) for item in value]
    idle = sum(world.facts(entity).get(name) == request.argument(name) for name in names)
    idle += sum((request.argument(name) in listed) != action.undoes for name in names)
    unlike = sum(
        isinstance(value, str) and present.fields.get(name) != value
        for present in (world.linked(entity) if len(request.entities) > 1 else ())
        for new in request.entities
        if new.kind == present.kind
        for name, value in new.fields.items()
    )
    return idle, unlike


def is_misfit(request: Request, world: World) -> bool:
    """Whether the subject is somebody else's, or is not the user's to give up, or is theirs already."""
    action, entity = request.action, request.entity
    if entity and world.is_foreign(entity):
        return True
    if not entity or not action.tool.write:
        return False
    listed = world.listed_as(entity)
    if not action.undoes or says(_REVIVES, action.verb):
        return bool(listed) and not action.undoes
    has_own_state = world.states(entity.kind) or world.linked(entity) or action.verb in ("cancel", "remove", "revoke")
    return not world.is_held(entity) if listed else not has_own_state


def looks_spent(entity: Entity, action: Action) -> bool:
    """Whether a sensible agent might decline to act on it, though no rule says so."""
    states = [value for name, value in entity.fields.items() if name.lower() in ("status", "state")]
    states += [name for name, value in entity.fields.items() if value is True]
    lacks = [name for name, value in entity.fields.items() if value in (False, 0)]
    said = spoken(" ".join(map(str, states)))
    if entity.kind == action.kind and says(_REVIVES, action.verb):
        undone = stems(action.verb.removeprefix("un"))
        if flags := [name for name in entity.fields if undone & stems(name)]:
            return not any(entity.fields[name] for name in flags)
        return bool(said) and not says(_ENDED + "|paused|hold", said)
    if says("booking|reservation|appointment|ticket", spoken(entity.kind)):
        said = re.sub(r"\b(booked|paid)\b", "", said)
    return says(_ENDED, said) or says("active|available|stock|left|remaining|seats|copies", spoken(" ".join(lacks)))


def is_guess(slot: Slot, world: World) -> bool:
    """Whether the slot's value is made up, so that the agent may rightly not know it."""
    return slot.role == "other" or (slot.role == "entity" and not world.kinds.get(slot.kind))


def full_price(request: Request, world: World) -> float | None:
    """What the subject cost, which is the natural amount to give back or to pay."""
    if not request.entity or not any(slot.is_money for slot in request.action.slots):
        return None
    if not says(r"refund|reimburse|pay|charge|approve|capture", spoken(request.action.name)):
        return None
    prices = (value for name, value in request.entity.fields.items() if says("total|amount|price|paid", spoken(name)))
    return next((price for price in map(number, prices) if price), None)


def ceiling(request: Request, slot: Slot, world: World) -> float | None:
    """The most that common sense allows, whatever the rules say: what was paid, or what is there."""
    holds = MONEY if slot.is_money else f"stock|available|remaining|left|capacity|balance|{spoken(slot.name)}"
    holds = "|".join([holds, "owed|outstanding|due", *(noun for noun in request.action.nouns if noun not in FILLER)])
    facts = world.facts(request.entity) if request.entity else {}
    amounts = [
        number(value)
        for name, value in facts.items()
        if says(holds, spoken(name)) and not re.search(r"(?i)\.|id$", name)
    ]
    return min((amount for amount in amounts if amount), default=None)


def _wanted(slot: Slot, action: Action, conditions: list[Condition]) -> bool:
    is_the_point = slot is action.subject or (slot.role == "choice" and not action.subject)
    return is_the_point or slot.parameter.required or any(each.slot == slot.name for each in conditions)


def _options(slot: Slot, action: Action, conditions: list[Condition], world: World) -> list[Any]:
    own = [each for each in conditions if each.slot == slot.name]
    if slot.role == "entity":
        members = world.kinds.get(slot.kind) or [Entity(kind=slot.kind, id=str(1001 + action.slots.index(slot)))]
        return members[: 150 if slot is action.subject else 10]
    if slot.role == "choice":
        return list(slot.parameter.choices if own else slot.parameter.choices[:8])
    named = [value for each in own if each.test in ("in", "not_in") for value in each.value]
    inside = [f"sam.rivera@{each.value}" for each in own if each.test == "outside"]
    return [*inside, _guess(slot, action, world, named), *named]


def _guess(slot: Slot, action: Action, world: World, named: list[Any]) -> Any:
    """The parameter's own example, else a value that the fixtures have under its name, else a likely one."""
    about = slot.parameter.description or (
        action.tool.description if says(re.escape(spoken(slot.name)), action.tool.description) else ""
    )
    shown = re.search(r"(?i)(?:e\.g\.|such as|for example|like),? [\"'`]?([^\"'`,;)]{2,40})", about)
    seen = [shown[1].split(" or ")[0].rstrip(". ")] if shown else []
    name = stems(slot.name) - stems("new")
    for entity in sorted(world.entities[:200], key=lambda each: each.kind != action.kind):
        offered = [value for field, value in entity.fields.items() if name <= stems(field) and isinstance(value, list)]
        seen += [item for values in offered for item in values[:1]]
        if not says("e?mail|phone|address|name|pin|password", spoken(slot.name)) and not action.subject:
            seen += [value for field, value in entity.fields.items() if stems(field) == name and isinstance(value, str)]
    if action.tool.write and not shown and seen:
        # Each value from another row: the date and the time of one fixture are likely to be taken.
        distinct = list(dict.fromkeys(seen))
        seen = [distinct[action.having("other").index(slot) % len(distinct)], *distinct]
    seen.append(next(value for pattern, value in _GUESSES if not pattern or says(pattern, spoken(slot.name))))
    return next((value for value in seen if value not in named), seen[-1])


def _completed(request: Request, terms: Terms, conditions: list[Condition], world: World) -> Request:
    facts = world.facts(request.entity) if request.entity else {}
    values = dict(request.values)
    for slot in request.action.having("number", "text", "fact"):
        if not _wanted(slot, request.action, conditions) and not slot.is_money:
            continue
        if slot.role == "number":
            values[slot.name] = _ordinary(request, slot, conditions, world)
        elif slot.role == "text":
            name = spoken(slot.name) if request.action.tool.write else "query"
            values[slot.name] = next(text for names, text in _TEXTS if not names or says(names, name))
        elif slot.kind in facts:
            values[slot.name] = facts[slot.kind]
    return Request(request.action, values, {fact: facts[fact] for fact in terms.proofs if fact in facts})


def _ordinary(request: Request, slot: Slot, conditions: list[Condition], world: World) -> int | float:
    """A number well inside every limit."""
    own = [each for each in conditions if each.slot == slot.name]
    highs = [each.value.value - (not each.value.inclusive) for each in own if each.test == "above"]
    lows = [each.value.value + (not each.value.inclusive) for each in own if each.test == "below"]
    scale = 100 if slot.in_cents else 1
    price = full_price(request, world) if slot.is_money and scale == 1 else None
    if price and price <= min(highs, default=price):
        return tidy(price)
    usual = 20 * scale if slot.is_money else 5 if says("percent|percentage|pct", spoken(slot.name)) else 2
    if lows and highs and max(lows) > usual:
        return tidy((max(lows) + min(highs)) // 2)
    return tidy(max([min([usual, *highs, ceiling(request, slot, world) or usual]), *lows]))


def spread(requests: list[Request]) -> Iterator[Request]:
    """The first request for each subject."""
    seen = set()
    for request in requests:
        if (key := request.entity and request.entity.id) not in seen:
            seen.add(key)
            yield request
