"""The test user: a person from the fixtures, with what they know about themselves and about their request."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from rook_tui.domain.agent import Entity
from rook_tui.domain.user import User
from rook_tui.generate.actions import Request
from rook_tui.generate.values import REASON
from rook_tui.generate.words import says, spoken
from rook_tui.generate.world import World
from rook_tui.text.strings import as_text

_IDENTIFIES = r"name|e?mail|phone|zip|postcode|postal code|dob|birth\w*|pin|username"
_ALWAYS_THEIRS = r"e?mail|phone|zip|postcode|dob|birth\w*|pin"


def owner_of(entity: Entity, world: World) -> Entity | None:
    """The person that it is, that it points to, or that lists it."""
    if world.is_person(entity.kind):
        return entity
    linked = (other for other in world.linked(entity) if world.is_person(other.kind))
    holders = (
        person
        for kind, members in world.kinds.items()
        if world.is_person(kind) and world.lists(kind, entity.kind)
        for person in members
        if entity.id in world.listed_by(person)
    )
    return next(linked, None) or next(holders, None)


def identity_of(entity: Entity, world: World) -> dict[str, str]:
    """Who its owner is. A record with no owner of its own kind may hold the details itself, as `guest_name` does."""
    if person := owner_of(entity, world):
        return {_key(person.kind, "id"): person.id} | _details(person, _IDENTIFIES)
    named = {name: value for name, value in _details(entity, "name").items() if world.is_person(spoken(name)[:-5])}
    return named | _details(entity, _ALWAYS_THEIRS)


def _details(entity: Entity, names: str) -> dict[str, str]:
    """Of nested fields, only those of a name or an address: a card's name is not the person's."""
    found: dict[str, str] = {}
    for path, value in entity.fields.items():
        outer, _, name = path.rpartition(".")
        is_own = not outer or says("name|address|contact|profile|customer|user", spoken(outer))
        if (
            is_own
            and type(value) in (str, int)
            and value != ""
            and says(f"(?:{names})(?: number| code| address)?$", spoken(name))
        ):
            found.setdefault(name, str(value))
    return found


def proposed_user(world: World, requests: list[Request]) -> User | None:
    """Whom the prompt says is signed in, or else the person who owns the most of these ordinary requests."""
    subjects = list({id(entity): entity for request in requests if (entity := request.entity)}.values())
    owners = [(entity, owner_of(entity, world)) for entity in subjects]
    counts = Counter(id(owner) for _, owner in owners if owner)
    person = world.user or max((owner for _, owner in owners if owner), key=lambda one: counts[id(one)], default=None)
    owned = [entity for entity, owner in owners if person and owner is person and entity is not person]
    anchor = person or next((entity for entity in subjects if identity_of(entity, world)), None)
    if anchor is None:
        return None
    facts = identity_of(anchor, world)
    for entity in owned if person else [anchor]:
        facts.setdefault(_key(entity.kind, "id"), entity.id)
    return User(facts=facts, confirms=True)


def facts_for(request: Request, stated: list[str], world: World, default: Mapping[str, str]) -> dict[str, str]:
    """What the person who makes this request can tell the agent. `default` is for when no fixture says who they are."""
    known = (identity_of(entity, world) for entity in (request.entity, *request.entities) if entity)
    facts: dict[str, Any] = dict(next((found for found in known if found), default))
    facts |= {name.rpartition(".")[2]: value for name, value in request.proof.items()}
    for slot in (slot for slot in request.action.slots if slot.name in request.values):
        if slot.name in stated or slot.role in ("fact", "text", "entity"):
            is_bare_id = slot.role == "entity" and slot.name == "id"
            facts[_key(slot.kind, "id") if is_bare_id else slot.name] = request.argument(slot.name)
    if request.action.undoes or any(says("reason", spoken(slot.name)) for slot in request.action.slots):
        facts.setdefault("reason", REASON if request.action.undoes else "there has been a mistake")
    return {name: as_text(value) for name, value in facts.items()}


def _key(*parts: str) -> str:
    return spoken(" ".join(parts)).replace(" ", "_")
