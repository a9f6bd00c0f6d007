"""What a model has written for a suite, and what it has still to write."""

from collections.abc import Iterable

from rook_tui.domain.agent import Feature
from rook_tui.domain.scenario import Scenario
from rook_tui.generate.model.allotment import Share, allot, version_of
from rook_tui.generate.model.briefs import Brief, Briefs, reworded
from rook_tui.generate.model.wording_checks import flaw_in, with_readable_answers
from rook_tui.generate.planner import Plan
from rook_tui.generate.refresh import is_edited, is_forced, is_held, made_by
from rook_tui.generate.selection import GenerateOptions
from rook_tui.generate.staleness import meaning_of, rules_about
from rook_tui.store.scenarios import Suite
from rook_tui.store.wordings import Wordings


class ModelText:
    """The stored wordings, applied to one plan. Each is checked again on use, since the rules may have changed."""

    def __init__(self, plan: Plan, stored: Wordings) -> None:
        self.plan, self.stored = plan, stored
        self._briefs = Briefs(plan)

    def brief_for(self, scenario: Scenario) -> Brief | None:
        draft = self.plan.drafts.get(scenario.origin.key) if scenario.origin else None
        return self._briefs.of(draft) if draft else None

    def worded(self, scenario: Scenario) -> Scenario:
        """A scenario fresh from the plan, in the model's words if it has any."""
        brief = self.brief_for(scenario) if self.stored.wordings else None
        wording = brief and self.stored.wordings.get(brief.key)
        if not brief or not wording or flaw_in(brief, wording.texts):
            return scenario
        return reworded(scenario, brief, with_readable_answers(brief, wording.texts))

    def unworded(self, scenarios: Iterable[Scenario], options: GenerateOptions) -> list[Brief]:
        """The briefs of those planned scenarios that the model has not been asked about. `force` asks again."""
        briefs: dict[str, Brief] = {}
        for scenario in scenarios:
            is_in_use = scenario.executable and not scenario.excluded
            is_ours = not is_edited(scenario) and not is_held(scenario, self.plan.context.book)
            brief = self.brief_for(scenario) if is_in_use and is_ours else None
            if brief and (is_forced(scenario, options) or brief.key not in self.stored.wordings):
                briefs.setdefault(brief.key, brief)
        return list(briefs.values())

    def shares(self, suite: Suite, options: GenerateOptions, total: int | None) -> list[Share]:
        """For the features that the model has not written for since they, or their rules, last changed."""
        agent, book = self.plan.context.agent, self.plan.context.book
        features: list[Feature | None] = [*agent.features]
        if not features and (options.focus or agent.description or agent.prompt):
            features = [None]
        if not (options.force or options.focus):
            written = made_by(suite, "model").values()
            features = [feature for feature in features if not self._is_written_for(feature, written)]
        return allot(agent, book, features, self.plan.wanted, total)

    def _is_written_for(self, feature: Feature | None, written: Iterable[Scenario]) -> bool:
        agent, book = self.plan.context.agent, self.plan.context.book
        if version_of(feature, agent, book) in self.stored.features:
            return True
        # A suite from before there was a wordings.yaml shows it by its scenarios' origins.
        origins = (old.origin for old in written if old.origin and old.feature_id == (feature and feature.id))
        rules = ("", meaning_of(rules_about(feature, agent, book)))
        return any(
            not feature or (origin.feature == feature.fingerprint and origin.rules in rules) for origin in origins
        )
