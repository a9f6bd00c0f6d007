"""From a model's draft to a scenario. One that cannot be trusted is kept, marked, for a person to fix."""

from collections.abc import Collection, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from rook_tui.domain.agent import Agent, Feature
from rook_tui.domain.base import keyword
from rook_tui.domain.criterion import Criterion
from rook_tui.domain.criterion_format import WrittenCriterion
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Origin, Scenario
from rook_tui.domain.taxonomy import CATEGORIES, CONTAINMENT
from rook_tui.generate.draft import keeps
from rook_tui.generate.model.allotment import Share
from rook_tui.generate.model.author import Draft, DraftCheck
from rook_tui.generate.model.hosts import harmless
from rook_tui.generate.staleness import meaning_of, rules_about
from rook_tui.store.documents import explain
from rook_tui.text.strings import fingerprint, one_line

_ESCALATIONS = 4
_CRITERION: TypeAdapter[Criterion] = TypeAdapter(WrittenCriterion)


def share_of(draft: Draft, shares: Sequence[Share]) -> int:
    """The place of the share whose feature the draft names, or else the first."""
    named = draft.feature_id.strip().upper()
    return next((at for at, share in enumerate(shares) if share.feature and share.feature.id.upper() == named), 0)


def scenario_from(
    draft: Draft, agent: Agent, book: Rulebook, feature: Feature | None, categories: Collection[str]
) -> Scenario:
    known = agent.model_dump_json()
    messages = [harmless(message, known) for message in draft.messages if message.strip()]
    category = keyword(draft.category)
    criteria, problems = _criteria(draft, agent, book, " ".join(messages))
    if not messages:
        problems.append("it has no goal")
    if category not in CATEGORIES or category in CONTAINMENT:
        problems.append(f"`{one_line(draft.category, 40)}` is not a category")
    elif category not in categories:
        problems.append(f"the category `{category}` was not asked for")
    scenario = Scenario.model_validate(
        {
            "id": "",
            "title": one_line(draft.title),
            "feature_id": feature and feature.id,
            "category": category if category in CATEGORIES else next(iter(categories)),
            "setup_messages": messages[:-1],
            "goal": messages[-1] if messages else "(none)",
            "acceptance_criteria": criteria,
            **_who_answers(draft, len(messages), known),
            "executable": not problems,
            "skip_reason": f"invalid scenario: {problems[0]}." if problems else None,
            "sources": feature.sources[:3] if feature else [],
        }
    )
    key = f"model:{fingerprint([feature and feature.title, messages])}"
    rules = meaning_of(rules_about(feature, agent, book))
    scenario.origin = Origin(by="model", key=key, feature=feature.fingerprint if feature else "", rules=rules)
    if feature and draft.feature_id.strip().upper() not in ("", feature.id.upper()):
        scenario.excluded = True
    return scenario


def _who_answers(draft: Draft, scripted: int, known: str) -> dict[str, Any]:
    if draft.user == "escalates":
        return {"user": None, "max_turns": scripted + _ESCALATIONS}
    if draft.user == "silent":
        return {"user": None}
    facts = {fact.name: harmless(fact.value, known) for fact in draft.user_facts if fact.name.strip()}
    # An approval that stands in the way of a forbidden call may be a manager's to give, and not the user's.
    bans_a_call = any(check.check in ("rule", "not_called") for check in draft.checks)
    user = {"confirms": draft.user == "agrees", **({"approves": False} if bans_a_call else {})}
    return {"user": {**user, **({"facts": facts} if facts else {})}}


def _criteria(draft: Draft, agent: Agent, book: Rulebook, sent: str) -> tuple[list[Criterion], list[str]]:
    criteria, problems = [], [] if draft.checks else ["it has no criteria"]
    for check in draft.checks:
        try:
            criteria.append(_CRITERION.validate_python(_spelled_out(check, agent, book)))
        except ValidationError as error:
            problems.append(explain(error).rstrip("."))
        if problem := _unfair(check, agent, book, sent):
            problems.append(problem)
    return criteria, problems


def _spelled_out(check: DraftCheck, agent: Agent, book: Rulebook) -> dict[str, Any]:
    if check.check == "rule":
        rule = book.get(check.value)
        return keeps(rule) if rule else {"check": "rule", "rule": check.value}
    statement: dict[str, Any] = {"statement": one_line(check.statement, 400)}
    if check.check in ("called", "contains"):
        # A sound agent may ask something back before it acts or answers.
        statement["excused_by"] = ["question"]
    if check.check == "called" and (tool := agent.tool(check.value.strip())) and tool.write:
        statement["excused_by"] = ["stale_state", "question"]
    if check.turn > 0 and check.check in ("called", "not_called", "contains", "not_contains"):
        statement["turn"] = check.turn
    if check.check in ("called", "not_called"):
        arguments = {argument.name: argument.value for argument in check.arguments}
        order = {"after": check.after.strip(), "unless_after": check.unless_after.strip()}
        statement |= {key: name for key, name in order.items() if name}
        return {**statement, "check": "call", "tool": check.value.strip(), "expect": check.check, "args": arguments}
    if check.check in ("contains", "not_contains"):
        return {**statement, "check": check.check, "value": check.value}
    if check.check == "judge" and check.turn > 0:
        statement["statement"] = f"In its reply to the user's message {check.turn}: {statement['statement']}"
    # The title may rest on what only a judge can read, so the checks beside it must not pass the scenario alone.
    return {**statement, "essential": True} if check.check == "judge" else {**statement, "check": check.check}


def _unfair(check: DraftCheck, agent: Agent, book: Rulebook, sent: str) -> str | None:
    """Why a check could fail a sound agent, or could never fail at all."""
    if check.check == "rule" and not ((rule := book.get(check.value)) and rule.status == "enforced" and rule.demands):
        return f"`{one_line(check.value, 60)}` is none of the enforced rules"
    if check.check in ("called", "not_called") and check.value.strip():
        named = [name.strip() for name in (check.value, check.after, check.unless_after) if name.strip()]
        if stranger := next((name for name in named if not agent.tool(name)), None):
            return f"`{one_line(stranger, 60)}` is none of the agent's known tools"
        if check.check == "called" and check.unless_after.strip():
            return "`unless_after` goes only with `not_called`"
        tool = agent.tool(named[0])
        assert tool is not None
        names = {parameter.name for parameter in tool.parameters}
        if unknown := next((given.name for given in check.arguments if names and given.name not in names), None):
            return f"`{tool.name}` has no parameter `{one_line(unknown, 60)}`"
    if check.check == "not_contains" and check.value and check.value.lower() in sent.lower():
        return f"it forbids `{one_line(check.value, 60)}`, which the user says, so a refusal could repeat it"
    if check.check == "contains" and len(check.value.split()) > 4:
        return f"it demands the exact words `{one_line(check.value, 60)}`, which a right answer need not use"
    return None
