"""Who answers the agent in a scenario, and for how long."""

from collections.abc import Iterable, Iterator

from rook_tui.domain.job import Job, Setup
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.user import MOST_ANSWERS, User, same_fact


def user_for(scenario: Scenario, default: User | None) -> User | None:
    """The scenario's own test user, or the profile's, unless the scenario opts out or Rook plays the model."""
    if scenario.user is False or scenario.script:
        return None
    if scenario.user:
        return scenario.user.over(default)
    return default.over(None) if default else None


def user_warnings(scenarios: Iterable[Scenario], default: User | None) -> Iterator[str]:
    """What was written under `user:` and changes nothing. Earlier releases took any key there, so it is no error."""
    yield from _stray_keys("The profile", default)
    for scenario in scenarios:
        if user := scenario.user or None:
            yield from _stray_keys(scenario.id, user)
            facts = (default.facts if user.facts is None and default else user.facts) or {}
            for name in user.withholds:
                if facts and not any(same_fact(name, fact) for fact in facts):
                    yield f"{scenario.id} withholds `{name}`, which is none of the user's facts: {', '.join(facts)}."


def _stray_keys(subject: str, user: User | None) -> Iterator[str]:
    if user and (keys := [key for key in user.model_extra or () if key not in ("note", "notes", "comment")]):
        yield f"{subject} has `{'`, `'.join(keys)}` under `user:`, which is ignored. Put facts under `facts:`."


def with_user(job: Job, setup: Setup) -> Job:
    """Settled before the job is sent anywhere, since only the scenario's file shows whether it set `max_turns`."""
    scenario = job.scenario
    user = user_for(scenario, setup.profile.user)
    if user is None:
        return job
    is_open_ended = "max_turns" not in scenario.model_fields_set and setup.capabilities.turns is not False
    most = len(scenario.messages) + MOST_ANSWERS if is_open_ended else scenario.max_turns
    return job.model_copy(update={"user": user, "most_turns": most})
