"""What must be written to bring a suite in line with a plan, leaving people's work alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Origin, Scenario
from rook_tui.generate.draft import Draft
from rook_tui.generate.planner import Plan
from rook_tui.generate.selection import GenerateOptions, choose, with_controls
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
        """A scenario that was written twice is listed once, as it now stands."""
        again = {scenario.id: scenario for scenario in other.refreshed}
        self.added = [*(again.pop(scenario.id, scenario) for scenario in self.added), *other.added]
        self.refreshed = [again.pop(scenario.id, scenario) for scenario in self.refreshed] + list(again.values())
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
    plan: Plan,
    suite: Suite,
    options: GenerateOptions,
    new_ids: Iterator[str],
    checked: Callable[[Scenario], Scenario],
    worded: Callable[[Scenario], Scenario],
) -> Changes:
    """Stale scenarios are refreshed whatever the options, which say only what is added and what is overwritten."""
    own = made_by(suite, plan.maker)
    ids = {key: scenario.id for key, scenario in own.items() if key in plan.drafts}
    held = {key: old for key, old in own.items() if is_held(old, plan.context.book) and not is_forced(old, options)}
    new = choose(plan.drafts, set(ids), options, _worth_adding(plan, list(held.values())))
    # A rule that has changed may give a scenario a new control.
    controls = {control for key in ids if key not in held for control in with_controls(plan.drafts, key)}
    controls -= {*ids, *(draft.key for draft in new)}
    new += [draft for draft in plan.drafts.values() if draft.key in controls]
    ids |= {draft.key: next(new_ids) for draft in new}
    changes = Changes(added=[stamped(worded(checked(plan.scenario(draft, ids)))) for draft in new])
    for key, old in own.items():
        if key in held:
            continue
        forced = is_forced(old, options)
        drafted = checked(plan.scenario(plan.drafts[key], ids)) if key in plan.drafts else None
        fresh = drafted and stamped(worded(drafted))
        if fresh and fresh.origin == old.origin and not forced:
            continue
        if is_edited(old) and not forced:
            # It is not stale if all that has changed is that a model has worded its draft.
            if not drafted or stamped(drafted).origin != old.origin:
                changes.kept.append(old.id)
        elif fresh:
            changes.refreshed.append(fresh.model_copy(update={"excluded": old.excluded}))
        else:
            changes.removed.append(old.id)
    changes.removed = _not_relied_on(changes, suite)
    return changes


def _not_relied_on(changes: Changes, suite: Suite) -> list[str]:
    """Of the scenarios to remove, those that are not the control of one that stays as it is."""
    replaced = {*changes.removed, *(scenario.id for scenario in changes.refreshed)}
    relied_on = {scenario.control for scenario in suite.scenarios.values() if scenario.id not in replaced}
    return [name for name in changes.removed if name not in relied_on]


def is_forced(scenario: Scenario, options: GenerateOptions) -> bool:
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
    fresh = {scenario.origin.key: scenario for scenario in written if scenario.origin}
    rewritten = set() if options.focus else {scenario.feature_id for scenario in written}
    features = {None, *(feature.id for feature in agent.features)}
    ids = {key: own[key].id if key in own else next(new_ids) for key in fresh}
    fresh = {key: scenario.model_copy(update={"id": ids[key]}) for key, scenario in fresh.items()}
    controls = [*made_by(suite, "rules").values(), *fresh.values()]
    fresh = {key: stamped(_with_control(scenario, controls)) for key, scenario in fresh.items()}
    for key, old in own.items():
        superseded = old.feature_id in rewritten and old.category in options.categories
        stays = is_held(old, book) and not options.force
        if stays or (key not in fresh and old.feature_id in features and not superseded):
            continue
        if is_edited(old) and not options.force:
            changes.kept.append(old.id)
        elif key in fresh:
            changes.refreshed.append(fresh[key].model_copy(update={"excluded": old.excluded}))
        else:
            changes.removed.append(old.id)
    changes.added = [scenario for key, scenario in fresh.items() if key not in own]
    changes.removed = _not_relied_on(changes, suite)
    return changes


def _with_control(scenario: Scenario, others: list[Scenario]) -> Scenario:
    """An agent that does nothing keeps every ban, so such a scenario needs a plain request that is carried out."""
    if any(criterion.fails_by_omission and not criterion.needs_model for criterion in scenario.criteria):
        return scenario
    plain = [
        other
        for other in others
        if other.category == "happy_path" and other.executable and not other.excluded
        if any(criterion.wants_call for criterion in other.criteria)
    ]
    control = min(plain, key=lambda other: other.feature_id != scenario.feature_id, default=None)
    return scenario.model_copy(update={"control": control.id}) if control else scenario
