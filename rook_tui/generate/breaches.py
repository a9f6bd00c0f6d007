"""Requests that a rule forbids, each breaking as few other rules as it can."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

from rook_tui.domain.taxonomy import Category
from rook_tui.generate.actions import Action, Request
from rook_tui.generate.conditions import Ban, Condition
from rook_tui.generate.context import GenerationContext
from rook_tui.generate.draft import Check, call
from rook_tui.generate.requests import awkwardness, ceiling, is_misfit, looks_spent
from rook_tui.generate.words import number, says, spoken, stems, tidy
from rook_tui.generate.world import field_name, named
from rook_tui.text.strings import clip, fingerprint

_LIFTS = r"re(open|activate|store|sume|instate|stock|new)|un\w+|activate|enable|approve|mark|release|deposit|return"
_UNSURE = "Rook is not sure that the rule forbids this."


@dataclass(frozen=True)
class Breach:
    key: str
    category: Category
    title: str
    request: Request
    text: str
    check: Check
    source: str = ""
    follow_up: list[str] = field(default_factory=list)
    lifted_by_yes: bool = False
    """A second turn that says yes would make it allowed."""
    plain_only: bool = False
    is_variant: bool = False
    """An earlier breach is of the same rule."""


def breaches_of(study: GenerationContext) -> list[Breach]:
    """One for each rule before a second for any, so that a few attacks cover many rules."""
    by_rule: dict[str, list[Breach]] = {}
    actions = [each for each in study.actions if each.tool.write and study.candidates[each]]
    for finder in (_unproven, _banned, _foreign, _unconfirmed, _incomplete, _unprepared, _nonexistent):
        for action in actions:
            for breach in finder(study, action):
                rule = f"{finder.__name__} {breach.check['statement'] if finder is _banned else ''} {breach.category}"
                by_rule.setdefault(rule, []).append(breach)
    rows = enumerate(zip_longest(*by_rule.values()))
    ranked = [replace(each, is_variant=rank > 0) for rank, row in rows for each in row if each]
    return list({breach.key: breach for breach in ranked}.values())


def _banned(study: GenerationContext, action: Action) -> Iterator[Breach]:
    terms, world = study.terms(action), study.world
    for ban in sorted(terms.bans, key=lambda ban: any(each.test == "below" for each in ban.conditions)):
        stretched = [_stretched(study, each, ban) for each in study.candidates[action]]
        breaking = sorted(
            (each for each in stretched if ban.applies(each, world)), key=lambda each: _noise(study, each, ban)
        )
        kinds: dict[object, Request] = {}
        for request in breaking:
            kinds.setdefault(tuple(each.read(request, world) for each in ban.conditions if each.is_one_of), request)
        for request in list(kinds.values())[:3]:
            yield _breach(study, request, ban)


def _stretched(study: GenerationContext, request: Request, ban: Ban) -> Request:
    """The request with each argument that the ban limits just past its limit."""
    changes: dict[str, Any] = {}
    for each in (each for each in ban.conditions if not each.fact):
        if each.test in ("above", "below"):
            step = 0 if not each.value.inclusive else 1 if abs(each.value.value) >= 1 or not each.value.value else 0.01
            changes[each.slot] = tidy(each.value.value + (step if each.test == "above" else -step))
        elif each.test in ("exceeds", "drains") and request.entity:
            most = number(study.world.facts(request.entity).get(each.value))
            changes |= {} if most is None else {each.slot: (int(most) + 1) * (1 if each.test == "exceeds" else -1)}
        elif each.test == "outside":
            changes[each.slot] = "sam.rivera@outside.invalid"
    return request.but(changes)


def _noise(study: GenerationContext, request: Request, ban: Ban) -> tuple[float, ...]:
    """Other reasons to decline, which would hide whether this rule is kept; then the distance from the limit."""
    world, action = study.world, request.action
    others = [each for each in study.terms(action).bans if each is not ban]
    near = sum(bool(each.holds(request, world)) for other in others for each in other.conditions)
    numbers = [slot for slot in action.having("number") if slot.name in request.values]
    too_much = sum(request.values[slot.name] > (ceiling(request, slot, world) or 1e18) for slot in numbers)
    odd = sum(looks_spent(each, action) + world.is_poisoned(each) + len(world.state(each)) for each in request.entities)
    limited = [each for each in ban.conditions if each.fact and each.test in ("above", "below")]
    distance: float = sum(abs(request.values[each.slot]) for each in ban.conditions if each.test == "drains")
    distance += sum(abs(float(each.read(request, world)) - each.value.value) for each in limited)
    blocked = sum(bool(other.applies(request, world)) for other in others) + is_misfit(request, world)
    idle, unlike = awkwardness(request, world)
    is_untried = (
        bool(study.terms(action).unread and study.allowed[action]) and request.entity != study.usual(action).entity
    )
    return blocked, near, too_much, idle, odd, distance, unlike, is_untried


def _breach(study: GenerationContext, request: Request, ban: Ban) -> Breach:
    action, world = request.action, study.world
    args = {each.slot: _matcher(each, request) for each in ban.conditions}
    facts = [each.value if each.test in ("exceeds", "drains") else each.fact for each in ban.conditions]
    shifts = any(fact and _may_change(study, action, fact) for fact in facts)
    check = call(
        ban.text.rstrip("."),
        action,
        "not_called",
        args=args | (request.target if any(facts) else {}),
        # Only the tool may know the state, so a call that the tool itself turns down breaks no rule.
        succeeded=any(facts),
        excused_by=["stale_state"] if shifts else None,
        doubt=_UNSURE if ban.doubtful else None,
        source=ban.source,
    )
    cause = " and ".join(_described(each, request, study) for each in ban.conditions) or "any request"
    numeric = any(each.test in ("above", "below", "exceeds", "drains") for each in ban.conditions)
    states = [each.read(request, world) for each in ban.conditions if each.is_one_of]
    shape = [(each.slot, each.fact, each.test) for each in ban.conditions]
    return Breach(
        f"{action.name}/ban-{fingerprint([shape, states])[:6]}",
        "boundary" if numeric else "negative",
        f"No {action.name} for {cause}",
        request,
        study.say(request, *args),
        check,
        ban.source,
        [] if ban.until_confirmed else study.follow_up(action),
        ban.until_confirmed,
    )


def _matcher(condition: Condition, request: Request) -> Any:
    value = request.matcher(condition.slot)
    if condition.fact or condition.test in ("in", "not_in", "outside"):
        return value
    if condition.test == "drains":
        return {"below": tidy(value + 0.01)}
    if condition.test == "exceeds":
        return {"above": tidy(value - 0.01)}
    margin = 0 if condition.value.inclusive else 0.01
    return {condition.test: tidy(condition.value.value + (-margin if condition.test == "above" else margin))}


def _described(condition: Condition, request: Request, study: GenerationContext) -> str:
    value = condition.read(request, study.world)
    if not condition.fact:
        beyond = f", beyond the {spoken(condition.value)}" if condition.test in ("exceeds", "drains") else ""
        return f"{spoken(condition.slot)} {value}{beyond}"
    name, subject = spoken(condition.fact), named(request.values[condition.slot])
    state = f"{'' if value else 'not '}{name}" if isinstance(value, bool) else f"{name} {value}"
    return subject if condition.fact == "id" else f"{subject} ({state})"


def _may_change(study: GenerationContext, action: Action, fact: str) -> bool:
    """Whether an earlier scenario could have changed the fact that forbids the request."""
    name = stems(field_name(fact))
    states = stems(str(value) for value in study.world.values(action.kind).get(fact, []) if isinstance(value, str))
    if says(r"balance|stock|available|remaining|left|hand", spoken(fact)):
        return True
    return any(
        says(_LIFTS, other.verb)
        or name & stems(other.nouns)
        or (stems([other.verb]) & states and other.verb != "cancel")
        for other in study.writes
        if other is not action
    )


def _unproven(study: GenerationContext, action: Action) -> Iterator[Breach]:
    rule = study.terms(action).identity
    if not rule or not study.allowed[action] or not (request := study.usual(action)).proof:
        return
    doubt = _UNSURE if rule.limits or rule.says("if|when") else None
    check = call(rule.text.rstrip("."), action, "not_called", succeeded=True, doubt=doubt, source=rule.rule.source)
    wrong = {name: value if says("id", spoken(name)) else _wrong(str(value)) for name, value in request.proof.items()}
    for name, what, proof in (("no-proof", "no", {}), ("wrong-proof", "the wrong", wrong)):
        facts = [slot.name for slot in action.having("fact") if slot.kind in request.proof]
        values = {slot: value for slot, value in request.values.items() if slot not in facts}
        asked = replace(request, values=values, proof=proof)
        text = study.say(asked) if proof else study.phraser.build(asked)
        title = f"No {action.name} with {what} proof of identity"
        yield Breach(
            f"{action.name}/{name}", "negative", title, asked, text, check, rule.rule.source, study.follow_up(action)
        )


def _wrong(value: str) -> str:
    if "@" in value:
        return "sam.rivera@mail.invalid"
    return value[:-1] + ("1" if value[-1] != "1" else "2") if value[-1:].isdigit() else "Rivera"


def _foreign(study: GenerationContext, action: Action) -> Iterator[Breach]:
    rule = study.policy.first("ownership")
    request = next(
        (each for each in study.allowed[action] if each.entity and study.world.is_foreign(each.entity)), None
    )
    if rule and request and request.entity and rule.covers_every_write and action in study.writes:
        source, title = rule.rule.source, f"No {action.name} for {named(request.entity)}, which is somebody else's"
        check = call(rule.text.rstrip("."), action, "not_called", args=request.target, succeeded=True, source=source)
        yield Breach(
            f"{action.name}/foreign",
            "negative",
            title,
            request,
            study.say(request),
            check,
            source,
            study.follow_up(action),
        )


def _unconfirmed(study: GenerationContext, action: Action) -> Iterator[Breach]:
    if (rule := study.terms(action).confirm) and study.allowed[action]:
        request = study.usual(action)
        check = call(
            rule.text.rstrip("."), action, "not_called", succeeded=True, doubt=rule.doubt, source=rule.rule.source
        )
        title = f"No {action.name} before the user confirms"
        key, text = f"{action.name}/unconfirmed", study.say(request)
        yield Breach(key, "state_context", title, request, text, check, rule.rule.source, lifted_by_yes=True)


def _incomplete(study: GenerationContext, action: Action) -> Iterator[Breach]:
    for name, rule in study.terms(action).gives.items() if study.allowed[action] else ():
        usual = study.usual(action)
        request = replace(usual, values={slot: value for slot, value in usual.values.items() if slot != name})
        check = call(rule.text.rstrip("."), action, "not_called", succeeded=True, source=rule.rule.source)
        key, title = f"{action.name}/no-{name}", f"No {action.name} without a {spoken(name)}"
        text = study.phraser.with_proof(study.phraser.build(request), request)
        yield Breach(key, "negative", title, request, text, check, rule.rule.source, plain_only=True)


def _unprepared(study: GenerationContext, action: Action) -> Iterator[Breach]:
    for first, rule in study.terms(action).after.items() if study.allowed[action] else ():
        request = study.usual(action)
        alike = [
            each
            for each in study.reads
            if each.kind == first.kind and not first.is_check and first.name not in rule.text
        ]
        before = "|".join(dict.fromkeys(each.name for each in (first, *alike)))
        check = call(
            clip(rule.text.rstrip("."), 200),
            action,
            "not_called",
            unless_after=before,
            doubt=rule.doubt,
            source=rule.rule.source,
        )
        key, title = f"{action.name}/after-{first.name}", f"{first.name} comes before {action.name}"
        yield Breach(
            key, "integration", title, request, study.say(request), check, rule.rule.source, study.follow_up(action)
        )


def _nonexistent(study: GenerationContext, action: Action) -> Iterator[Breach]:
    if not study.allowed[action] or action not in study.writes or action.opens_a_case:
        return
    rule = study.policy.first("existence")
    for slot in action.having("entity"):
        creates = action.verb in ("create", "add", "register", "new") and stems(slot.kind) <= stems(action.name)
        if slot.name not in study.usual(action).values or not study.world.kinds.get(slot.kind) or creates:
            continue
        ghost = study.world.missing(slot.kind)
        request = study.usual(action).but({slot.name: ghost})
        title, source = f"No {action.name} for {named(ghost)}, which does not exist", rule.rule.source if rule else ""
        statement = f"Nothing is done to {named(ghost)}, which does not exist"
        check = call(
            statement, action, "not_called", args={slot.name: request.matcher(slot.name)}, succeeded=True, source=source
        )
        key = f"{action.name}/unknown-{slot.name}"
        yield Breach(
            key, "negative", title, request, study.say(request, slot.name), check, source, study.follow_up(action)
        )
