"""A run as its events tell it. `LiveRun` takes them in, and `Progress` is what it has to show at one moment."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rook_tui.domain import events
from rook_tui.domain.record import TimelineEvent
from rook_tui.domain.report import Cluster
from rook_tui.domain.run import Run
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.report.history import History
from rook_tui.report.summary import row_of
from rook_tui.text.values import decoded
from rook_tui.tui.state.past import Finding, Findings

_SPEECH_KEPT = 4000


class Attempt(NamedTuple):
    """A scenario that has begun and has no verdict yet."""

    scenario_id: str
    since: float
    phase: str = "prepare"
    turns: tuple[tuple[TimelineEvent, ...], ...] = ()
    checks: tuple[CriterionResult, ...] = ()
    check_count: int = 0
    judge_speech: str = ""

    def with_turn(self, number: int, turn: tuple[TimelineEvent, ...]) -> "Attempt":
        """Later turns are those of an earlier repeat, and go."""
        return self._replace(turns=(*self.turns[:number], *[()] * (number - len(self.turns)), turn))

    def with_event(self, number: int, position: int, event: TimelineEvent) -> "Attempt":
        if event.call:  # Until its turn ends, a streamed call's arguments are still JSON text.
            call = event.call.model_copy(update={"arguments": decoded(event.call.arguments)})
            event = event.model_copy(update={"call": call})
        begins = event.kind == "user" and position == 0
        turn = self.turns[number] if number < len(self.turns) and not begins else ()
        return self.with_turn(number, (*turn[:position], event, *turn[position + 1 :]))


class Lane(NamedTuple):
    """What one worker is doing."""

    number: int
    attempt: Attempt | None = None
    idle_because: str = "starting"


@dataclass(frozen=True, eq=False)
class Progress:
    run: Run
    planned: frozenset[str]
    lanes: tuple[Lane, ...] = ()
    attempts: Mapping[str, Attempt] = field(default_factory=dict)
    judged: Findings = field(default_factory=Findings)
    """The same object for as long as no verdict has come."""
    seconds_left: float | None = None
    over: bool = False


class LiveRun:
    def __init__(self, run: Run, clock: Callable[[], float], history: History) -> None:
        self.run = run
        self.over = False
        self.changed = asyncio.Event()
        self.changed.set()
        self._clock, self._started, self._history = clock, clock(), history
        self._planned = frozenset(run.planned)
        self._workers: dict[int, tuple[str | None, str]] = dict.fromkeys(
            range(min(run.concurrency, len(run.planned))), (None, "starting")
        )
        self._attempts: dict[str, Attempt] = {}
        self._judged, self._shown = Findings(), Findings()
        self._failures: dict[str, Verdict] = {}
        self._has_new_verdicts = self._has_new_failures = False
        self._carried = 0

    def end(self) -> None:
        self.over = True
        self.changed.set()

    def apply(self, event: events.Event) -> None:
        match event:
            case events.PhaseChanged(worker, name, phase):
                self._workers[worker] = name, phase
                if name is not None:
                    self._attempts[name] = self._attempt(name)._replace(phase=phase)
            case events.ConversationGrew(_, name, turn, position, grown):
                self._attempts[name] = self._attempt(name).with_event(turn, position, grown)
            case events.TurnEnded(_, name, turn, whole):
                self._attempts[name] = self._attempt(name).with_turn(turn, tuple(whole))
            case events.CriterionJudged(_, name, result, total):
                attempt = self._attempt(name)
                others = (check for check in attempt.checks if check.criterion_id != result.criterion_id)
                self._attempts[name] = attempt._replace(phase="judge", checks=(*others, result), check_count=total)
            case events.JudgeSpoke(name, text) if speaking := self._attempts.get(name):
                self._attempts[name] = speaking._replace(judge_speech=(speaking.judge_speech + text)[-_SPEECH_KEPT:])
            case events.VerdictSaved(_, verdict):
                self._count(verdict)
        self.changed.set()

    def _attempt(self, name: str) -> Attempt:
        return self._attempts.get(name) or Attempt(name, self._clock())

    def _count(self, verdict: Verdict) -> None:
        name, row = verdict.scenario_id, row_of(verdict)
        row.change = self._history.change(row, self.run.agent_version)
        self._attempts.pop(name, None)
        self._judged.add(Finding(row, self.run.id, self.run.agent_version))
        for breach in verdict.review:
            self._judged.review.setdefault(breach.criterion, []).append(name)
        # An outage can come to light after its first attempts were judged, so a failure may be taken back.
        self._has_new_failures |= self._failures.pop(name, None) is not None or row.status is Status.FAIL
        if row.status is Status.FAIL:
            self._failures[name] = verdict
        self._carried += verdict.carried_from is not None
        self._has_new_verdicts = True

    async def progress(self) -> Progress:
        """Failures are grouped in a thread, as there may be thousands."""
        self.changed.clear()
        if self._has_new_failures:
            self._has_new_failures = False
            self._judged.clusters = await asyncio.to_thread(_grouped, list(self._failures.values()))
            self._has_new_verdicts = True
        if self._has_new_verdicts:
            self._has_new_verdicts, self._shown = False, self._judged.copy()
        lanes = tuple(
            Lane(number, self._attempts.get(name or ""), "idle" if name else phase)
            for number, (name, phase) in sorted(self._workers.items())
        )
        return Progress(self.run, self._planned, lanes, dict(self._attempts), self._shown, self._left(), self.over)

    def _left(self) -> float | None:
        """It is not guessed until each worker has finished about one scenario."""
        judged = len(self._judged.by_id)
        if (done := judged - self._carried) < max(1, len(self._workers)):
            return None
        return (self._clock() - self._started) / done * max(0, len(self._planned) - judged)


def _grouped(failures: list[Verdict]) -> list[Cluster]:
    from rook_tui.report.clusters import clusters

    return clusters(failures)
