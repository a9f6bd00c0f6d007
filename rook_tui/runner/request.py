"""What a user asks of a run, and what they get back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rook_tui import limits
from rook_tui.domain import taxonomy
from rook_tui.domain.report import Report
from rook_tui.domain.run import PHASES, Run
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore


@dataclass
class RunRequest:
    only: Sequence[str] = ()
    classes: Sequence[str] = ()
    categories: Sequence[str] = ()
    tags: Sequence[str] = ()
    text: str | None = None
    shard: str | None = None
    first: Sequence[str] = ()
    """Scenarios to run before the others."""
    profile: str | None = None
    concurrency: int = 3
    name: str | None = None
    repeat: int | None = None
    test: bool = False
    hold_writes: bool = False
    require_model: bool = False
    target_version: str | None = None
    resume: str | None = None
    run_id: str | None = None
    phases: Sequence[str] = ()
    cluster: str | None = None

    def __post_init__(self) -> None:
        self.classes = taxonomy.known("class", self.classes)
        self.categories = taxonomy.known("category", self.categories)
        self.phases = _phases(self.phases, continuing=self.run_id is not None)
        if not 1 <= self.concurrency <= limits.CONCURRENCY:
            raise RookError(f"`--concurrency` is from 1 to the limit of {limits.CONCURRENCY}.")
        if self.resume and self.run_id:
            raise RookError("`--resume` starts a new run and `--run` adds to an old one. Give one of them.")
        if self.resume and (self.filtered or self.repeat):
            raise RookError(
                "`--resume` finishes the scenarios that its run chose. Leave out the filters and `--repeat`."
            )
        if self.shard:
            self.shard_of()

    @property
    def filtered(self) -> bool:
        return bool(self.only or self.classes or self.categories or self.tags or self.text or self.shard)

    @property
    def continues(self) -> bool:
        """Whether this adds later phases to a run that exists."""
        return self.phases[0] != PHASES[0]

    def shard_of(self) -> tuple[int, int]:
        found = re.fullmatch(r"(\d+)/(\d+)", self.shard or "1/1")
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise RookError(f"`--shard {self.shard}` is not I/N with I from 1 to N, as in `--shard 2/3`.")
        return int(found[1]), int(found[2])


class RunResult(NamedTuple):
    agent_store: AgentStore
    store: RunStore
    run: Run
    report: Report


def _phases(given: Sequence[str], continuing: bool) -> list[str]:
    order = ",".join(PHASES)
    if not given:
        return list(PHASES[-2:] if continuing else PHASES)
    names = {name.lower() for name in given}
    if unknown := names - set(PHASES):
        raise RookError(f"Unknown phase `{min(unknown)}`. The phases are {order}.")
    phases = [phase for phase in PHASES if phase in names]
    span = PHASES[PHASES.index(phases[0]) : PHASES.index(phases[-1]) + 1]
    if holes := [phase for phase in span if phase not in names]:
        raise RookError(f"`--phases` leaves out {', '.join(holes)}. Give an unbroken part of {order}.")
    if continuing and phases[0] in PHASES[:3]:
        raise RookError(f"`--run` adds close, collect or judge to a run; `{phases[0]}` belongs to a new one.")
    if not continuing and phases[0] in PHASES[1:3]:
        raise RookError(f"A new run starts at `prepare`. Give the phases in order from there: {order}.")
    if phases[-1] in PHASES[:2]:
        raise RookError("These phases stop before the agent is called. Go on at least to `execute`.")
    return phases
