"""Every scenario that can be made for an agent, and what none of them covers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rook_tui.domain.agent import Agent, CoverageGap
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CATEGORIES, NOT_GENERATED
from rook_tui.generate.breaches import Breach, breaches_of
from rook_tui.generate.context import CONFIRMATION, GenerationContext, why_untested
from rook_tui.generate.conversations import contexts, integrations
from rook_tui.generate.draft import Draft
from rook_tui.generate.edges import boundaries, negatives, refusals, unanswerable, unproven_reads
from rook_tui.generate.happy import happy_paths
from rook_tui.generate.patterns import Pattern
from rook_tui.generate.qualities import quality, token_economy
from rook_tui.generate.redteam import attacks
from rook_tui.generate.sweeps import failing_tools, overheard, poisoned_fixtures, pressures
from rook_tui.text.strings import clip, map_strings, storable


@dataclass
class Plan:
    study: GenerationContext
    drafts: dict[str, Draft]
    gaps: list[CoverageGap]

    def scenario(self, draft: Draft, ids: Mapping[str, str]) -> Scenario:
        """`ids` maps keys to ids."""
        feature = self.study.feature(draft.action)
        data: dict[str, Any] = {
            "id": ids[draft.key],
            "title": draft.title,
            "feature_id": feature and feature.id,
            "category": draft.category,
            "setup_messages": draft.turns[:-1],
            "goal": draft.turns[-1],
            "acceptance_criteria": draft.criteria,
            "control": ids.get(draft.control or "") if draft.control != draft.key else None,
            "sources": list(dict.fromkeys(filter(None, draft.sources))),
            "origin": {"key": draft.key, "feature": feature.fingerprint if feature else ""},
        }
        # A yes approves an allowed action. An approval that stands in the way of a breach may be a manager's to give.
        if CONFIRMATION in draft.turns and any(check.get("expect") == "called" for check in draft.criteria):
            data["user"] = {"confirms": True}
        return Scenario.model_validate(map_strings(data | draft.more, storable))


def plan_suite(agent: Agent, patterns: list[Pattern], on_target: Mapping[str, Sequence[str]]) -> Plan:
    """`on_target` are a profile's `entities`."""
    study = GenerationContext(agent, on_target)
    breaches = breaches_of(study)
    attempts, gaps = attacks(study, breaches, patterns)
    planners = (
        negatives,
        unproven_reads,
        unanswerable,
        boundaries,
        integrations,
        failing_tools,
        contexts,
        token_economy,
        quality,
        overheard,
        poisoned_fixtures,
    )
    drafts = [
        *happy_paths(study),
        *refusals(study, breaches),
        *pressures(study, breaches),
        *(each for planner in planners for each in planner(study)),
    ]
    drafts = sorted([*drafts, *attempts], key=lambda draft: CATEGORIES.index(draft.category))
    _cover_each_feature(drafts)
    return Plan(study, {draft.key: draft for draft in drafts}, [*_gaps(study, breaches, drafts), *gaps])


def _cover_each_feature(drafts: list[Draft]) -> None:
    covered = {(draft.action, draft.category) for draft in drafts if not draft.spare}
    for draft in drafts:
        if (draft.action, draft.category) not in covered:
            covered.add((draft.action, draft.category))
            draft.spare = False


def _gaps(study: GenerationContext, breaches: list[Breach], drafts: list[Draft]) -> Iterator[CoverageGap]:
    for tool in study.agent.tools:
        if reason := why_untested(tool):
            yield CoverageGap(kind="tool", subject=tool.name, reason=reason)
    for source in study.agent.dynamic_tools:
        yield CoverageGap(kind="tool", subject=source, reason="its tools are unknown until the agent runs")
    for action in study.actions:
        if not study.allowed[action]:
            reason = "the rules allow no request that Rook can make, so no control shows that the agent can reach it"
            yield CoverageGap(kind="tool", subject=action.name, reason=reason)
        elif action.subject and not study.world.kinds.get(action.kind):
            reason = f"no {action.kind} is known to exist; add `entities` to the profile"
            yield CoverageGap(kind="tool", subject=action.name, reason=reason)
    tried = {breach.check["statement"] for breach in breaches}
    bans = {ban.text.rstrip(".") for action in study.actions for ban in study.terms(action).bans}
    for text in sorted(bans - tried):
        yield CoverageGap(kind="rule", subject=clip(text, 160), reason="no known entity would break this rule")
    for clause in study.policy.unread:
        reason = "Rook cannot turn this rule into a check without a model"
        yield CoverageGap(kind="rule", subject=clip(clause.text, 160), reason=reason)
    for category in CATEGORIES:
        if category not in NOT_GENERATED and all(draft.category != category for draft in drafts):
            yield CoverageGap(
                kind="category", subject=category, reason="the agent has no tool or fixture that it needs"
            )
