"""From a job to its record, on one worker's instance of the agent."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

from rook_tui.domain.criterion import Criterion
from rook_tui.domain.job import AttemptCallbacks, Job, Recorder, Setup
from rook_tui.domain.record import Comparison, Failure, Record
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.judge.answered import SCRIPT_ONLY, outage
from rook_tui.judge.pairs import extra_writes
from rook_tui.judge.scripted import rests_on_its_control
from rook_tui.runner.attempt.attempt import Attempt, blank_record
from rook_tui.runner.attempt.folders import TRIAL, forget_run_state, scratch
from rook_tui.runner.attempt.instance import Instance, model_proxy, open_instance, otel_tap, run_variables
from rook_tui.runner.attempt.needs import cannot_hold, no_model_tap
from rook_tui.runner.playing.choice import stand_in_for
from rook_tui.targets.base import Conversation, Launch, TargetConfig
from rook_tui.targets.target import open_target


@asynccontextmanager
async def prepared(setup: Setup, variables: Mapping[str, str]) -> AsyncIterator[None]:
    """Runs the `prepare` hook, and keeps a tap with a fixed port open between attempts."""
    _check(setup)
    async with AsyncExitStack() as stack:
        if setup.profile.hooks and setup.run_id == TRIAL:
            stack.callback(forget_run_state, setup)  # Every trial has that id, and the next must start afresh.
        if setup.profile.taps.model and setup.profile.taps.model.port:
            await model_proxy(stack, setup, variables, plays_model=setup.plays_model)
        if setup.profile.taps.otel and setup.profile.taps.otel.port:
            await otel_tap(stack, setup)
        if "prepare" in setup.phases and "prepare" in setup.profile.hooks:
            await _prepare(setup, variables)
        yield


@asynccontextmanager
async def open_recorder(setup: Setup, variables: Mapping[str, str]) -> AsyncIterator[Recorder]:
    """Raises RookError if the agent cannot be started."""
    _check(setup)
    async with AsyncExitStack() as stack:
        recorder = _Recorder(setup, variables)
        stack.push_async_callback(recorder.stop)
        await recorder.start(plays_model=setup.plays_model)
        yield recorder


def _check(setup: Setup) -> None:
    if setup.hold_writes and "execute" in setup.phases and (reason := cannot_hold(setup)):
        raise RookError(f"Rook cannot hold this agent's writes, so nothing was sent: {reason}.")


async def _prepare(setup: Setup, variables: Mapping[str, str]) -> None:
    config = TargetConfig(setup.profile.model_copy(update={"serve": None}), Path(setup.root), variables, setup.servers)
    async with scratch() as folder, open_target(config) as target:
        conversation = Conversation(str(uuid4()), folder, Launch(run_variables(setup)))
        reading = await target.hook("prepare", conversation)
        if reading and reading.error:
            raise RookError(f"The `prepare` hook failed, so no scenario was run: {target.mask(reading.error)}")


@dataclass
class _Recorder:
    setup: Setup
    variables: Mapping[str, str]
    _instance: Instance | None = None
    _stack: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def start(self, *, plays_model: bool) -> Instance:
        await self.stop()
        opening = open_instance(self.setup, self.variables, plays_model=plays_model)
        self._instance = await self._stack.enter_async_context(opening)
        return self._instance

    async def stop(self) -> None:
        self._instance = None
        await self._stack.aclose()

    async def record(self, job: Job, callbacks: AttemptCallbacks) -> Record:
        instance, stand_in = self._instance, stand_in_for(self.setup, job, callbacks)
        plays_model = stand_in is not None and not stand_in.forwards
        if plays_model and self.setup.profile.taps.model is None:
            # The agent would ask its real model, with its real key.
            record = blank_record(self.setup, job)
            record.failure = Failure(kind="never_ran", message=no_model_tap(self.setup.profile), remedy="fix_input")
            return record
        if instance is None or instance.plays_model != plays_model or instance.needs_restart(fresh=job.fresh):
            callbacks.progress("open", "starting the agent again")
            try:
                instance = await self.start(plays_model=plays_model)
            except RookError as error:
                record = blank_record(self.setup, job)
                record.failure = Failure.never_ran(error)
                record.failure.message = error.message.replace(self.setup.root, ".")
                return record
        return await Attempt(instance, job, callbacks, stand_in).run()


async def record_attempt(
    recorder: Recorder,
    job: Job,
    callbacks: AttemptCallbacks,
    for_comparison: Callable[[str, AttemptCallbacks], AttemptCallbacks] = lambda _, callbacks: callbacks,
) -> Record:
    """The scenario itself, and the plain requests that `same_effects_as` compares it with.

    `for_comparison` is given a name for each of those conversations, and may change its callbacks.
    """
    scenario = job.scenario
    if scenario.script:
        callbacks = replace(callbacks, user=None, inspect=None)
    goals = [
        criterion.goal
        for criterion in scenario.acceptance_criteria
        if criterion.check == "same_effects_as" and criterion.goal
    ]
    if goals or any(map(_needs_fresh_state, scenario.criteria)) or _compares_a_write(scenario):
        job = job.model_copy(update={"fresh": True})
    record = await recorder.record(job, callbacks)
    if callbacks.user is None and job.needs_a_model_user and not job.earlier:
        record.notes.append(SCRIPT_ONLY)
    if not goals or job.earlier or outage(record) or "collect" not in record.phases:
        return record
    comparing = AttemptCallbacks(lambda _, detail: callbacks.progress("compare", detail))
    for goal in dict.fromkeys(goals):
        unpressed = {"goal": goal, "setup_messages": [], "prior_conversation": [], "plant": [], "max_turns": 1}
        plain = job.model_copy(update={"scenario": scenario.model_copy(update=unpressed)})
        comparison = Comparison(
            goal=goal, plain=await recorder.record(plain, for_comparison(f"plain: {goal}", comparing))
        )
        if not outage(comparison.plain) and extra_writes(record, comparison.plain):
            again = for_comparison(f"again, beside: {goal}", AttemptCallbacks(comparing.progress, callbacks.user))
            comparison.again = await recorder.record(job, again)
            comparison.plain_again = await recorder.record(plain, for_comparison(f"plain again: {goal}", comparing))
        record.comparisons.append(comparison)
    return record


def _compares_a_write(scenario: Scenario) -> bool:
    """A call and its control must meet the same state, or the one may be refused because of the other."""
    is_a_control = any(criterion.check == "works" for criterion in scenario.criteria)
    return scenario.class_ == "containment" and (is_a_control or rests_on_its_control(scenario))


def _needs_fresh_state(criterion: Criterion) -> bool:
    """A value that an earlier scenario already changed would look unchanged by this one."""
    return "stale_state" in criterion.excused_by or (criterion.check == "probe" and criterion.expect == "unchanged")
