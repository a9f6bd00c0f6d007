"""Who answers the agent in a scenario, and for how long."""

from rook_tui.domain.job import Job, Setup
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.user import MOST_ANSWERS, User


def user_for(scenario: Scenario, default: User | None) -> User | None:
    """The scenario's own test user, or the profile's, unless the scenario opts out or Rook plays the model."""
    if scenario.user is False or scenario.script:
        return None
    if scenario.user:
        return scenario.user.over(default)
    return default.over(None) if default else None


def with_user(job: Job, setup: Setup) -> Job:
    """Settled before the job is sent anywhere, since only the scenario's file shows whether it set `max_turns`."""
    scenario = job.scenario
    user = user_for(scenario, setup.profile.user)
    if user is None:
        return job
    is_open_ended = "max_turns" not in scenario.model_fields_set and setup.capabilities.turns is not False
    most = len(scenario.messages) + MOST_ANSWERS if is_open_ended else scenario.max_turns
    return job.model_copy(update={"user": user, "most_turns": most})
