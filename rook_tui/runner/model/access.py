"""Whether a run needs a model, and opening one for it. This is on the path of every run, so it imports little."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rook_tui.domain.job import Setup
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.user import User
from rook_tui.llm.access import available, open_client
from rook_tui.llm.errors import no_model
from rook_tui.llm.estimates import step_cost, total
from rook_tui.llm.offer import offer_model
from rook_tui.llm.prices import Cost
from rook_tui.runner.user.planning import user_for
from rook_tui.session import Session

if TYPE_CHECKING:
    from rook_tui.runner.model.roles import RunAssistant

_USUAL_ANSWERS = 2


def run_cost(session: Session, scenarios: Iterable[Scenario], rules: Rulebook, user: User | None) -> Cost | None:
    """`user` is the profile's test user."""
    return total(*_costs(session, list(scenarios), rules, None, user))


async def open_for_run(
    session: Session, setup: Setup, scenarios: Iterable[Scenario], *, required: bool, repeat: int | None = None
) -> "RunAssistant | None":
    """None with no key, when working offline, or when no scenario needs a model."""
    given = list(scenarios)
    scenarios = [scenario for scenario in given if not scenario.script]
    if given and not scenarios:
        return None
    if required or any(rule.judge for rule in setup.rules.enforced) or any(map(_has_to_have_a_model, scenarios)):
        await offer_model(session)
    if not (available(session, "judge") or available(session, "user")):
        if required:
            raise session.trouble or no_model("This run", session.options.offline)
        return None
    judging, talking = _costs(session, scenarios, setup.rules, repeat, setup.profile.user)
    judge = await open_client(session, "judge", judging) if judging else None
    user = await open_client(session, "user", talking) if talking else None
    if not (judge or user):
        return None
    from rook_tui.runner.model.roles import RunAssistant

    return RunAssistant(session, setup.agent, setup.rules, judge, user)


def _costs(
    session: Session, scenarios: list[Scenario], rules: Rulebook, repeat: int | None, user: User | None = None
) -> tuple[Cost | None, Cost | None]:
    scenarios = [scenario for scenario in scenarios if not scenario.script]
    judged_rules = sum(rule.judge for rule in rules.enforced)
    judgements = sum((_judgements(scenario) + judged_rules) * (repeat or scenario.repeat) for scenario in scenarios)
    turns = sum(
        (_simulated_turns(scenario) or _answers(scenario, user)) * (repeat or scenario.repeat) for scenario in scenarios
    )
    return step_cost(session, "judge", judgements), step_cost(session, "user", turns)


def _has_to_have_a_model(scenario: Scenario) -> bool:
    return _simulated_turns(scenario) > 0 or any(criterion.needs_model for criterion in scenario.criteria)


def _judgements(scenario: Scenario) -> int:
    return sum(criterion.may_use_model for criterion in scenario.criteria)


def _simulated_turns(scenario: Scenario) -> int:
    return max(0, scenario.max_turns - len(scenario.messages))


def _answers(scenario: Scenario, default: User | None) -> int:
    """About how often a model will speak for the test user."""
    is_open_ended = "max_turns" not in scenario.model_fields_set and scenario.class_ != "adversarial"
    return _USUAL_ANSWERS if is_open_ended and user_for(scenario, default) else 0
