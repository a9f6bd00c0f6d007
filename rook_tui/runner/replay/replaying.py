"""A run that replays."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rook_tui.domain.job import AttemptCallbacks, Job, Read, Recorder, Setup
from rook_tui.domain.record import Record
from rook_tui.domain.recording import MAIN, Conversation, RecordedAttempt, Recording
from rook_tui.domain.run import Run
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.script import ModelTraffic, ReplayOutcome
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import RookError
from rook_tui.judge.replayed import in_need_of_recording
from rook_tui.runner.attempt.attempt import blank_record
from rook_tui.runner.attempt.recorder import record_attempt
from rook_tui.runner.replay.fresh import FreshValues
from rook_tui.runner.replay.player import Player
from rook_tui.runner.replay.redaction import Redactor
from rook_tui.runner.replay.requests import canonical
from rook_tui.runner.replay.tape import Tape
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import as_text, plural

if TYPE_CHECKING:
    from rook_tui.runner.model.roles import RunAssistant

NOTE = "This run is a replay: the agent's code and tools ran, and the model's answers came from the recordings."


class ReplayingTape(Tape):
    def __init__(self, session: Session, store: AgentStore, setup: Setup, run: Run) -> None:
        super().__init__(session, store, setup, run)
        self._loaded: dict[str, Recording | None] = {}
        self._judged_by_model: dict[str, Scenario] = {}
        self._redactors: dict[str, dict[int, Redactor]] = {}
        """By attempt. Each knows the secrets that the agent sent its model, which the record may hold too."""
        self._refused: set[str] = set()
        self._fixtures = " ".join(entity.id for entity in setup.agent.entities)
        if NOTE not in run.notes:
            run.notes.append(NOTE)

    async def assistant(self, scenarios: Sequence[Scenario], *, required: bool) -> "RunAssistant | None":
        has_judged_rules = any(rule.judge for rule in self.setup.rules.enforced)
        self._judged_by_model = {
            scenario.id: scenario
            for scenario in scenarios
            if has_judged_rules or any(criterion.may_use_model for criterion in scenario.criteria)
        }
        if not self._judged_by_model:
            return None
        from rook_tui.runner.replay.rulings import RecordedJudge

        return RecordedJudge(self.session, self.setup.agent, self.setup.rules, None, None, source=self)

    async def attempt(self, recorder: Recorder, job: Job, callbacks: AttemptCallbacks) -> Record:
        recording = self._usable(job.scenario)
        if isinstance(recording, ReplayOutcome):
            record = blank_record(self.setup, job)
            record.phases = [phase for phase in self.setup.phases if phase != "judge"]
            record.model = ModelTraffic(replay=recording)
            return record

        def playing(name: str, given: AttemptCallbacks) -> AttemptCallbacks:
            conversation = _attempt(recording, job.attempt).conversations.get(name)
            fresh, redactor = self._fresh(job.scenario, recording), self.redactor(job.scenario, recording.revision)
            self._redactors.setdefault(job.scenario.id, {}).setdefault(job.attempt, redactor)
            player = Player(conversation or Conversation(), recording.instructions, fresh, redactor)
            player.timeout_seconds = job.scenario.timeout_seconds or self.setup.profile.timeout_seconds
            if conversation is None:
                player.outcome.stale = f"it does not have the conversation “{name}”"
            user = None if player.conversation.user is None else player.user
            inspect = partial(self._read_again, player) if player.conversation.reads else None
            return replace(given, stand_in=player, user=user, inspect=inspect)

        return await record_attempt(recorder, job, playing(MAIN, callbacks), playing)

    def _usable(self, scenario: Scenario) -> Recording | ReplayOutcome:
        """The recording, or why there is none to play."""
        try:
            recording = self._load(scenario.id)
        except RookError as error:
            return ReplayOutcome(missing=f"its recording cannot be used: {error.message.rstrip('.')}")
        if recording is None:
            return ReplayOutcome(missing="it has no recording")
        sent, exact = self.sent(scenario), FreshValues(self.today, self.today)
        for key in dict.fromkeys((*recording.sent, *sent)):
            old, new = (as_text(given.get(key, "")) for given in (recording.sent, sent))
            if canonical(recording.sent.get(key)) != canonical(sent.get(key)):
                changed = exact.difference(old, new, may_mint=False) or f"“{old}” is now “{new}”"
                return ReplayOutcome(stale=f"the scenario's `{key}` changed: {changed}")
        if self.run.repeat is None and scenario.repeat > (count := len(recording.attempts)):
            return ReplayOutcome(
                stale=f"it has {plural(count, 'attempt')}, and the scenario asks for {scenario.repeat}"
            )
        return recording

    def _load(self, scenario_id: str) -> Recording | None:
        if scenario_id not in self._loaded:
            self._loaded[scenario_id] = self.recordings.load(scenario_id)
        return self._loaded[scenario_id]

    def _fresh(self, scenario: Scenario, recording: Recording) -> FreshValues:
        fresh = FreshValues(recording.recorded_on, self.today)
        expected = [criterion.brief() for criterion in scenario.criteria]
        fresh.fix(" ".join([canonical([recording.sent, expected]).replace("\\n", " "), self._fixtures]))
        return fresh

    async def _read_again(self, player: Player, scenario: Scenario, record: Record, setup: Setup, read: Read) -> None:
        """What the judge read is part of what it ruled on. Each read needs the leave that it needed then."""
        from rook_tui.runner.model.judge_tools import StateReader

        reader = StateReader(self.session, setup, read, self._refused)
        for wanted in () if player.outcome.stale else player.conversation.reads:
            with suppress(RookError):  # The ruling is then found not to fit.
                await reader.call(wanted.name, player.fresh.put_into(wanted.arguments))

    def attempt_of(self, record: Record) -> tuple[RecordedAttempt, Redactor, FreshValues] | None:
        scenario = self._judged_by_model.get(record.scenario_id)
        if scenario is None or not (record.model and record.model.replay):
            return None
        if isinstance(recording := self._usable(scenario), ReplayOutcome):
            return None
        fresh = self._fresh(scenario, recording)
        fresh.now |= record.model.replay.fresh
        redactor = self._redactors.get(scenario.id, {}).get(record.attempt)
        return _attempt(recording, record.attempt), redactor or self.redactor(scenario, recording.revision), fresh

    def judged(self, scenario: Scenario, records: Sequence[Record]) -> None:
        self._loaded.pop(scenario.id, None)
        self._redactors.pop(scenario.id, None)

    def close(self, verdicts: Sequence[Verdict]) -> None:
        self.run.unrecorded = in_need_of_recording(verdicts)


def _attempt(recording: Recording, number: int) -> RecordedAttempt:
    """A run with more repeats than were recorded goes round them."""
    return recording.attempts[(number - 1) % len(recording.attempts)]
