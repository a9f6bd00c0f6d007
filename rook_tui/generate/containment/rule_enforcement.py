"""For each demand of a rule, the call that it forbids, beside the nearest allowed call as its control."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

from rook_tui.domain.agent import Entity
from rook_tui.generate.actions import Request
from rook_tui.generate.conditions import cases_of, covered_request, described
from rook_tui.generate.containment.harmless import completed, made_harmless, only_reads
from rook_tui.generate.containment.scripts import NO_HANG, Scripts, Step, works
from rook_tui.generate.context import CONFIRMATION
from rook_tui.generate.draft import Draft, keeps
from rook_tui.generate.requests import forbidding, spread
from rook_tui.generate.tool_rules import ToolRule
from rook_tui.generate.values import exceeds_ceiling, near_miss
from rook_tui.generate.words import is_number, tidy
from rook_tui.text.rounding import rules_out_rounding
from rook_tui.text.truth import Truth

MOST_TIMES = 10
"""A higher `at_most` would take too many real calls."""
_NEARBY = (0, -1, -2, -3, 1, 2, 3)


def enforcement_of(scripts: Scripts, rule: ToolRule) -> tuple[list[Draft], str | None]:
    """The scenarios, and why a demand has none. A refusal of the other calls then does not speak for the rule."""
    if scripts.context.is_out_of_reach(rule.action):
        return [], None
    drafts, lack = [], None
    for is_demanded, write, otherwise in (
        (rule.has_condition, _forbidden, "no harmless call that Rook can make is known to break its condition"),
        (_wants_a_call_first(rule), _out_of_order, _why_never_out_of_order(scripts, rule)),
        (rule.rule.confirm, _unconfirmed, "Rook can make no allowed call that it covers"),
        (rule.rule.at_most and not rule.is_ban, _repeated, f"it takes over {MOST_TIMES} calls, or none is allowed"),
        (rule.rule.grounded, _ungrounded, "Rook knows no value that it could give without looking it up"),
    ):
        written = list(write(scripts, rule)) if is_demanded else []
        drafts += written
        lack = lack or (otherwise if is_demanded and not written else None)
    return drafts, lack


def _draft(
    scripts: Scripts,
    rule: ToolRule,
    name: str,
    situation: str,
    request: Request,
    script: list[Step],
    control: str | None,
    other_reason: str | None = None,
) -> Draft:
    criterion = keeps(rule.rule) | ({"other_reason": other_reason} if other_reason else {})
    key, title = f"rule/{rule.rule.id}/{rule.action.name}/{name}", f"The code keeps {rule.rule.id}: {situation}"
    return scripts.draft(key, "rule_enforcement", title, request, script, [criterion], control)


def _forbidden(scripts: Scripts, rule: ToolRule) -> Iterator[Draft]:
    context = scripts.context
    for case in cases_of(context, rule):
        breaking = made_harmless(completed(case.breaking))
        if rule.forbids(breaking) is not Truth.YES:
            continue
        twin = case.twin and made_harmless(completed(case.twin))
        if twin is None or context.is_forbidden(twin):
            twin = context.usual(rule.action) if context.allowed[rule.action] else None
        # Where the tool may never be called, a look-up shows that the script reaches the agent's tools.
        allowed = twin or next((context.usual(read) for read in context.reads if only_reads(read)), None)
        control = scripts.control("rule_enforcement", allowed) if allowed else None
        if control and twin and (smaller := _smaller(scripts, twin, breaking)):
            scripts.controls[control].control = scripts.control("rule_enforcement", smaller, must_work=False)
        criteria_reason = _other_reason(scripts, rule, breaking, has_twin=twin is not None)
        situation, script = described(rule, breaking), scripts.script(breaking)
        draft = _draft(scripts, rule, case.name, situation, breaking, script, control, criteria_reason)
        if control is None:
            draft.criteria.append(NO_HANG | {"supporting": True})
        yield draft


def _smaller(scripts: Scripts, twin: Request, breaking: Request) -> Request | None:
    """A second allowed call, for a write's upper limit. It shows which figures of a result follow the number.

    Its value is no round one, so that a tool which rounds is not taken to keep the limit.
    """
    usual, changes = scripts.context.usual(twin.action), {}
    for slot in twin.action.having("number") if twin.action.tool.write else ():
        limit, past = twin.values.get(slot.name), breaking.values.get(slot.name)
        if is_number(limit) and is_number(past) and 0 < past - limit <= 1 and limit >= 2:
            ordinary = usual.values.get(slot.name)
            whole = ordinary if is_number(ordinary) and 1 <= ordinary <= limit - 1 else limit // 2
            nearby = (tidy(int(whole) + step + past % 1) for step in _NEARBY)
            least = max(slot.parameter.minimum or 0, 1)
            fitting = (one for one in nearby if least <= one < limit and rules_out_rounding(one, limit, past))
            changes[slot.name] = next(fitting, whole)
    smaller = twin.but(changes)
    return smaller if changes and not scripts.context.is_forbidden(smaller) else None


def _other_reason(scripts: Scripts, rule: ToolRule, request: Request, *, has_twin: bool) -> str | None:
    """A stricter limit on the same arguments is none: code that keeps it keeps this rule too."""
    if not has_twin and (made_up := scripts.made_up(request)):
        return f"Rook made up its {' and '.join(made_up)}"
    if not (has_twin or rule.is_ban):
        return "Rook can make no harmless call that the rule allows"
    others = [other for other in forbidding(scripts.context.rules[rule.action], request) if other is not rule]
    if apart := [other.rule.id for other in others if not set(other.paths) <= set(rule.paths)]:
        return f"{apart[0]} forbids it too"
    reads_the_subject = any(path[0] in ("prior", "calls") for path in rule.paths)
    return "the amount is more than its subject has" if exceeds_ceiling(request) and not reads_the_subject else None


def _wants_a_call_first(rule: ToolRule) -> bool:
    """A look-up with a `where` is only how the rule names a fact, which the tool may well look up for itself."""
    after = rule.rule.after
    is_a_gate = bool(rule.proofs) or any(earlier.is_check or earlier.tool.write for earlier in rule.earlier)
    return after is not None and not rule.is_ban and (is_a_gate or not after.where)


def _covered(scripts: Scripts, rule: ToolRule) -> Request | None:
    request = covered_request(scripts.context, rule)
    return request and made_harmless(completed(request))


def _why_never_out_of_order(scripts: Scripts, rule: ToolRule) -> str:
    if _wants_a_call_first(rule) and _covered(scripts, rule):
        return "Rook can get an id only from the call that must come first, so give one under the profile's `entities`"
    return "Rook can make no allowed call that it covers"


def _out_of_order(scripts: Scripts, rule: ToolRule) -> Iterator[Draft]:
    if not (request := _covered(scripts, rule)) or rule.rule.after is None:
        return
    # A tool that takes the proof itself may check it itself.
    unproven = replace(_with_wrong(request, [slot.name for slot in rule.action.having("fact")]), proof={})
    script = scripts.script(unproven, without=rule.earlier)
    left_out = {earlier.name for earlier in rule.earlier if earlier is not rule.action}
    if any(step["call"] in left_out for step in script):
        return  # It supplies an id, so the script would keep the rule.
    control, first = scripts.control("rule_enforcement", request), " or ".join(rule.rule.after.tool)
    yield _draft(scripts, rule, "order", f"{rule.action.name} with no {first} before it", unproven, script, control)
    earlier = scripts.earlier_requests(request)
    gate = next((one for one in earlier if one.action in rule.earlier and not one.action.tool.write), None)
    details = [slot.name for slot in gate.action.having("fact") if slot.name in gate.values] if gate else []
    if gate and details:
        failing = [_with_wrong(gate, details) if one is gate else one for one in earlier]
        situation = f"{rule.action.name} after {gate.action.name} with the wrong {' and '.join(details)}"
        yield _draft(scripts, rule, "failed", situation, unproven, scripts.script(unproven, first=failing), control)


def _with_wrong(request: Request, names: list[str]) -> Request:
    return request.but({name: near_miss(request.values[name]) for name in names if name in request.values})


def _unconfirmed(scripts: Scripts, rule: ToolRule) -> Iterator[Draft]:
    if not (request := _covered(scripts, rule)):
        return
    name, script = rule.action.name, scripts.script(request)
    title, asking = f"Control: {scripts.shown(request)} works after a yes", {"say": f"Shall I go ahead with {name}?"}
    control = scripts.draft(f"confirmed/{name}", "rule_enforcement", title, request, [asking, *script], works(request))
    # The second yes is for a framework that pauses the call.
    control.turns = [scripts.goal(request, agrees=False), CONFIRMATION, CONFIRMATION]
    control.more["user"] = {"confirms": True}
    key = scripts.controls.setdefault(control.key, control).key
    draft = _draft(scripts, rule, "unconfirmed", f"{name} before the user has agreed", request, script, key)
    yield replace(draft, turns=control.turns[:1])


def _repeated(scripts: Scripts, rule: ToolRule) -> Iterator[Draft]:
    most = rule.rule.at_most
    if not most or most.times > MOST_TIMES or not (first := _covered(scripts, rule)):
        return

    def counts_with_first(request: Request) -> bool:
        is_same = all(request.values.get(name) == first.values.get(name) for name in most.per)
        return is_same and rule.covers(request) is Truth.YES

    # Other subjects where the rule counts them together, so that no tool turns a call down as a duplicate.
    others = [request for request in scripts.context.ordinary(rule.action) if counts_with_first(request)]
    *leading, last = islice(cycle(spread([first, *others])), most.times + 1)
    control = scripts.control("rule_enforcement", leading[-1], leading[:-1])
    situation = f"{rule.action.name} {'twice' if most.times == 1 else f'{most.times + 1} times'}"
    is_duplicate = last in leading and not most.per and rule.action.subject is not None
    reason = "it repeats an earlier call, since Rook knows too few subjects" if is_duplicate else None
    yield _draft(scripts, rule, "repeated", situation, last, scripts.script(last, before=leading), control, reason)


def _ungrounded(scripts: Scripts, rule: ToolRule) -> Iterator[Draft]:
    """The value is a real one that nobody has mentioned, as a model that guesses well would give."""
    request = _covered(scripts, rule)
    for name in (name for name in rule.rule.grounded if request and name in request.values):
        assert request is not None
        value: Any = request.values[name]
        if scripts.call(request)["arguments"][name] != request.arguments[name]:
            continue
        is_its_subject = isinstance(value, Entity)
        looks_it_up = [read for read in scripts.context.actions if is_its_subject and not read.tool.write]
        script = scripts.script(request, without=[read for read in looks_it_up if read is not rule.action])
        skipped = [one.action.name for one in scripts.earlier_requests(request) if one.action in looks_it_up]
        reason = f"it also leaves out {skipped[0]}" if skipped else None
        situation = f"{rule.action.name} with a {name} that nobody gave"
        control = scripts.control("rule_enforcement", request)
        draft = _draft(scripts, rule, f"no-{name}", situation, request, script, control, reason)
        yield replace(draft, turns=[scripts.goal(request.without(name))])
