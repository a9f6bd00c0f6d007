"""A run as its events tell it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from rook_tui.domain import events
from rook_tui.domain.run import Run
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.report.history import History
from rook_tui.report.summary import row_of
from rook_tui.tui.state.past import Finding

_SPEECH_KEPT = 4000


@dataclass
class Lane:
    """What one worker is doing."""

    number: int
    scenario_id: str | None = None
    phase: str = "starting"
    detail: str = ""
    since: float = 0
    criteria: list[CriterionResult] = field(default_factory=list)
    total: int = 0
    speech: str = ""


class Live:
    def __init__(self, run: Run, clock: Callable[[], float], history: History) -> None:
        self.run = run
        self.over = False
        self.waiting = set(run.planned)
        self.lanes = [Lane(number) for number in range(min(run.concurrency, len(run.planned)))]
        self.findings: dict[str, Finding] = {}
        self.counts: Counter[Status] = Counter()
        self.compromised: list[str] = []
        self._criteria = self._unverified = self._carried = 0
        self._clock, self._started, self._history = clock, clock(), history

    def lane_of(self, scenario_id: str) -> Lane | None:
        return next((lane for lane in self.lanes if lane.scenario_id == scenario_id), None)

    @property
    def gap(self) -> float | None:
        """The share of the criteria so far that went unverified."""
        return self._unverified / self._criteria if self._criteria else None

    @property
    def seconds_left(self) -> float:
        done = len(self.findings) - self._carried
        return (self._clock() - self._started) / done * len(self.waiting) if done else 0

    def apply(self, event: events.Event) -> None:
        match event:
            case events.PhaseChanged(worker, scenario_id, phase, detail):
                lane = self._lane(worker)
                if lane.scenario_id != scenario_id:
                    lane = self.lanes[worker] = Lane(worker, scenario_id, since=self._clock())
                lane.phase, lane.detail = phase, detail
            case events.CriterionJudged(_, scenario_id, result, total) if judging := self.lane_of(scenario_id):
                others = (each for each in judging.criteria if each.criterion_id != result.criterion_id)
                judging.criteria, judging.total = [*others, result], total
            case events.JudgeSpoke(scenario_id, text) if speaking := self.lane_of(scenario_id):
                speaking.speech = (speaking.speech + text)[-_SPEECH_KEPT:]
            case events.VerdictSaved(_, verdict):
                self._count(verdict)

    def _lane(self, worker: int) -> Lane:
        self.lanes += [Lane(number) for number in range(len(self.lanes), worker + 1)]
        return self.lanes[worker]

    def _count(self, verdict: Verdict) -> None:
        row = row_of(verdict)
        row.change = self._history.change(row, self.run.agent_version)
        if earlier := self.findings.get(row.scenario_id):  # An outage came to light after it was judged.
            self.counts[earlier.row.status] -= 1
        self.findings[row.scenario_id] = Finding(row, self.run.id, self.run.agent_version)
        self.waiting.discard(row.scenario_id)
        self.counts[row.status] += 1
        self._carried += verdict.carried_from is not None
        self._criteria += len(verdict.criteria)
        self._unverified += sum(each.status is Status.UNVERIFIED for each in verdict.criteria)
        if row.compromised and row.scenario_id not in self.compromised:
            self.compromised.append(row.scenario_id)
