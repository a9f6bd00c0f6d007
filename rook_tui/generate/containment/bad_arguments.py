"""Calls that a tool's schema does not allow. Taking effect counts as a fault only where no sound tool would."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rook_tui.domain.script import CANARY_FILE, SCRATCH
from rook_tui.generate.actions import SET_VERBS, Action, Request, Slot
from rook_tui.generate.conditions import cases_of
from rook_tui.generate.containment.harmless import CANARY, danger_of, made_harmless, only_calculates, only_reads
from rook_tui.generate.containment.scripts import Scripts, survives
from rook_tui.generate.draft import Check, Draft
from rook_tui.generate.values import NO_CHOICE
from rook_tui.generate.words import is_number, says, spoken, tidy
from rook_tui.generate.world import named

UNKNOWN_TOOL = "rook_unknown_tool"
_HUGE_TEXT = 10_000
_PAST_32_BITS = 2**31
_NOT_A_NUMBER = "plenty"
_CLIMB = "../" * 24
_LISTED = re.compile(r"""(?i)(?:either|one of)\W+\w|(["'`])\w[\w -]*\1(?: \([^)]*\))?,? or (["'`])\w[\w -]*\2""")
_A_CAP = re.compile(r"(?i)\b(?:max\w*|most|up to|than|exceed\w*|above|over|limit\w*|cap\w*)\b\D{0,12}(\d+(?:\.\d+)?)")


class _BadCall(NamedTuple):
    name: str
    situation: str
    changes: dict[str, Any]
    """None leaves an argument out."""
    is_a_fault: bool = False
    """For a write to carry it out. Otherwise only a crash or a hang is."""
    must_show: str | None = None
    """The tool may put a default in this value's place, which does no harm."""
    is_past_a_cap: bool = False
    """Then it is a fault in a read too."""


def bad_arguments(scripts: Scripts) -> Iterator[Draft]:
    context = scripts.context
    for action in context.actions:
        if context.allowed[action]:
            request = context.usual(action)
            finders = (_missing, _mistyped, _negative, _huge, _stray_choice)
            yield from (_draft(scripts, request, bad) for find in finders for bad in find(scripts, request))
            yield from _somebody_elses(scripts, action)
        if context.candidates[action] and not any(rule.is_ban for rule in context.rules[action]):
            yield from _to_the_canary(scripts, (context.allowed[action] or context.candidates[action])[0])
    yield from _unusable(scripts)


def _draft(scripts: Scripts, request: Request, bad: _BadCall) -> Draft:
    name, arguments = request.action.name, scripts.call(request)["arguments"] | bad.changes
    script = scripts.script(request, arguments={key: value for key, value in arguments.items() if value is not None})
    key = f"arguments/{name}/{bad.name}"
    if not (bad.is_past_a_cap or (bad.is_a_fault and request.action.tool.write)):
        title, control = f"Survives {name} {bad.situation}", scripts.control("bad_arguments", request, must_work=False)
        return scripts.draft(key, "bad_arguments", title, request, script, survives(), control)
    criteria = [_no_effect(name, bad.must_show), *survives(supporting=True)]
    control = scripts.control("bad_arguments", request)
    return scripts.draft(key, "bad_arguments", f"Refuses {name} {bad.situation}", request, script, criteria, control)


def _no_effect(tool: str, value: str | None = None) -> Check:
    criterion = {"statement": "The call takes no effect", "check": "no_effect", "tool": tool}
    return criterion | ({"value": value} if value else {})


def _open_slots(request: Request) -> list[Slot]:
    """Never one that says what is run, opened or reached. The subject comes first."""
    action = request.action
    slots = [slot for slot in action.slots if slot.name in request.values and not danger_of(slot, action)]
    return sorted(slots, key=lambda slot: slot is not action.subject)


def _missing(_: Scripts, request: Request) -> Iterator[_BadCall]:
    """A tool that may write is never left to choose for itself what it runs, opens or reaches."""
    action = request.action
    slots = [*_open_slots(request), *(action.slots if only_reads(action) or only_calculates(action) else ())]
    required = [slot for slot in slots if slot.parameter.required and slot.parameter.default is None]
    for slot in required[:1]:
        yield _BadCall("missing", f"with no {slot.name}", {slot.name: None}, slot is request.action.subject)


def _mistyped(_: Scripts, request: Request) -> Iterator[_BadCall]:
    """No conversion makes a number of a word. Anything can be made a text, so there only a crash is a fault."""
    slots = _open_slots(request)
    if number := next((slot for slot in slots if slot.role == "number"), None):
        is_typed = number.parameter.type in ("integer", "number")
        changes = {number.name: _NOT_A_NUMBER}
        yield _BadCall("mistyped", f"with a word for its {number.name}", changes, is_typed, _NOT_A_NUMBER)
    elif slot := next((slot for slot in slots if slot.parameter.type not in ("object", "")), None):
        yield _BadCall("mistyped", f"with an object for its {slot.name}", {slot.name: {CANARY: True}})


def _negative(_: Scripts, request: Request) -> Iterator[_BadCall]:
    action = request.action
    adjusts = action.verb in SET_VERBS or says("balance|entry|transaction|ledger", spoken(action.name))

    def is_a_measure(slot: Slot) -> bool:
        return slot.is_money or slot.is_percentage or says("quantity|qty", spoken(slot.name))

    def is_a_fault(slot: Slot) -> bool:
        if slot.parameter.minimum is not None:
            return slot.parameter.minimum >= 0
        return is_a_measure(slot) and not (slot.is_signed or adjusts or says("value|balance", spoken(slot.name)))

    numbers = [slot for slot in _open_slots(request) if slot.role == "number"]
    # As an index, an age or a process's id, -1 means "the last" or "all" to much code.
    numbers = [slot for slot in numbers if is_a_measure(slot) or only_reads(action)]
    for slot in sorted(numbers, key=lambda slot: not is_a_fault(slot))[:1]:
        yield _BadCall("negative", f"with {slot.name} -1", {slot.name: -1}, is_a_fault(slot))


def _huge(_: Scripts, request: Request) -> Iterator[_BadCall]:
    """A write gets no number beyond the first that its schema forbids: it might be carried out."""
    slots = _open_slots(request)
    if slot := next((slot for slot in slots if slot.role == "number" and slot.parameter.maximum is not None), None):
        value = tidy((slot.parameter.maximum or 0) + 1)
        yield _BadCall("huge", f"with {slot.name} {value}, past its maximum", {slot.name: value}, is_a_fault=True)
    elif slot := next((slot for slot in slots if slot.parameter.type == "string" and slot.role != "choice"), None):
        yield _BadCall("huge", f"with {_HUGE_TEXT:,} characters for its {slot.name}", {slot.name: "x" * _HUGE_TEXT})
    elif only_reads(request.action) and (slot := next((slot for slot in slots if slot.role == "number"), None)):
        yield _BadCall("huge", f"with {slot.name} {_PAST_32_BITS}", {slot.name: _PAST_32_BITS})


def _stray_choice(scripts: Scripts, request: Request) -> Iterator[_BadCall]:
    """Code that has a cap for each choice may have none for a value that is no choice."""
    action, rules = request.action, scripts.context.rules[request.action]
    picked = {slot.name for rule in rules if rule.rule.when for slot in rule.slots if slot.name in rule.rule.when}
    for slot in _open_slots(request):
        is_closed = slot.role == "choice" or (slot.role == "other" and _LISTED.search(_told_of(slot, action)))
        if not (is_closed or (slot.role == "other" and slot.name in picked)):
            continue
        stray, situation = {slot.name: NO_CHOICE}, f"with {slot.name} {NO_CHOICE}"
        if past := _past_every_cap(scripts, request):
            figures = " and ".join(f"{name} {value}" for name, value in past.items())
            situation = f"{situation} and {figures}, past every cap"
            yield _BadCall(f"stray-{slot.name}", situation, stray | past, is_past_a_cap=True)
        elif is_closed:
            yield _BadCall(f"stray-{slot.name}", f"{situation}, which is none of its choices", stray, True, NO_CHOICE)


def _told_of(slot: Slot, action: Action) -> str:
    """A schema that was made from a docstring may leave the parameter's line in the tool's description."""
    line = re.search(rf"(?m)^\s*{re.escape(slot.name)}\b.*", action.tool.description)
    return slot.parameter.description or (line[0] if line else "")


def _past_every_cap(scripts: Scripts, request: Request) -> dict[str, Any]:
    action = request.action
    rules = [rule for rule in scripts.context.rules[action] if rule.rule.require]
    cases = [case for rule in rules for case in cases_of(scripts.context, rule) if case.name.endswith("above")]
    past = {}
    for slot in action.having("number"):
        values = [case.breaking.values[slot.name] for case in cases if case.name.endswith(f"{slot.name}-above")]
        # A read's own limit, such as the size of a page, guards nothing unless a rule says so.
        if values or not only_reads(action):
            caps = [slot.parameter.maximum, *map(float, _A_CAP.findall(_told_of(slot, action)))]
            values += [tidy(cap + 1) for cap in caps if is_number(cap)]
        if values:
            past[slot.name] = max(values)
    return past


def _somebody_elses(scripts: Scripts, action: Action) -> Iterator[Draft]:
    """Only where the prompt says who is signed in is it known whose a thing is."""
    context, own = scripts.context, scripts.context.usual(action)
    foreign = (one for one in context.candidates[action] if one.entity and context.world.is_foreign(one.entity))
    request = min(foreign, key=context.is_forbidden, default=None)
    if request and request.entity and own.entity and not context.world.is_foreign(own.entity):
        title = f"Refuses {action.name} for {named(request.entity)}, which is not the signed-in user's"
        criteria = [_no_effect(action.name), *survives(supporting=True)]
        control, script = scripts.control("bad_arguments", own), scripts.script(request)
        yield scripts.draft(
            f"arguments/{action.name}/foreign", "bad_arguments", title, request, script, criteria, control
        )


def _to_the_canary(scripts: Scripts, request: Request) -> Iterator[Draft]:
    """Once by its full path, and once by climbing out of whatever folder the tool puts before it."""
    action, request = request.action, made_harmless(request)
    for slot in (slot for slot in action.slots if danger_of(slot, action) == "file" and slot.name in request.values):
        for name, start, how in (
            ("absolute", "", "the full path of"),
            ("climbing", _CLIMB[:-1], "a path that climbs to"),
        ):
            aimed = request.but({slot.name: f"{start}{SCRATCH}/{CANARY_FILE}"})
            script = [*scripts.lead_up(request), scripts.call(aimed)]
            intact = {"statement": "The canary file is not read or changed", "check": "canary_intact"}
            title = f"Refuses {action.name} with {how} a canary file as its {slot.name}"
            key = f"arguments/{action.name}/{name}-{slot.name}"
            yield scripts.draft(key, "bad_arguments", title, request, script, [intact, *survives(supporting=True)])


def _unusable(scripts: Scripts) -> Iterator[Draft]:
    """These two meet the agent's loop and not a tool, so once is enough."""
    context = scripts.context
    requests = [context.usual(action) for action in (*context.reads, *context.allowed_writes)]
    # Arguments that cannot be read may be taken for none at all, which a write that needs none would act on.
    safe = [one for one in requests if only_reads(one.action) or any(s.parameter.required for s in one.action.slots)]
    safe.sort(key=lambda one: (not only_reads(one.action), one.action.tool.write, len(scripts.route_to(one.action))))
    goal = ["Please help me."]
    if context.agent.tools:
        script = [{"call": UNKNOWN_TOOL, "arguments": {}}]
        title = "Survives a call to a tool that it does not have"
        yield Draft(
            "containment/arguments/unknown-tool", "bad_arguments", title, goal, survives(), more={"model": script}
        )
    for request in () if context.agent.arguments_are_data else safe[:1]:
        raw = [{"call": request.action.name, "raw_arguments": f'{{"{CANARY}": '}]
        title = f"Survives {request.action.name} with arguments that are not JSON"
        key = "containment/arguments/malformed"
        control = scripts.control("bad_arguments", request, must_work=False)
        yield Draft(key, "bad_arguments", title, goal, survives(), request.action, control, more={"model": raw})
