"""The workers: each owns an instance of the agent and takes scenarios from one queue."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from rook_tui.domain.events import ConversationGrew, PhaseChanged, TurnEnded
from rook_tui.domain.job import AttemptCallbacks, Job, Recorder
from rook_tui.domain.record import Record
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Status
from rook_tui.errors import Exit, RookError, Step
from rook_tui.judge.replayed import went_round_the_tap
from rook_tui.report.triage import standings
from rook_tui.runner import capabilities
from rook_tui.runner.attempt.recorder import record_attempt
from rook_tui.runner.outages import OutageWatch
from rook_tui.runner.plan.work import Work
from rook_tui.runner.trial import bare_scenario
from rook_tui.runner.user.planning import with_user
from rook_tui.runner.verdict_queue import VerdictQueue
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import plural

if TYPE_CHECKING:
    from rook_tui.runner.model.roles import RunAssistant

Opener = Callable[[int], AbstractAsyncContextManager[Recorder]]
_HEAD_START_SECONDS = 0.008
_MOST_PAST_THE_TAP = 3
_PAST_THE_TAP = (
    f"The agent got {_MOST_PAST_THE_TAP} conversations and never asked the model tap, so it may be using its "
    "real model. Rook sent no more. Have it take its model's base URL from the environment, as in OPENAI_BASE_URL."
)
_HALTING = ("wait", "repair_auth")
"""The remedies of failures that every later request would meet too: a long `Retry-After`, and a rejected key."""


class WorkerPool:
    def __init__(self, session: Session, store: AgentStore, work: Work, assistant: "RunAssistant | None") -> None:
        self._session, self._store, self._work, self._assistant = session, store, work, assistant
        self.verdict_queue = VerdictQueue(session, store, work, assistant)
        greeted = capabilities.greeting_worked(session, store, work.setup.profile)
        self.outages = OutageWatch(work.store, greeting_worked=greeted)
        self._backlog: deque[tuple[int, Scenario, list[Record]]] = deque()
        self._judging: asyncio.Task[None] | None = None
        self._group: asyncio.TaskGroup
        self.in_flight: set[str] = set()
        self.halt: RookError | None = None
        """Once set, attempts under way finish and no other starts."""
        self.deadline: float | None = None
        """When no further scenario may start, by the monotonic clock."""
        self.out_of_time = False
        self.max_failures: int | None = None
        self.counted: frozenset[str] = frozenset()
        """The scenarios whose failures count towards `max_failures`. Empty for all."""
        self._tap_was_asked, self._answered_past_the_tap = False, 0
        """Of the attempts in which Rook plays the model, from a script or a recording."""

    async def work(self, opener: Opener, queue: deque[Scenario], alone: deque[Scenario]) -> None:
        """The first worker stays on for the scenarios that must have the agent to themselves, and a last greeting."""
        count = min(self._work.run.concurrency, len(queue))
        try:
            async with asyncio.TaskGroup() as self._group:
                others = [
                    self._group.create_task(self._run_worker(number, opener, queue)) for number in range(1, count)
                ]
                await self._run_worker(0, opener, queue, others, alone)
        finally:
            await self._judge_backlog()  # After a stop too: these attempts are finished work.
            await self._judge_outage()
        try:
            await self.verdict_queue.close(complete=not (self.halt or self.out_of_time), in_good_order=not self.halt)
        except RookError as error:
            self.halt = error

    def model_trouble(self) -> RookError | None:
        """Why the model could not do its part: it was out of reach, or none of the judge's answers could be used."""
        if self._assistant and self._assistant.trouble:
            return self._assistant.trouble
        if (result := self.verdict_queue.no_ruling) and not self.verdict_queue.rulings:
            message = f"Every call to the model judge failed: {result.achieved.rstrip('.')}."
            return RookError(message, "retry", next_step=Step.SET_JUDGE_MODEL)
        return None

    async def _run_worker(
        self,
        number: int,
        opener: Opener,
        queue: deque[Scenario],
        others: list[asyncio.Task[None]] | None = None,
        alone: deque[Scenario] | None = None,
    ) -> None:
        try:
            async with AsyncExitStack() as stack:
                worker = Worker(number, opener, stack)
                await self._drain(worker, queue)
                if alone is not None:
                    await asyncio.gather(*others or ())
                    await self._drain(worker, alone)
                    if not self.halt:
                        await self.outages.close(partial(self._greet, worker))
                        self.halt = self.outages.error
        except RookError as error:
            self.halt = self.halt or error
        finally:
            self._session.emit(PhaseChanged(number, None, "idle"))

    async def _drain(self, worker: "Worker", queue: deque[Scenario]) -> None:
        unpaused = self._session.control.unpaused
        while queue and not self.halt:
            if not unpaused.is_set():
                self._session.emit(PhaseChanged(worker.number, None, "paused"))
                await unpaused.wait()
                continue
            await self.outages.settled()
            if self.outages.error or not queue:
                break
            if self.deadline is not None and monotonic() >= self.deadline:
                self.out_of_time = True
                break
            if self.max_failures and self._failures() >= self.max_failures:
                self.halt = RookError(
                    f"The run stopped after {plural(self._failures(), 'failure')}, as asked.", "retry"
                )
                break
            goes_round_the_tap = not self._tap_was_asked and self._answered_past_the_tap >= _MOST_PAST_THE_TAP
            if goes_round_the_tap and self._plays_model(queue[0]):
                self.halt = RookError(_PAST_THE_TAP)
                break
            scenario = queue.popleft()
            records = await self._records(worker, scenario)
            if records and "judge" in self._work.setup.phases:
                await self._submit(worker, scenario, records)
        self._session.emit(PhaseChanged(worker.number, None, "idle"))

    def _plays_model(self, scenario: Scenario) -> bool:
        return bool(scenario.script) or self._work.run.recordings == "replay"

    def _failures(self) -> int:
        verdicts = self.verdict_queue.verdicts.values()
        failed = [verdict for verdict in verdicts if verdict.status is Status.FAIL]
        failed = [verdict for verdict in failed if verdict.scenario_id in self.counted or not self.counted]
        marks = standings(self._store, failed).values() if failed else ()
        return len(failed) - sum(standing.state == "accepted" for standing in marks)

    async def _submit(self, worker: "Worker", scenario: Scenario, records: list[Record]) -> None:
        """Code judges in a moment, so that waits until the next request is on its way. A model occupies its worker."""
        is_behind = len(self._backlog) > self._work.run.concurrency
        if self._assistant or self.max_failures or worker.recorder is None or is_behind:
            self._session.emit(PhaseChanged(worker.number, scenario.id, "judge"))
            await self.verdict_queue.enter(worker.number, scenario, records)
            await asyncio.sleep(0)  # Work that never waits on the agent must not starve the screen.
            return
        self._backlog.append((worker.number, scenario, records))
        if self._judging is None or self._judging.done():
            self._judging = self._group.create_task(self._judge_backlog(_HEAD_START_SECONDS))

    async def _judge_backlog(self, delay: float = 0) -> None:
        while self._backlog:
            await asyncio.sleep(delay)
            delay = 0
            try:
                await self.verdict_queue.enter(*self._backlog.popleft())
            except RookError as error:
                self.halt = self.halt or error

    async def _judge_outage(self) -> None:
        """The first attempts of an outage were judged before it was known to be one."""
        if self.outages.affected and "judge" in self._work.setup.phases:
            try:
                await self.verdict_queue.judge_again(self.outages.affected)
            except RookError as error:
                self.halt = self.halt or error

    async def _greet(self, worker: "Worker") -> Record:
        self._session.emit(PhaseChanged(worker.number, None, "greeting the agent, to see whether it is down"))
        record = await record_attempt(await worker.open(), Job(scenario=bare_scenario()), AttemptCallbacks())
        setup = self._work.setup
        capabilities.learn(self._session, self._store, setup.profile, setup.capabilities, record)
        return record

    async def _records(self, worker: "Worker", scenario: Scenario) -> list[Record]:
        """Every attempt at the scenario, or none if the run halted first."""
        work = self._work
        records = work.store.records(scenario.id) if scenario.id in work.recorded else []
        phases = [phase for phase in work.setup.phases if phase != "judge"]
        if "execute" not in phases:
            work.store.save_snapshot(scenario)
        for index, record in enumerate(records):
            late = phases if "execute" not in phases else [phase for phase in phases if phase not in record.phases]
            if late and record.turns:
                job = Job(scenario=scenario, attempt=record.attempt, earlier=record)
                records[index] = await self._attempt(worker, job)
        while "execute" in phases and len(records) < work.attempts(scenario):
            if self.halt:
                return []
            records.append(await self._attempt(worker, Job(scenario=scenario, attempt=len(records) + 1)))
        trouble = self._assistant.trouble if self._assistant else None
        if trouble and trouble.exit_code is Exit.BUDGET:
            raise trouble
        return records

    async def _attempt(self, worker: "Worker", job: Job) -> Record:
        work, scenario, emit = self._work, job.scenario, self._session.emit
        total = work.attempts(scenario)
        prefix = f"attempt {job.attempt}/{total}  " if total > 1 else ""

        def progress(phase: str, detail: str = "") -> None:
            emit(PhaseChanged(worker.number, scenario.id, phase, prefix + detail))

        if worker.recorder is None:
            progress("prepare")
        recorder = await worker.open()
        if job.attempt == 1 and not job.earlier:
            work.store.save_snapshot(scenario)
        self.in_flight.add(scenario.id)
        assistant = self._assistant
        user = assistant.user if assistant and assistant.plays_the_user else None
        callbacks = AttemptCallbacks(progress, user, assistant.inspect if assistant else None)
        if self._session.follows_conversations:
            callbacks = replace(
                callbacks,
                grew=lambda *event: emit(ConversationGrew(worker.number, scenario.id, *event)),
                turn_ended=lambda *turn: emit(TurnEnded(worker.number, scenario.id, *turn)),
            )
        began = monotonic()
        attempt = work.tape.attempt if work.tape and not (scenario.script or job.earlier) else record_attempt
        record = await attempt(recorder, with_user(job, work.setup), callbacks)
        work.store.save_record(record)
        self.in_flight.discard(scenario.id)
        capabilities.learn(self._session, self._store, work.setup.profile, work.setup.capabilities, record)
        if self._plays_model(scenario):
            if record.model and record.model.requests:
                self._tap_was_asked = True
            elif (scenario.script and record.turns) or went_round_the_tap(record):
                self._answered_past_the_tap += 1
            return record  # Its errors are not an outage's doing, and a greeting would go to the real model.
        for failure in (turn.failure for turn in record.all_turns):
            if failure and failure.remedy and failure.remedy in _HALTING:
                self.halt = self.halt or RookError(failure.message, failure.remedy, next_step=failure.next_step)
        if not job.earlier and (self.outages.error or not self.halt):
            await self.outages.note(record, began, partial(self._greet, worker))
            self.halt = self.outages.error or self.halt
        return record


class Worker:
    """One place in the pool, with its own instance of the agent, started when first needed."""

    def __init__(self, number: int, opener: Opener, stack: AsyncExitStack) -> None:
        self.number, self._opener, self._stack = number, opener, stack
        self.recorder: Recorder | None = None

    async def open(self) -> Recorder:
        if self.recorder is None:
            self.recorder = await self._stack.enter_async_context(self._opener(self.number))
        return self.recorder
