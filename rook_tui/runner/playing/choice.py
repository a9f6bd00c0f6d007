"""Who answers in the model's place during an attempt, if anyone does."""

from rook_tui.domain.job import AttemptCallbacks, Job, Setup
from rook_tui.domain.stand_in import StandIn


def stand_in_for(setup: Setup, job: Job, callbacks: AttemptCallbacks) -> StandIn | None:
    """A new one for each attempt."""
    if callbacks.stand_in:
        return callbacks.stand_in
    if job.scenario.script:
        from rook_tui.runner.playing.containment import ContainmentPlayer

        return ContainmentPlayer(job.scenario, setup.agent)
    return None
