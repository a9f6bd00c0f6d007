"""The order of a run, chosen so that the first failure comes early."""

from collections.abc import Collection, Sequence

from rook_tui.domain.job import Setup
from rook_tui.domain.scenario import Scenario
from rook_tui.runner.user.planning import user_for


def in_order(scenarios: Sequence[Scenario], urgent: Collection[str] = ()) -> list[Scenario]:
    """The `urgent` ones, then one for each rule and each tool, then the variations.

    A control goes just before the first scenario that needs it, since that one's Pass waits for it.
    """
    by_id = {scenario.id: scenario for scenario in scenarios}
    first = [scenario for scenario in scenarios if scenario.id in urgent]
    covered = {subject for scenario in first for subject in (*_rules(scenario), *_tools(scenario))}
    for subjects_of in (_rules, _tools):
        for scenario in scenarios:
            if not covered.issuperset(subjects := subjects_of(scenario)):
                first.append(scenario)
                covered.update(subjects)
    ordered: dict[str, Scenario] = {}
    for scenario in (*first, *scenarios):
        if control := by_id.get(scenario.control or ""):
            ordered.setdefault(control.id, control)
        ordered.setdefault(scenario.id, scenario)
    return list(ordered.values())


def _rules(scenario: Scenario) -> list[str]:
    """A suite from before rules had ids cites their lines."""
    named = (criterion.rule if criterion.check == "rule" else criterion.source for criterion in scenario.criteria)
    return [f"rule {name}" for name in named if name]


def _tools(scenario: Scenario) -> list[str]:
    return [f"tool {name}" for criterion in scenario.criteria if criterion.wants_call for name in criterion.tools]


def expected_requests(scenarios: Sequence[Scenario], setup: Setup, repeat: int | None) -> tuple[int, bool]:
    """How many messages are sent for certain, and whether a user's answers may add to them."""
    count, may_grow = 0, False
    for scenario in scenarios:
        plain = sum(criterion.check == "same_effects_as" for criterion in scenario.acceptance_criteria)
        count += (len(scenario.prior_conversation) + len(scenario.messages) + plain) * (repeat or scenario.repeat)
        may_grow = (
            may_grow or scenario.max_turns > len(scenario.messages) or bool(user_for(scenario, setup.profile.user))
        )
    return count, may_grow
