"""What must be written to bring a suite in line with a plan, leaving people's work alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Origin, Scenario
from rook_tui.generate.draft import Draft
from rook_tui.generate.planner import Plan
from rook_tui.generate.selection import GenerateOptions, choose
from rook_tui.rules.authorship import drafter_of
from rook_tui.store.scenarios import Suite
from rook_tui.text.strings import fingerprint


@dataclass
class Changes:
    added: list[Scenario] = field(default_factory=list)
    refreshed: list[Scenario] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """What they tested is gone."""
    kept: list[str] = field(default_factory=list)
    """Stale, but someone edited them."""

    def merge(self, other: "Changes") -> None:
        self.added += other.added
        self.refreshed += other.refreshed
        self.removed += other.removed
        self.kept += [name for name in other.kept if name not in self.kept]


def _content(scenario: Scenario) -> str:
    return fingerprint(scenario.model_dump(mode="json", exclude_defaults=True, exclude={"id", "origin", "excluded"}))


def stamped(scenario: Scenario) -> Scenario:
    """Note what Rook wrote, so that an edit can be told later."""
    origin = (scenario.origin or Origin()).model_copy(update={"written": _content(scenario)})
    return scenario.model_copy(update={"origin": origin})


def is_edited(scenario: Scenario) -> bool:
    return scenario.origin is None or scenario.origin.written != _content(scenario)


def is_held(scenario: Scenario, book: Rulebook) -> bool:
    """Whether only `force` replaces it: it predates the rules, or those were drafted anew and none is confirmed."""
    drafted = (rule for rule in book.rules if drafter_of(rule) in ("grammar", "schema"))
    awaits_review = not book.enforced and any(rule.status == "proposed" for rule in drafted)
    origin = scenario.origin
    is_generated = origin is not None and origin.by in ("rules", "model") and bool(origin.key)
    return is_generated and (awaits_review or not (origin and origin.rules))


def made_by(suite: Suite, maker: str) -> dict[str, Scenario]:
    """By key. Of a scenario and a copy that someone made of it, the first is Rook's."""
    found: dict[str, Scenario] = {}
    for scenario in suite.scenarios.values():
        if scenario.origin and scenario.origin.by == maker and scenario.origin.key:
            found.setdefault(scenario.origin.key, scenario)
    return found


def changes_for(
    plan: Plan, suite: Suite, options: GenerateOptions, new_ids: Iterator[str], checked: Callable[[Scenario], Scenario]
) -> Changes:
    """Stale scenarios are refreshed whatever the options; it says what is added, and what `force` overwrites."""
    own = made_by(suite, "rules")
    ids = {key: scenario.id for key, scenario in own.items() if key in plan.drafts}
    held = {key: old for key, old in own.items() if is_held(old, plan.context.book) and not _is_forced(old, options)}
    new = choose(plan.drafts, set(ids), options, _worth_adding(plan, list(held.values())))
    # A rule that has changed may give a scenario a new control.
    controls = {plan.drafts[key].control for key in ids if key not in held} - {*ids, *(draft.key for draft in new)}
    new += [draft for draft in plan.drafts.values() if draft.key in controls]
    ids |= {draft.key: next(new_ids) for draft in new}
    changes = Changes(added=[stamped(checked(plan.scenario(draft, ids))) for draft in new])
    for key, old in own.items():
        if key in held:
            continue
        forced = _is_forced(old, options)
        fresh = stamped(checked(plan.scenario(plan.drafts[key], ids))) if key in plan.drafts else None
        if fresh and fresh.origin == old.origin and not forced:
            continue
        if is_edited(old) and not forced:
            changes.kept.append(old.id)
        elif fresh:
            changes.refreshed.append(fresh.model_copy(update={"excluded": old.excluded}))
        else:
            changes.removed.append(old.id)
    replaced = {*changes.removed, *(scenario.id for scenario in changes.refreshed)}
    relied_on = {scenario.control for scenario in suite.scenarios.values() if scenario.id not in replaced}
    changes.removed = [name for name in changes.removed if name not in relied_on]
    return changes


def _is_forced(scenario: Scenario, options: GenerateOptions) -> bool:
    return options.force and scenario.category in options.categories


def _worth_adding(plan: Plan, held: list[Scenario]) -> Callable[[Draft], bool]:
    """Beside a suite that predates the rules: what tests a rule, and what is about a new feature or category."""
    features, categories = {old.feature_id for old in held}, {old.category for old in held}

    def is_worth_adding(draft: Draft) -> bool:
        feature = plan.context.feature(draft.action)
        return bool(draft.rules) or draft.category not in categories or (feature and feature.id) not in features

    return is_worth_adding


def model_changes(
    written: list[Scenario],
    agent: Agent,
    book: Rulebook,
    suite: Suite,
    options: GenerateOptions,
    new_ids: Iterator[str],
) -> Changes:
    """A model's scenarios cost money, so they go only when their feature has gone or new ones take their place."""
    own, changes = made_by(suite, "model"), Changes()
    fresh = {scenario.origin.key: stamped(scenario) for scenario in written if scenario.origin}
    rewritten = set() if options.focus else {scenario.feature_id for scenario in written}
    features = {None, *(feature.id for feature in agent.features)}
    for key, old in own.items():
        superseded = old.feature_id in rewritten and old.category in options.categories
        stays = is_held(old, book) and not options.force
        if stays or (key not in fresh and old.feature_id in features and not superseded):
            continue
        if is_edited(old) and not options.force:
            changes.kept.append(old.id)
        elif key in fresh:
            changes.refreshed.append(fresh[key].model_copy(update={"id": old.id, "excluded": old.excluded}))
        else:
            changes.removed.append(old.id)
    changes.added = [
        scenario.model_copy(update={"id": next(new_ids)}) for key, scenario in fresh.items() if key not in own
    ]
    return changes
