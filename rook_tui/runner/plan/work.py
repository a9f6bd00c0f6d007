"""A run that is ready to start: what is already done, and what is left."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rook_tui.domain.job import Setup
from rook_tui.domain.run import Run
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import RookError
from rook_tui.store.runs import RunStore

if TYPE_CHECKING:
    from rook_tui.runner.replay.tape import Tape


@dataclass
class Work:
    store: RunStore
    run: Run
    setup: Setup
    todo: list[Scenario]
    done: list[Verdict] = field(default_factory=list)
    inherited: dict[str, RunStore] = field(default_factory=dict)
    """For `--resume`: the earlier run that holds a scenario's finished attempts."""
    recorded: set[str] = field(default_factory=set)
    """The scenarios of `todo` that may have records in this run already."""
    tested: bool = False
    """The profile was tested first, which ran the `prepare` phase."""
    tape: "Tape | None" = None
    """For a run that records or replays."""

    def attempts(self, scenario: Scenario) -> int:
        return self.run.repeat or scenario.repeat


def ended_run(store: RunStore) -> Run:
    """The run, unless it is still being written."""
    run = store.load()
    if store.is_live():
        raise RookError(f"The run {run.id} is still going in another process. Stop it first, or wait.", "wait")
    return run
