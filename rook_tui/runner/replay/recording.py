"""A run that records."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from rook_tui.domain.criterion import Criterion
from rook_tui.domain.job import AttemptCallbacks, Inspector, Job, Read, Recorder, Setup
from rook_tui.domain.record import Reading, Record
from rook_tui.domain.recording import MAIN, REVISION, Instructions, RecordedAttempt, Recording, StateRead
from rook_tui.domain.rule import Rule
from rook_tui.domain.run import Run
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import RookError
from rook_tui.judge.answered import crash, outage
from rook_tui.runner.attempt.recorder import record_attempt
from rook_tui.runner.model.access import open_for_run
from rook_tui.runner.model.roles import RunAssistant
from rook_tui.runner.replay.listener import Listener
from rook_tui.runner.replay.rulings import Ruled, keep_ruling
from rook_tui.runner.replay.tape import Tape
from rook_tui.runner.symptoms import symptom_of
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import shown
from rook_tui.store.runs import RunStore
from rook_tui.text.strings import one_line, plural

_PAST_THE_TAP = "no answer of a model's passed the model tap in this run"


@dataclass
class _Attempt:
    """One attempt, as it is being recorded."""

    listeners: dict[str, Listener] = field(default_factory=dict)
    kept: RecordedAttempt = field(default_factory=RecordedAttempt)


class RecordingTape(Tape):
    def __init__(self, session: Session, store: AgentStore, setup: Setup, run: Run) -> None:
        super().__init__(session, store, setup, run)
        self._attempts: dict[str, dict[int, _Attempt]] = {}
        self._postponed: dict[str, tuple[Scenario, Sequence[Record]]] = {}
        """Those that wait for the end of the run, which shows whether the agent was down or went round the tap."""
        self._saved: set[str] = set()
        self._refused: set[str] = set()
        self._run_store = RunStore(store.runs.dir / run.id)
        # A resumed run begins with those that the earlier one could not record.
        run.unrecorded = [name for name in run.unrecorded if name in run.planned]
        self._has_judge = self._tap_is_used = False
        self._lacked_a_model: set[str] = set()
        """The scenarios for which Rook's own model failed."""

    async def assistant(self, scenarios: Sequence[Scenario], *, required: bool) -> RunAssistant | None:
        assistant = await open_for_run(self.session, self.setup, scenarios, required=required, repeat=self.run.repeat)
        if assistant:
            assistant.on_ruling, assistant.on_trouble = self._keep_ruling, self._lacked_a_model.add
            self._has_judge = assistant.judges
        return assistant

    def _keep_ruling(self, record: Record, question: Criterion | Rule, ruled: Ruled) -> None:
        if attempt := self._attempts.get(record.scenario_id, {}).get(record.attempt):
            keep_ruling(attempt.kept, attempt.listeners[MAIN].redactor, record, question, ruled)

    async def attempt(self, recorder: Recorder, job: Job, callbacks: AttemptCallbacks) -> Record:
        attempt = _Attempt(kept=RecordedAttempt(judged=[] if self._has_judge else None))
        self._attempts.setdefault(job.scenario.id, {})[job.attempt] = attempt

        def listening(name: str, given: AttemptCallbacks) -> AttemptCallbacks:
            listener = attempt.listeners[name] = Listener(self.redactor(job.scenario), given.user and callbacks.user)
            inspect = partial(_inspect, given.inspect, listener) if given.inspect else None
            return replace(given, stand_in=listener, user=listener.user if given.user else None, inspect=inspect)

        record = await record_attempt(recorder, job, listening(MAIN, callbacks), listening)
        self._tap_is_used |= any(listener.has_answers for listener in attempt.listeners.values())
        return record

    def judged(self, scenario: Scenario, records: Sequence[Record]) -> None:
        if scenario.script or scenario.id in self._saved or scenario.id in self._refused:
            return
        if not self._tap_is_used or any(map(symptom_of, _conversations(records))):
            self._postponed[scenario.id] = scenario, records
            self._list_as_unrecorded(scenario.id)
        else:
            self._save(scenario, records)

    def close(self, verdicts: Sequence[Verdict]) -> None:
        for scenario, records in self._postponed.values():
            self._save(scenario, records)
        where = f" in {shown(self.recordings.dir)}" if self._saved else ""
        self.run.notes.append(f"Recorded {plural(len(self._saved), 'scenario')}{where}.")

    def _save(self, scenario: Scenario, records: Sequence[Record]) -> None:
        attempts = self._attempts.pop(scenario.id, {})
        if why := self._why_not_to_save(scenario, records, attempts):
            kept = ", and its earlier recording stays" if self.recordings.path(scenario.id).exists() else ""
            self.run.notes.append(f"{scenario.id} was not recorded{kept}: {one_line(why, 300).rstrip('.')}.")
            self._refused.add(scenario.id)
            self._list_as_unrecorded(scenario.id)
            return
        instructions: list[Instructions] = []
        is_timed = any(criterion.check == "latency" for criterion in scenario.criteria)
        in_order = [attempts[number] for number in sorted(attempts)]
        for attempt in in_order:
            for name, listener in attempt.listeners.items():
                attempt.kept.conversations[name] = listener.conversation(instructions, is_timed=is_timed)
        recording = Recording(
            revision=REVISION,
            scenario_id=scenario.id,
            recorded_on=self.today,
            sent=self.sent(scenario),
            carries_turns=self.setup.capabilities.turns,
            instructions=instructions,
            attempts=[attempt.kept for attempt in in_order],
        )
        self.recordings.save(recording)
        self._saved.add(scenario.id)
        self._note_readable_secrets(scenario, in_order)
        if scenario.id in self.run.unrecorded:
            self.run.unrecorded.remove(scenario.id)

    def _note_readable_secrets(self, scenario: Scenario, attempts: Sequence[_Attempt]) -> None:
        """One that the scenario's own file holds is no news."""
        listeners = [listener for attempt in attempts for listener in attempt.listeners.values()]
        written = scenario.model_dump_json()
        if any(secret not in written for listener in listeners for secret in listener.readable_secrets()):
            self.run.notes.append(
                f"{shown(self.recordings.path(scenario.id))} holds what may be a password, a PIN or a key, which a "
                "replay could not have put back if it were masked. Read it before you commit it."
            )

    def _list_as_unrecorded(self, scenario_id: str) -> None:
        """On disk before its verdict is, or a run that is killed and resumed would attempt it for recorded."""
        if scenario_id not in self.run.unrecorded:
            self.run.unrecorded.append(scenario_id)
            self._run_store.save(self.run)

    def _why_not_to_save(
        self, scenario: Scenario, records: Sequence[Record], attempts: dict[int, _Attempt]
    ) -> str | None:
        """Why these attempts must not become the recording."""
        if len(attempts) < len(records):
            return "an attempt at it was made before the run was resumed"
        listeners = [listener for attempt in attempts.values() for listener in attempt.listeners.values()]
        if lost := next((listener.outage for listener in listeners if listener.outage), None):
            return lost
        if scenario.id in self._lacked_a_model:
            return "Rook's own model was not available to judge it or to play its user"
        parts = _conversations(records)
        for part in parts:
            if (finding := outage(part)) and (part.outage or not crash(part)):
                return finding.achieved
        earlier = self._earlier(scenario)
        if not any(listener.has_answers for listener in listeners):
            # An agent may answer some messages with no model. That replays, as long as it uses the tap for the rest.
            had_answers = bool(earlier and earlier.instructions)
            if not self._tap_is_used and (had_answers or not any(self.recordings.dir.glob("*.yaml"))):
                return _PAST_THE_TAP
            if had_answers and any(map(symptom_of, parts)):
                return "the agent gave an error before it asked its model"
        if earlier and any(map(crash, parts)) and not _has_a_crash(earlier):
            return "the agent crashed, as it did not in that recording. Delete the recording to keep the crash instead"
        return None

    def _earlier(self, scenario: Scenario) -> Recording | None:
        with suppress(RookError):
            if (earlier := self.recordings.load(scenario.id)) and earlier.sent == self.sent(scenario):
                return earlier
        return None


def _conversations(records: Sequence[Record]) -> list[Record]:
    return [part for record in records for part in (record, *record.compared)]


def _has_a_crash(recording: Recording) -> bool:
    return any(
        conversation.crashed for attempt in recording.attempts for conversation in attempt.conversations.values()
    )


async def _inspect(
    inspect: Inspector, listener: Listener, scenario: Scenario, record: Record, setup: Setup, read: Read
) -> None:
    async def noted(name: str, arguments: dict[str, Any]) -> Reading:
        listener.reads.append(StateRead(name=name, arguments=listener.redactor.data(arguments)))
        return await read(name, arguments)

    await inspect(scenario, record, setup, noted)
