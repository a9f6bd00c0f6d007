"""What the engine tells a front end. Listeners are called on the event loop and must not block."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rook_tui.domain.record import TimelineEvent
from rook_tui.domain.report import Report
from rook_tui.domain.run import Run
from rook_tui.domain.verdict import CriterionResult, Verdict
from rook_tui.errors import NextStep, Step

Level = Literal["debug", "info", "warning", "answer"]
"""An `answer` is the result of a command that goes on running, so a shell gets it on stdout."""


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    level: Level = "info"
    next_step: Step | NextStep | None = None


@dataclass(frozen=True, slots=True)
class StepStarted:
    """Work other than a run has begun, such as `explore` or `generate`."""

    step: str
    detail: str = ""


@dataclass(frozen=True, slots=True)
class WorkspaceChanged:
    """Agents, scenarios or profiles were written; with `root`, the session has moved to that workspace."""

    root: str | None = None


@dataclass(frozen=True, slots=True)
class RunStarted:
    run: Run


@dataclass(frozen=True, slots=True)
class PhaseChanged:
    """A worker, counted from 0, has moved on. It is idle when `scenario_id` is None."""

    worker: int
    scenario_id: str | None
    phase: str
    detail: str = ""


@dataclass(frozen=True, slots=True)
class ConversationGrew:
    """An event of the turn under way is new, or has grown or changed. Secrets in it are masked.

    It replaces any earlier one with the same `turn` and `position`. `TurnEnded` then gives the turn as it stands.
    """

    worker: int
    scenario_id: str
    turn: int
    """Counted from 0 over the attempt, a prior conversation included."""
    position: int
    event: TimelineEvent


@dataclass(frozen=True, slots=True)
class TurnEnded:
    worker: int
    scenario_id: str
    turn: int
    events: list[TimelineEvent]


@dataclass(frozen=True, slots=True)
class CriterionJudged:
    worker: int
    scenario_id: str
    result: CriterionResult
    total: int


@dataclass(frozen=True, slots=True)
class JudgeSpoke:
    """More of a model judge's answer has arrived."""

    scenario_id: str
    text: str


@dataclass(frozen=True, slots=True)
class VerdictSaved:
    run_id: str
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class RunFinished:
    run: Run
    report: Report


@dataclass(frozen=True, slots=True)
class AuditProgressed:
    """An audit has judged more conversations. It sends these in place of `RunStarted`, verdicts and `RunFinished`."""

    run_id: str
    """Empty while it is still reading towards its first conversation."""
    passed: int = 0
    failed: int = 0
    unverifiable: int = 0
    unreadable: int = 0
    share: float | None = None
    """How much of the input has been read, from 0 to 1, if its size is known."""
    finished: bool = False
    """This is the last one, and the audit can be opened."""

    @property
    def judged(self) -> int:
        return self.passed + self.failed + self.unverifiable


@dataclass(frozen=True, slots=True)
class SpendChanged:
    usd: float
    cap: float | None
    unpriced_calls: int = 0


Event = (
    Notice
    | StepStarted
    | WorkspaceChanged
    | RunStarted
    | PhaseChanged
    | ConversationGrew
    | TurnEnded
    | CriterionJudged
    | JudgeSpoke
    | VerdictSaved
    | RunFinished
    | AuditProgressed
    | SpendChanged
)
Listener = Callable[[Event], None]
