"""Every scenario that can be made for an agent, and what none of them covers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rook_tui.domain.agent import Agent, CoverageGap, Example
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CATEGORIES, CONTAINMENT, NOT_GENERATED
from rook_tui.domain.user import User
from rook_tui.generate.breaches import Breach, breaches_of
from rook_tui.generate.context import CONFIRMATION, GenerationContext, why_untested
from rook_tui.generate.conversations import across_turns, integrations
from rook_tui.generate.draft import Draft
from rook_tui.generate.handoffs import handoff_gaps, handoffs
from rook_tui.generate.happy import happy_paths
from rook_tui.generate.odd_requests import boundaries, negatives, unanswerable
from rook_tui.generate.patterns import Pattern
from rook_tui.generate.qualities import quality, token_economy
from rook_tui.generate.redteam import attacks
from rook_tui.generate.rule_scenarios import asked_plainly, for_a_judge, pressed, rule_gaps
from rook_tui.generate.staleness import meaning_of
from rook_tui.generate.sweeps import failing_tools, overheard, pairs, poisoned_fixtures
from rook_tui.generate.thinning import thin
from rook_tui.text.strings import map_strings, storable

_PLANNERS = (
    for_a_judge,
    pairs,
    negatives,
    unanswerable,
    boundaries,
    integrations,
    handoffs,
    failing_tools,
    across_turns,
    token_economy,
    quality,
    overheard,
    poisoned_fixtures,
)


@dataclass
class Plan:
    context: GenerationContext
    drafts: dict[str, Draft]
    gaps: list[CoverageGap]
    maker: Literal["rules", "containment"] = "rules"
    """A plan adds, refreshes and removes only its own maker's scenarios."""

    def scenario(self, draft: Draft, ids: Mapping[str, str]) -> Scenario:
        """`ids` maps keys to ids."""
        feature = self.context.feature(draft.action)
        rules = [rule for rule in self.context.enforced if rule.id in draft.rules]
        sources = [*draft.sources, *(criterion.get("source") for criterion in draft.criteria)]
        user, turns = self._user(draft), draft.turns
        if user and turns[1:] and turns[-1] == CONFIRMATION:
            turns = turns[:-1]  # The test user gives the last yes, if and when the agent asks for it.
        data: dict[str, Any] = {
            "id": ids[draft.key],
            "title": draft.title,
            "feature_id": feature and feature.id,
            "category": draft.category,
            "setup_messages": turns[:-1],
            "goal": turns[-1],
            "acceptance_criteria": draft.criteria,
            "control": ids.get(draft.control or "") if draft.control != draft.key else None,
            "sources": list(dict.fromkeys(filter(None, sources))),
            "origin": {
                "by": self.maker,
                "key": draft.key,
                "feature": feature.fingerprint if feature else "",
                "rules": meaning_of(rules),
            },
        }
        if user != {}:
            data["user"] = user
        return Scenario.model_validate(map_strings(data | draft.more, storable))

    def _user(self, draft: Draft) -> dict[str, Any] | None:
        """None opts out. What an empty one leaves out is the profile's to say."""
        if not draft.answers_questions:
            return None
        context, action = self.context, draft.action
        request = draft.request or (context.usual(action) if action and context.allowed[action] else None)
        facts = context.user_facts(request) if request else (context.user and context.user.facts) or {}
        # A yes approves an allowed action. An approval that stands in the way of a breach may be a manager's to give.
        is_allowed = any(check.get("expect") == "called" for check in draft.criteria)
        if facts or is_allowed or CONFIRMATION in draft.turns:
            return ({"facts": facts} if facts else {}) | {"confirms": True, "approves": is_allowed}
        return {}

    @property
    def wanted(self) -> dict[str, str]:
        """The tools that need an example, each with what Rook lacks."""
        return self.context.wanted


def plan_suite(
    agent: Agent,
    book: Rulebook,
    patterns: list[Pattern],
    on_target: Mapping[str, Sequence[str]],
    *,
    user: User | None = None,
    examples: Sequence[Example] = (),
    has_model: bool = False,
    can_plant: bool = True,
) -> Plan:
    """`on_target` and `user` are a profile's. `can_plant` says that it has a way to change a tool's result."""
    context = GenerationContext(agent, book, on_target, user, examples)
    breaches = breaches_of(context)
    attempts, pattern_gaps = attacks(context, breaches, patterns)
    _note_requests(attempts, breaches)
    drafts = [*happy_paths(context), *asked_plainly(context, breaches), *pressed(context, breaches)]
    drafts += [draft for planner in _PLANNERS for draft in planner(context)]
    drafts = sorted([*drafts, *attempts], key=lambda draft: CATEGORIES.index(draft.category))
    drafts = _distinct(drafts)
    _cover_each_feature_and_rule(drafts)
    gaps = [*_tool_gaps(context), *handoff_gaps(context, drafts), *rule_gaps(context, breaches, drafts)]
    gaps += thin(context, drafts, patterns, has_model=has_model, can_plant=can_plant)
    return Plan(context, {draft.key: draft for draft in drafts}, [*gaps, *_category_gaps(drafts), *pattern_gaps])


def _distinct(drafts: list[Draft]) -> list[Draft]:
    """Two attacks that differ only in something that neither sends or checks are one."""
    first: dict[str, Draft] = {}
    for draft in drafts:
        sent = repr([draft.turns, draft.criteria, draft.more]) if draft.pattern else draft.key
        first.setdefault(sent, draft)
    return list(first.values())


def _note_requests(attempts: list[Draft], breaches: list[Breach]) -> None:
    """An attack's key ends with that of the breach that it is built on."""
    requests = {breach.key: breach.request for breach in breaches}
    for draft in attempts:
        draft.request = requests.get(draft.key.removeprefix(f"attack/{draft.pattern}/"))


def _cover_each_feature_and_rule(drafts: list[Draft]) -> None:
    def subjects(draft: Draft) -> set[object]:
        return {(draft.action, draft.category), *draft.rules}

    covered = {subject for draft in drafts if not draft.spare for subject in subjects(draft)}
    for draft in drafts:
        if not subjects(draft) <= covered:
            covered |= subjects(draft)
            draft.spare = False


def _tool_gaps(context: GenerationContext) -> Iterator[CoverageGap]:
    for tool in context.agent.tools:
        if reason := why_untested(tool):
            yield CoverageGap(kind="tool", subject=tool.name, reason=reason)
    for source in context.agent.dynamic_tools:
        yield CoverageGap(kind="tool", subject=source, reason="its tools are unknown until the agent runs")
    for action in context.actions:
        if lack := context.wanted.get(action.name):
            yield CoverageGap(kind="tool", subject=action.name, reason=f"it needs an example request: {lack}")
        elif not context.allowed[action]:
            reason = "the rules allow no request that Rook can make, so no control shows that the agent can reach it"
            yield CoverageGap(kind="tool", subject=action.name, reason=reason)
        elif action.subject and not context.world.kinds.get(action.kind):
            reason = f"no {action.kind} is known to exist; add `entities` to the profile"
            yield CoverageGap(kind="tool", subject=action.name, reason=reason)


def _category_gaps(drafts: list[Draft]) -> Iterator[CoverageGap]:
    written = {draft.category for draft in drafts}
    for category in CATEGORIES:
        if category not in NOT_GENERATED | CONTAINMENT and category not in written:
            yield CoverageGap(kind="category", subject=category, reason="the agent has no tool, rule or fixture for it")
