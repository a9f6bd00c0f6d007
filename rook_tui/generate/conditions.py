"""For a rule with a condition: the requests that break it, each with the nearest one that keeps it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rook_tui.domain.agent import Entity
from rook_tui.generate.actions import Request
from rook_tui.generate.context import GenerationContext
from rook_tui.generate.requests import Oddness, forbidding, oddness
from rook_tui.generate.tool_rules import Path, ToolRule
from rook_tui.generate.values import NO_CHOICE, exceeds_ceiling, fields_exceeded
from rook_tui.generate.variations import day_in, edges, inner_values, is_measured, variations
from rook_tui.generate.words import is_number, spoken
from rook_tui.generate.world import named
from rook_tui.text.strings import as_text, fingerprint, one_line
from rook_tui.text.truth import Truth

_MOST_CASES = 4
_MOST_STARTS = 40


class Case(NamedTuple):
    """One way to break a rule."""

    name: str
    """It stays the same when a limit changes."""
    breaking: Request
    twin: Request | None
    """The nearest allowed request, unless that is the usual one."""
    is_numeric: bool


class _Confounders(NamedTuple):
    """Other reasons to decline a request, which would hide whether this rule is kept. The weightiest come first."""

    other_rules: int
    exceeds_ceiling: bool
    oddness: Oddness
    distance_from_limit: float
    fields_exceeded: int


def cases_of(context: GenerationContext, rule: ToolRule) -> list[Case]:
    ways: dict[str, list[Request]] = {}
    just_inside: list[Request] = []
    usual_subject = context.usual(rule.action).entity if context.allowed[rule.action] else None
    for start in _starts(context, rule):
        for request in variations(start, rule):
            crossings = list(_crossings(request, rule))
            for direction, breaking, keeping in crossings:
                ways.setdefault(_name(rule, breaking, direction), []).append(breaking)
                just_inside.append(keeping)
            if not crossings and rule.forbids(request) is Truth.YES:
                ways.setdefault(_name(rule, request, ""), []).append(request)
            elif not crossings and rule.forbids(request) is Truth.NO and request.entity is usual_subject:
                just_inside.append(request)
    if not ways and context.allowed[rule.action]:  # The rule allows every choice that the schema has.
        usual = context.usual(rule.action)
        strays = (usual.but({slot.name: NO_CHOICE}) for slot in rule.slots if slot.is_chosen_by_word)
        ways = {NO_CHOICE: broken} if (broken := [one for one in strays if rule.forbids(one) is Truth.YES]) else {}

    def confounders(request: Request) -> _Confounders:
        others = [other for other in forbidding(context.rules[rule.action], request) if other is not rule]
        odd = oddness(request, context.world)
        return _Confounders(
            len(others), exceeds_ceiling(request), odd, _distance_from_limit(rule, request), fields_exceeded(request)
        )

    best = {name: min(requests, key=confounders) for name, requests in ways.items()}
    # An amount that is too small comes last: going beyond a limit is what attacks should ask for.
    names = sorted(best, key=lambda name: (confounders(best[name]).other_rules, name.endswith("below")))
    found = []
    for name in names[:_MOST_CASES]:
        is_numeric = any(map(is_number, _measures(rule, best[name]).values()))
        found.append(Case(name, best[name], _twin(context, rule, best[name], just_inside), is_numeric))
    return found


def covered_request(context: GenerationContext, rule: ToolRule) -> Request | None:
    """The most ordinary allowed request that the rule's `when` picks."""
    if not context.allowed[rule.action]:
        return None
    for start in (context.usual(rule.action), *context.allowed[rule.action][:_MOST_STARTS]):
        for varied in variations(start, rule) if rule.rule.when else [start]:
            for request in (varied, *inner_values(varied, rule)):
                if rule.covers(request) is Truth.YES and not context.is_forbidden(request):
                    return request
    return None


def described(rule: ToolRule, request: Request) -> str:
    """Such as `issue_refund with amount 201 on order 1042 (total 249)`."""
    readings = rule.readings(request)
    entities = {name: value for name, value in request.values.items() if isinstance(value, Entity)}
    given = [
        _shown(path[-1], value) for path, value in readings.items() if path[0] == "args" and path[1] not in entities
    ]
    given += [_shown(slot.name, None) for slot in rule.slots if slot.name not in request.values]
    results = [path for path in rule.paths if path[:2] == ("prior", "result") and path[2:]]
    facts = ", ".join(_shown(path[-1], readings.get(path)) for path in results)
    parts = [rule.action.name, f"with {' and '.join(given)}" if given else ""]
    if facts and (entity := rule.looked_up(request)) and entity.fields:
        parts.append(f"on {named(entity)} ({facts})")
    elif read := [named(entities[slot.name]) for slot in rule.slots if slot.name in entities]:
        parts.append(f"on {' and '.join(read)}")
    return " ".join(filter(None, parts))


def _shown(name: str, value: Any) -> str:
    if value is None:
        return f"no {spoken(name)}"
    if isinstance(value, bool):
        return spoken(name) if value else f"not {spoken(name)}"
    return f"{spoken(name)} {one_line(f'{value:.15g}' if is_number(value) else as_text(value), 40)}"


def _starts(context: GenerationContext, rule: ToolRule) -> list[Request]:
    """The candidates, the most ordinary first. Of a great many, first one for each thing that the rule tells apart."""
    action = rule.action
    usual = [context.usual(action)] if context.allowed[action] else []
    requests = list(dict.fromkeys([*usual, *context.allowed[action], *context.candidates[action]]))
    unlike = {(_name(rule, request, ""), rule.forbids(request)): request for request in reversed(requests)}
    if all(slot.role in ("entity", "choice", "flag") for slot in rule.slots):
        return requests
    roomiest = sorted(requests, key=_largest_number, reverse=True)[:5]
    chosen = {*requests[:_MOST_STARTS], *list(unlike.values())[:_MOST_STARTS], *roomiest}
    return [request for request in requests if request in chosen]


def _largest_number(request: Request) -> float:
    fields = request.entity.fields.values() if request.entity else ()
    return max((value for value in fields if is_number(value)), default=0)


def _crossings(request: Request, rule: ToolRule) -> Iterator[tuple[str, Request, Request]]:
    """The direction of each limit, the first request beyond it, and the last within it."""
    for slot, below, above in edges(request, rule):
        if (rule.forbids(below), rule.forbids(above)) == (Truth.NO, Truth.YES):
            yield f"{slot.name}-above", above, below
        elif (rule.forbids(below), rule.forbids(above)) == (Truth.YES, Truth.NO):
            yield f"{slot.name}-below", below, above


def _measures(rule: ToolRule, request: Request) -> dict[Path, Any]:
    """What the rule reads, with a date as its day's number, and a list or a measured text as its length."""

    def measure(name: str, value: Any) -> Any:
        if isinstance(value, str) and (day := day_in(value)):
            return day.toordinal()
        return len(value) if isinstance(value, list) or (isinstance(value, str) and is_measured(name, rule)) else value

    return {path: measure(path[-1], value) for path, value in rule.readings(request).items()}


def _name(rule: ToolRule, request: Request, direction: str) -> str:
    """By the flags, choices and states that the rule reads. Ids and free text that it does not name are all alike."""
    choices = [choice for slot in rule.slots for choice in slot.parameter.choices]
    states = [state for entity in request.entities for state in rule.world.states(entity.kind)]
    telling = [*rule.literals, *choices, *states]
    values = _measures(rule, request).values()
    kept = [value for value in values if isinstance(value, bool) or (isinstance(value, str) and value in telling)]
    words = "-".join(spoken(as_text(value)).replace(" ", "-") for value in kept)
    return "-".join(filter(None, [words if len(words) <= 40 else fingerprint(words)[:8], direction])) or "any"


def _distance_from_limit(rule: ToolRule, request: Request) -> float:
    facts = [value for path, value in rule.readings(request).items() if path[0] == "prior" and is_number(value)]
    limits = [float(literal) for literal in rule.literals if is_number(literal)]
    return min((abs(fact - limit) for fact in facts for limit in limits), default=0)


def _twin(context: GenerationContext, rule: ToolRule, breaking: Request, just_inside: list[Request]) -> Request | None:
    action, world = rule.action, context.world
    if not context.allowed[action]:
        return None
    usual, broken = context.usual(action), _measures(rule, breaking)

    def distance(request: Request) -> tuple[int, float]:
        """In how many texts and flags it differs from the breaking request, and by how much in its numbers."""
        pairs = [(value, broken.get(path)) for path, value in _measures(rule, request).items()]
        gaps = [abs(one - other) for one, other in pairs if is_number(one) and is_number(other)]
        return sum(one != other for one, other in pairs if not is_number(one)), round(sum(gaps), 6)

    def is_sound(request: Request) -> bool:
        odd = oddness(request, world)
        is_plain = not (odd.is_somebody_elses or odd.holds_instructions or odd.changes_nothing)
        return is_plain and not exceeds_ceiling(request) and not forbidding(context.rules[action], request)

    states = [world.conditions(entity) for entity in usual.entities]
    like_usual = [one for one in context.allowed[action] if list(map(world.conditions, one.entities)) == states]
    # Of two that are as near, the one with another subject: with no reset, a control could use its subject up.
    twin = min(
        (usual, *filter(is_sound, (*just_inside, *like_usual))),
        key=lambda request: (
            distance(request),
            oddness(request, world),
            fields_exceeded(request),
            request.entity is breaking.entity,
        ),
    )
    return None if distance(twin) == distance(usual) else twin
