"""What a user asks of a run, and what they get back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rook_tui.domain.report import Report
from rook_tui.domain.run import PHASES, Halt, RecordingMode, Run
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore
from rook_tui.text.next_steps import with_its_step


@dataclass
class RunRequest:
    """Whoever builds one from a user's input checks the values first, in the words that the user knows."""

    only: Sequence[str] = ()
    classes: Sequence[str] = ()
    categories: Sequence[str] = ()
    tags: Sequence[str] = ()
    skip: Sequence[str] = ()
    """Scenarios to leave out. One that is the control of another is still brought along."""
    text: str | None = None
    shard: str | None = None
    """Part I of N, as in `2/3`."""
    first: Sequence[str] = ()
    """Scenarios to run before the others."""
    profile: str | None = None
    concurrency: int = 3
    name: str | None = None
    repeat: int | None = None
    max_minutes: float | None = None
    max_failures: int | None = None
    """Start no scenario once this many have failed. Accepted failures, and controls not in `only`, do not count."""
    test: bool = False
    hold_writes: bool = False
    recordings: RecordingMode | None = None
    require_model: bool = False
    target_version: str | None = None
    resume: str | None = None
    run_id: str | None = None
    phases: Sequence[str] = ()
    """An unbroken part of `PHASES`, in order. By default all, or the last two when adding to a run."""
    skip_hooks: Sequence[str] = ()
    """Phases whose hooks are not run."""
    cluster: str | None = None

    def __post_init__(self) -> None:
        if not self.phases:
            self.phases = list(PHASES if self.run_id is None else PHASES[-2:])

    @property
    def filtered(self) -> bool:
        return bool(self.only or self.classes or self.categories or self.tags or self.skip or self.text or self.shard)

    @property
    def continues(self) -> bool:
        """Whether this adds later phases to a run that exists."""
        return self.phases[0] != PHASES[0]

    def shard_of(self) -> tuple[int, int]:
        index, count = (self.shard or "1/1").split("/")
        return int(index), int(count)


class RunResult(NamedTuple):
    agent_store: AgentStore
    store: RunStore
    run: Run
    report: Report


def halt_for(error: RookError) -> Halt:
    """The error as a run or an audit stores it."""
    return Halt(reason=with_its_step(error), remedy=error.remedy, exit_code=error.exit_code)
