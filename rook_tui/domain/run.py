"""What a run set out to do, and how it ended."""

from typing import Literal

from pydantic import Field

from rook_tui.domain.base import Model
from rook_tui.errors import Remedy

PHASES = ("prepare", "open", "execute", "close", "collect", "judge")
RecordingMode = Literal["record", "replay"]
KILLED_MESSAGE = "The run did not finish: its process was killed."


class LeftOut(Model):
    """A selected scenario that gets no verdict."""

    scenario_id: str
    kind: Literal["excluded", "skipped", "unrunnable"]
    reason: str
    criteria: int = 0


class Halt(Model):
    reason: str
    remedy: Remedy = "retry"
    exit_code: int = 1
    outage: bool = False
    """The agent went down. Judging the run again does not change that."""


class Run(Model):
    id: str
    """Sorts by the time that the run started."""
    kind: Literal["run", "audit"] = "run"
    """An audit judged conversations that were recorded elsewhere, and called no agent."""
    name: str | None = None
    agent_id: str
    agent_version: str = ""
    profile_id: str
    started_at: str
    finished_at: str | None = None
    """None while it runs, and after a crash."""
    test: bool = False
    halted: Halt | None = None
    time_limit: float | None = None
    """Set, in minutes, if the run ended at this limit with scenarios left."""
    model_trouble: Halt | None = None
    """Why the model could not do its part. The run went on without it."""
    resumed_from: str | None = None
    concurrency: int = 3
    repeat: int | None = None
    hold_writes: bool = False
    recordings: RecordingMode | None = None
    """Whether the run kept the model's answers, or answered from those that were kept."""
    unrecorded: list[str] = Field(default_factory=list)
    """The scenarios that it could not record, or whose recordings were missing or stale."""
    shard: str | None = None
    phases: list[str] = Field(default_factory=lambda: list(PHASES))
    """The phases asked for so far."""
    notes: list[str] = Field(default_factory=list)
    problems: list[str] = Field(default_factory=list)
    """Scenario files that could not be read."""
    suite_size: int | None = None
    """How many scenarios the suite had, less the excluded ones. Older runs do not say."""
    retired: list[str] = Field(default_factory=list)
    """Scenarios with a result in an earlier run that have been deleted or excluded since."""
    planned: list[str] = Field(default_factory=list)
    """The scenarios to execute."""
    left_out: list[LeftOut] = Field(default_factory=list)

    @property
    def unselected(self) -> int:
        """How many of the suite's scenarios its filters or its shard passed over."""
        selected = len(self.planned) + sum(left.kind != "excluded" for left in self.left_out)
        return max(0, (self.suite_size or 0) - selected)
