"""What a run set out to do, and how it ended."""

from typing import Literal

from pydantic import Field

from rook_tui.domain.base import Model
from rook_tui.errors import Remedy

PHASES = ("prepare", "open", "execute", "close", "collect", "judge")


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


class Run(Model):
    id: str
    """Sorts by the time that the run started."""
    name: str | None = None
    agent_id: str
    agent_version: str = ""
    profile_id: str
    started_at: str
    finished_at: str | None = None
    """None while it runs, and after a crash."""
    test: bool = False
    halted: Halt | None = None
    resumed_from: str | None = None
    concurrency: int = 3
    repeat: int | None = None
    hold_writes: bool = False
    shard: str | None = None
    phases: list[str] = Field(default_factory=lambda: list(PHASES))
    """The phases asked for so far."""
    notes: list[str] = Field(default_factory=list)
    problems: list[str] = Field(default_factory=list)
    """Scenario files that could not be read."""
    planned: list[str] = Field(default_factory=list)
    """The scenarios to execute."""
    left_out: list[LeftOut] = Field(default_factory=list)
