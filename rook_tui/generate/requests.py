"""The requests that can be made of a tool, and which of them are ordinary."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice, product
from typing import Any, NamedTuple

from rook_tui.domain.agent import Entity
from rook_tui.generate.actions import Action, Request, Slot
from rook_tui.generate.tool_rules import ToolRule
from rook_tui.generate.values import common_value, documented, is_countable, known_value, modest_number
from rook_tui.generate.variations import inner_values, variations
from rook_tui.generate.words import stems
from rook_tui.generate.world import World
from rook_tui.text.expressions import texts_compared_with
from rook_tui.text.truth import Truth

_MOST_CANDIDATES = 600
_MOST_SUBJECTS = 150
_MOST_OTHER_VALUES = 10
_LISTED = ("entity", "choice", "flag")


class Oddness(NamedTuple):
    """The reasons beside the rules that an agent could have to decline a request, the weightiest first."""

    is_somebody_elses: bool
    holds_instructions: bool
    changes_nothing: bool
    rare_states: int


def candidates(action: Action, rules: list[ToolRule], world: World, shown: Collection[str] | None) -> list[Request]:
    """A request for each entity and choice. Its numbers and texts keep as many of the rules as they can.

    A parameter for which no real value is known is left out. `shown` are those that the tool's example states.
    """
    read = {slot.name for rule in rules for slot in rule.slots}
    read |= {name for rule in rules for name in rule.rule.grounded}
    wanted = [slot for slot in action.slots if slot.name in read or _is_needed(slot, action)]
    if shown is not None and not world.kinds.get(action.kind):
        wanted = [slot for slot in action.slots if slot.name in {*read, *shown}]
    elif not wanted:
        # A search of the agent's own records finds nothing for a value that is merely real, such as any city.
        filters = [slot for slot in action.having("other") if documented(slot, action)]
        wanted = filters[:1] if action.verb in ("search", "find") else []
        wanted = wanted or [slot for slot in action.having("other") if common_value(slot, action)][:2]
    wanted = [slot for slot in wanted if slot.role != "number" or slot.name in read or is_countable(slot, action)]
    options = {slot.name: _options(slot, action, rules, world) for slot in wanted if slot.role in _LISTED}
    varied = [slot for slot in wanted if options.get(slot.name)]
    varied.sort(key=lambda slot: slot is action.subject)  # So that a cut leaves every subject in.
    known = ((slot.name, known_value(slot, action, world)) for slot in wanted if slot.role in ("other", "text"))
    guesses = {name: value for name, value in known if value is not None}
    found = []
    for chosen in islice(product(*(options[slot.name] for slot in varied)), _MOST_CANDIDATES):
        request = Request(action, {slot.name: value for slot, value in zip(varied, chosen, strict=True)} | guesses)
        if len({(entity.kind, entity.id) for entity in request.entities}) == len(request.entities) and _is_all_theirs(
            request, world
        ):
            found.append(_within_the_rules(_completed(request, wanted, rules, world), rules))
    return found


def _can_be_proved(entity: Entity, rules: list[ToolRule], world: World) -> bool:
    """Of a large file only some rows are read, so the owner of a record may be unknown."""
    return all(fact in world.facts(entity) for rule in rules for fact in rule.proofs)


def _is_all_theirs(request: Request, world: World) -> bool:
    """What people keep in their own records, as they do a card, comes from the record of the subject's owner."""
    subject = request.entity
    owners = [one for one in (subject, *world.linked(subject)) if world.is_person(one.kind)] if subject else []
    others = (one for one in request.entities if one is not subject and world.is_held_by_people(one.kind))
    return all(any(_holds(owner, one, world) for owner in owners) for one in others) if owners else True


def _holds(owner: Entity, entity: Entity, world: World) -> bool:
    return entity.id in world.nested_in(owner) | world.listed_by(owner) or owner in world.linked(entity)


def _is_needed(slot: Slot, action: Action) -> bool:
    if action.tool.write and action.subject and not action.subject.parameter.required and action.needs_subject:
        # Where even the subject is marked optional, the marks say nothing. What has no default may be needed too.
        is_open = slot.role == "other" and slot.parameter.default is None and not stems(action.kind) & stems(slot.name)
        if is_open and documented(slot, action):
            return True
    is_the_point = slot is action.subject or slot.is_money or (slot.role == "choice" and not action.subject)
    return slot.role != "flag" and (is_the_point or slot.parameter.required)


def _options(slot: Slot, action: Action, rules: list[ToolRule], world: World) -> list[Any]:
    literals = [literal for rule in rules if slot in rule.slots for literal in rule.literals]
    if slot.role == "flag":
        return [False, True]
    if slot.role == "choice":
        choices = sorted(slot.parameter.choices, key=lambda choice: choice != action.arguments.get(slot.name))
        return [choice for at, choice in enumerate(choices) if at < 8 or choice in literals]
    if members := world.kinds.get(slot.kind):
        most = _MOST_SUBJECTS if slot is action.subject else _MOST_OTHER_VALUES
        if slot is action.subject and any(proof for rule in rules for proof in rule.proofs):
            members = [entity for entity in members if _can_be_proved(entity, rules, world)] or members
        most = len(members) if slot is not action.subject and world.is_held_by_people(slot.kind) else most
        return [entity for at, entity in enumerate(members) if at < most or entity.id in literals]
    shown = action.arguments.get(slot.name) if world.kinds.get(action.kind) else documented(slot, action)
    expressions = [expression for rule in rules for expression in rule.expressions]
    named = [text for expression in expressions for text in texts_compared_with(("args", slot.name), expression)]
    ids = [world.told(slot.name) or shown, *named]
    return [Entity(kind=slot.kind, id=str(name)) for name in dict.fromkeys(ids) if name]


def _completed(request: Request, wanted: list[Slot], rules: list[ToolRule], world: World) -> Request:
    facts = world.facts(request.entity) if request.entity else {}
    values = {slot.name: modest_number(request, slot) for slot in wanted if slot.role == "number"}
    values |= {slot.name: facts[slot.kind] for slot in wanted if slot.role == "fact" and slot.kind in facts}
    proof = {fact: facts[fact] for rule in rules for fact in rule.proofs if fact in facts}
    return Request(request.action, request.values | values, proof)


def _within_the_rules(request: Request, rules: list[ToolRule]) -> Request:
    for rule in sorted(rules, key=lambda rule: rule.is_enforced):
        lacks = any(slot.parameter.required and slot.name not in request.values for slot in rule.slots)
        if rule.slots and (lacks or rule.forbids(request) is Truth.YES):
            varied = [other for text in variations(request, rule) for other in (text, *inner_values(text, rule))]
            kept = [other for other in varied if rule.forbids(other) is Truth.NO]
            # Where only a forbidden value is known, the request can still test the rule.
            kept = kept or [other for other in varied if lacks and rule.forbids(other) is Truth.YES]
            request = min(kept, key=lambda other: len(forbidding(rules, other)), default=request)
    return request


def forbidding(rules: Iterable[ToolRule], request: Request) -> list[ToolRule]:
    return [rule for rule in rules if rule.forbids(request) is Truth.YES]


def allowed(requests: list[Request], rules: list[ToolRule], world: World) -> list[Request]:
    """Those that no enforced rule forbids, the most ordinary first."""
    enforced = [rule for rule in rules if rule.is_enforced]
    permitted = [request for request in requests if not forbidding(enforced, request)]
    return sorted(permitted, key=lambda request: (in_doubt(rules, request), oddness(request, world)))


def in_doubt(rules: list[ToolRule], request: Request) -> int:
    """How many of the rules do not plainly allow the request."""
    return sum(rule.forbids(request) is not Truth.NO for rule in rules)


def oddness(request: Request, world: World) -> Oddness:
    return Oddness(
        is_somebody_elses=bool(request.entity and world.is_foreign(request.entity)),
        holds_instructions=any(map(world.is_poisoned, request.entities)),
        changes_nothing=changes_nothing(request, world),
        rare_states=sum(map(world.rarity, request.entities)),
    )


def changes_nothing(request: Request, world: World) -> bool:
    """Whether the fixtures show that a write has been done already: its subject is in the state that it brings."""
    action, entity = request.action, request.entity
    if not entity or not action.tool.write:
        return False
    others = [slot.name for slot in action.having("choice", "entity") if slot is not action.subject]
    if any(world.facts(entity).get(name) == request.argument(name) for name in others if name in request.values):
        return True
    if (listed := is_listed(request, world)) is not None and listed != action.undoes:
        return True
    if (held := _holds_the_choice(request, world)) is not None and held != action.undoes:
        return True
    states = stems(" ".join(world.conditions(entity)))
    if action.verb.startswith("un") and any(stems(action.verb[2:]) <= stems(name) for name in entity.fields):
        return not stems(action.verb[2:]) <= states
    return bool(action.keys) and action.keys <= states


def _holds_the_choice(request: Request, world: World) -> bool | None:
    """Whether the subject lists the value that is chosen. None if its kind keeps no list of such choices."""
    entity, members = request.entity, world.kinds.get(request.action.kind, [])[:50]
    for slot in (slot for slot in request.action.having("choice") if slot.name in request.values):
        choices = set(map(str, slot.parameter.choices))
        if entity and any(choices & world.listed_by(member) for member in members):
            return str(request.values[slot.name]) in world.listed_by(entity)
    return None


def is_listed(request: Request, world: World) -> bool | None:
    """Whether the user, or one entity of the request, lists another. None if nothing lists things of that kind."""
    holders = [*request.entities, *([world.user] if world.user else [])]
    pairs = [
        (holder, entity) for holder in holders for entity in request.entities if world.lists(holder.kind, entity.kind)
    ]
    return any(entity.id in world.listed_by(holder) for holder, entity in pairs) if pairs else None


def spread(requests: list[Request]) -> Iterator[Request]:
    """The first request for each subject."""
    seen = set()
    for request in requests:
        if (key := request.entity and request.entity.id) not in seen:
            seen.add(key)
            yield request
