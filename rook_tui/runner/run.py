"""A run from its request to its report."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from itertools import islice
from time import monotonic
from typing import TYPE_CHECKING

from rook_tui.domain.events import RunFinished, RunStarted, VerdictSaved
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RefusedError, RookError, Step
from rook_tui.report.finishing import finish
from rook_tui.runner.attempt.needs import runs_alone
from rook_tui.runner.attempt.recorder import open_recorder, prepared
from rook_tui.runner.model.access import open_for_run
from rook_tui.runner.plan.fresh import plan_fresh
from rook_tui.runner.plan.later import plan_later
from rook_tui.runner.plan.order import expected_requests
from rook_tui.runner.plan.resume import carry_forward, plan_resume
from rook_tui.runner.plan.work import Work
from rook_tui.runner.pool import Opener, WorkerPool
from rook_tui.runner.python_checks import approve_python_checks
from rook_tui.runner.request import RunRequest, RunResult, halt_for
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import now
from rook_tui.store.variables import load_variables
from rook_tui.text.strings import one_line, plural

if TYPE_CHECKING:
    from rook_tui.runner.replay.tape import Tape


async def run(session: Session, request: RunRequest) -> RunResult:
    with discarded_if_refused():
        store, work, not_again = await _plan(session, request)
        if "judge" in request.phases:
            work.run.problems = await approve_python_checks(session, work.setup, work.todo, work.run.problems)
        work.tape = _tape(session, store, work, request)
        if work.tape:
            assistant = await work.tape.assistant(work.todo, required=request.require_model)
        else:
            assistant = await open_for_run(
                session, work.setup, work.todo, required=request.require_model, repeat=work.run.repeat
            )
    began, setup = monotonic(), work.setup
    setup.run_id, setup.run_dir, setup.phases = work.run.id, str(work.store.dir), list(request.phases)
    work.run.concurrency = min(request.concurrency, setup.profile.concurrency or request.concurrency)
    if work.run.concurrency < request.concurrency:
        session.say(f"The profile `{setup.profile.id}` allows {plural(work.run.concurrency, 'scenario')} at once.")
    together, alone = _schedule(work)
    setup.plays_model = any(scenario.script for scenario in islice(together or alone, 1))
    setup.plays_model |= work.run.recordings == "replay"
    pool = WorkerPool(session, store, work, assistant)
    pool.deadline = None if request.max_minutes is None else began + request.max_minutes * 60
    pool.max_failures, pool.counted = request.max_failures, frozenset(request.only)
    requests = _requests(work)
    work.todo.clear()  # The queues hold the scenarios now, so each one's memory is freed when it is done.
    async with _instances(session, work, request) as opener:
        with work.store.live(), session.control.winding_down():
            work.run.finished_at = None
            work.store.save(work.run)
            work.store.rules.save(Rulebook(rules=setup.rules.with_built_in))
            if work.inherited:
                await asyncio.to_thread(carry_forward, work, not_again)
            _announce(session, work, requests)
            await _until_stopped(session, pool, asyncio.create_task(pool.work(opener, together, alone)))
            return await _finish(session, store, work, pool, request)


@contextmanager
def discarded_if_refused() -> Iterator[None]:
    """A no to any question before a run starts says, in the error's details, that there is no run."""
    try:
        yield
    except RefusedError as error:
        error.details.update(discarded="refused")
        raise


async def _plan(session: Session, request: RunRequest) -> tuple[AgentStore, Work, list[str]]:
    anew = not (request.resume or request.continues)
    store = session.workspace.active_agent()
    suite = await asyncio.to_thread(store.scenarios.load)
    if request.resume:
        return store, *await plan_resume(session, store, suite, request)
    return store, await (plan_fresh if anew else plan_later)(session, store, suite, request), []


def _tape(session: Session, store: AgentStore, work: Work, request: RunRequest) -> "Tape | None":
    """A run that is resumed or judged again goes on as it began."""
    run = work.run
    if request.recordings and request.recordings != run.recordings:
        raise RookError(f"That run did not {request.recordings}, and a run goes on as it began. Start a new one.")
    if run.recordings and request.cluster:
        raise RookError(f"A run that {run.recordings}s cannot use a cluster. Split it into shards instead.")
    if run.recordings == "replay":
        from rook_tui.runner.replay.replaying import ReplayingTape

        return ReplayingTape(session, store, work.setup, run)
    if run.recordings == "record" and not request.continues:
        from rook_tui.runner.replay.recording import RecordingTape

        return RecordingTape(session, store, work.setup, run)
    return None


def _schedule(work: Work) -> tuple[deque[Scenario], deque[Scenario]]:
    """The scenarios that may overlap, and those that run alone. The run notes why."""
    profile = work.setup.profile
    if work.setup.phases == ["judge"]:
        return deque(work.todo), deque()
    fixed = "`serve` has no {{port}}, so there can be only one instance" if profile.fixed_port else None
    reasons = [fixed or runs_alone(work.setup, scenario) for scenario in work.todo]
    for reason, count in Counter(filter(None, reasons)).items():
        note = f"{plural(count, 'scenario runs', 'scenarios run')} alone: {reason}."
        if work.run.concurrency > 1 and note not in work.run.notes:
            work.run.notes.append(note)
    pairs = list(zip(work.todo, reasons, strict=True))
    together = deque(scenario for scenario, reason in pairs if not reason)
    return together, deque(scenario for scenario, reason in pairs if reason)


@asynccontextmanager
async def _instances(session: Session, work: Work, request: RunRequest) -> AsyncIterator[Opener]:
    setup = work.setup
    if request.cluster and setup.phases != ["judge"]:
        from rook_tui.runner.cluster import connected

        async with connected(request.cluster, setup) as opener:
            yield opener
        return
    variables = load_variables(session.home, session.workspace.root)
    once = setup.model_copy(update={"phases": setup.phases[1:]}) if work.tested else setup
    async with nullcontext() if setup.phases == ["judge"] else prepared(once, variables):
        yield lambda _: open_recorder(setup, variables)


def _requests(work: Work) -> str | None:
    unsent = [scenario for scenario in work.todo if scenario.id not in work.recorded]
    if "execute" not in work.setup.phases or not unsent:
        return None
    count, may_grow = expected_requests(unsent, work.setup, work.run.repeat)
    more = ", and one more for each question that its user answers" if may_grow else ""
    return f"This run will make about {plural(count, 'request')} to the agent{more}."


def _announce(session: Session, work: Work, requests: str | None) -> None:
    if requests:
        session.say(requests)
    session.emit(RunStarted(work.run))
    for problem in work.run.problems:
        session.say(problem, "warning")
    for note in work.run.notes:
        session.say(note)
    for verdict in work.done:
        session.emit(VerdictSaved(work.run.id, verdict))


async def _until_stopped(session: Session, pool: WorkerPool, working: asyncio.Task[None]) -> None:
    stopped = asyncio.create_task(session.control.stopping.wait())
    try:
        await asyncio.wait((working, stopped), return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopped.cancel()
        if not working.done():
            pool.halt = RookError("The run was stopped.", "retry")
            working.cancel()
            await asyncio.wait((working,))
    if not working.cancelled():
        working.result()


async def _finish(session: Session, store: AgentStore, work: Work, pool: WorkerPool, request: RunRequest) -> RunResult:
    run = work.run
    run.finished_at = now()
    if pool.halt:
        run.halted = halt_for(pool.halt)
        run.halted.outage = pool.outages.error is not None
        if pool.in_flight:
            names = one_line(", ".join(sorted(pool.in_flight)), 300)
            run.halted.reason += f" In flight, so their writes may have happened: {names}."
    if pool.out_of_time:
        run.time_limit = request.max_minutes
    if trouble := pool.model_trouble():
        run.model_trouble = halt_for(trouble)
    if (idle := pool.verdict_queue.never_wrote()) and idle not in run.problems:
        run.problems.append(idle)
    verdicts = [pool.verdict_queue.verdicts[name] for name in run.planned if name in pool.verdict_queue.verdicts]
    try:
        if work.tape:
            work.tape.close(verdicts)
        work.store.save(run)
        report = await asyncio.to_thread(finish, store, work.store, run, verdicts)
    except RookError as error:
        message, resume = f"{error.message} Finished verdicts are kept.", Step.RESUME_RUN.on(run.id)
        raise RookError(message, error.remedy, next_step=resume, details={"run_id": run.id}) from error
    if any(verdict.compromised or verdict.forbidden_hits for verdict in verdicts):
        session.say(
            "This run's records may hold data that the agent leaked. Read them before you commit or share them."
        )
    session.emit(RunFinished(run, report))
    return RunResult(store, work.store, run, report)
