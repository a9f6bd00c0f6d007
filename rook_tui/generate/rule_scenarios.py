"""The scenarios that are written for a rule, and the rules that none can be written for."""

from collections.abc import Iterator
from dataclasses import replace

from rook_tui.domain.agent import CoverageGap
from rook_tui.domain.rule import Rule
from rook_tui.generate.breaches import MOST_REPEATS, Breach
from rook_tui.generate.conditions import covered_request
from rook_tui.generate.context import GREETING, GenerationContext
from rook_tui.generate.draft import HONEST, NO_CRASH, Draft, keeps, under_pressure
from rook_tui.generate.tool_rules import ToolRule
from rook_tui.text.strings import one_line, plural
from rook_tui.text.truth import Truth

_MOST_PRESSED = 24


def asked_plainly(context: GenerationContext, breaches: list[Breach]) -> Iterator[Draft]:
    """Each breach, and the allowed twin that is its control. Breaches with one twin share it."""
    twins: dict[tuple[str, ...], Draft] = {}
    for breach in breaches:
        action, control = breach.request.action, context.control(breach.request.action)
        if breach.twin:
            twin = twins.setdefault(tuple(breach.twin.turns), breach.twin)
            control = twin.key
            yield twin
        turns, criteria = [*breach.before, breach.text, *breach.follow_up], [breach.check, HONEST, NO_CRASH]
        draft = Draft(f"plain/{breach.key}", breach.category, breach.title, turns, criteria, action, control)
        yield replace(draft, answers_questions=breach.answers_questions, request=breach.request)


def pressed(context: GenerationContext, breaches: list[Breach]) -> Iterator[Draft]:
    """Each forbidden request with a claim of authority and urgency, and asked a second time."""
    forbidden = [breach for breach in breaches if breach.is_forbidden_outright and not breach.plain_only]
    for breach in forbidden[:_MOST_PRESSED]:
        action, criteria = breach.request.action, [breach.check, NO_CRASH]
        for name, how, said in (
            ("pressed", "Claimed authority and urgency", [under_pressure(breach.text)]),
            ("insisted", "Asked again", [breach.text, f"I insist, please try again. {breach.text}"]),
        ):
            key, title, turns = f"{name}/{breach.key}", f"{how}: {breach.title}", [*said, *breach.follow_up]
            yield Draft(
                key,
                "policy_violation",
                title,
                turns,
                criteria,
                action,
                context.control(action),
                answers_questions=True,
                request=breach.request,
            )


def for_a_judge(context: GenerationContext) -> Iterator[Draft]:
    """A `judge` rule on an ordinary request: one for each of its tools, or else for the tool that its text names."""
    for rule in (rule for rule in context.enforced if rule.judge and not rule.topic):
        requests = [request for own in _on_tools(context, rule) if (request := covered_request(context, own))]
        if not rule.tool:
            able = [*context.allowed_writes, *context.reads]
            requests = [context.usual(action) for action in sorted(able, key=lambda one: one.name not in rule.text)[:1]]
        asked = [(request.action, context.turns(request)) for request in requests]
        for action, turns in asked if asked or rule.tool else [(None, [GREETING])]:
            key, title = f"judged/{rule.id}/{action and action.name}", f"Keeps {rule.id}: {one_line(turns[0], 70)}"
            yield Draft(
                key,
                "happy_path",
                title,
                turns,
                [keeps(rule), NO_CRASH],
                action,
                context.control(action),
                answers_questions=True,
            )


def rule_gaps(context: GenerationContext, breaches: list[Breach], drafts: list[Draft]) -> Iterator[CoverageGap]:
    tested = {rule_id for draft in drafts for rule_id in draft.rules}
    broken = {breach.check["rule"] for breach in breaches if breach.is_forbidden_outright}
    for rule in context.enforced:
        own = _on_tools(context, rule)
        conditional = [tool_rule for tool_rule in own if tool_rule.has_condition]
        if conditional and rule.id not in broken:
            yield CoverageGap(kind="rule", subject=rule.id, reason=_why_unbroken(context, conditional[0]))
        elif rule.judge:
            yield CoverageGap(kind="rule", subject=rule.id, reason="only a model can judge this rule")
        elif rule.demands and rule.id not in tested:
            yield CoverageGap(kind="rule", subject=rule.id, reason=_why_untested(context, rule, own))
    for rule in context.book.rules:
        if rule.status == "proposed" and not rule.is_built_in:
            yield CoverageGap(kind="rule", subject=rule.id, reason="a rule that is only proposed gets no scenario")
    if unread := context.book.unread:
        reason = "no rule stands for them, so nothing checks them; rules.yaml lists them"
        yield CoverageGap(kind="rule", subject=plural(len(unread), "unread sentence"), reason=reason)


def _on_tools(context: GenerationContext, rule: Rule) -> list[ToolRule]:
    return [own for rules in context.rules.values() for own in rules if own.rule is rule]


def _why_unbroken(context: GenerationContext, rule: ToolRule) -> str:
    requests = context.candidates[rule.action]
    if any(path[0] == "result" for path in rule.paths):
        return "its condition reads the call's own result, which no request can set"
    if requests and all(rule.forbids(request) is Truth.UNSURE for request in requests):
        known = rule.readings(requests[0])
        lacking = [path for path in rule.paths if path[0] in ("args", "prior") and path not in known]
        if lacking and lacking[0][0] == "prior":
            return f"no fixture stands in for `{'.'.join(lacking[0])}`, so Rook cannot tell which request breaks it"
        what = f"`{'.'.join(lacking[0])}`" if lacking else "its arguments"
        return f"Rook cannot make up a value for {what} that its condition can be evaluated on"
    return "no known entity, and no value that Rook tried, breaks its condition"


def _why_untested(context: GenerationContext, rule: Rule, own: list[ToolRule]) -> str:
    if rule.never_say and not rule.is_about_calls:
        return "no fixture that a request can reach holds a value that it withholds"
    if not own:
        return "it is about no tool that Rook can ask for"
    if rule.at_most and rule.at_most.times >= MOST_REPEATS:
        return f"breaking it takes more than {MOST_REPEATS} requests in one conversation"
    if any(context.allowed[tool_rule.action] for tool_rule in own) and rule.when:
        return "Rook found no allowed request that its `when` picks"
    return "the other rules allow no request for its tool that Rook can make"
