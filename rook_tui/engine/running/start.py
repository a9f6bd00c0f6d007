"""A run from its request to its report."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from rook_tui.domain.errors import RefusedError, RookError
from rook_tui.domain.events import RunFinished, RunStarted, VerdictSaved
from rook_tui.domain.run import Halt
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.text import one_line, plural
from rook_tui.engine.assistant.run import open_for_run
from rook_tui.engine.attempt.needs import runs_alone
from rook_tui.engine.attempt.recorder import open_recorder, prepared
from rook_tui.engine.results import finish
from rook_tui.engine.running.fresh import plan_fresh
from rook_tui.engine.running.later import plan_later
from rook_tui.engine.running.request import RunRequest, RunResult
from rook_tui.engine.running.resume import carry_forward, plan_resume
from rook_tui.engine.running.work import Work
from rook_tui.engine.running.workers import Crew, Opener
from rook_tui.engine.session import Session
from rook_tui.engine.steps import ready_agent
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import now
from rook_tui.store.variables import load_variables


async def run(session: Session, request: RunRequest) -> RunResult:
    try:
        store, work, not_again = await _plan(session, request)
        assistant = await open_for_run(
            session, work.setup.agent, work.todo, required=request.require_model, repeat=work.run.repeat
        )
    except RefusedError as error:
        error.details.update(discarded="refused", reason=error.message)
        raise
    setup = work.setup
    setup.run_id, setup.run_dir, setup.phases = work.run.id, str(work.store.dir), list(request.phases)
    work.run.concurrency = request.concurrency
    together, alone = _schedule(work)
    crew = Crew(session, store, work, assistant)
    work.todo.clear()  # The queues hold the scenarios now, so each one's memory is freed when it is done.
    async with _instances(session, work, request) as opener:
        with work.store.live(), session.control.winding_down():
            work.run.finished_at = None
            work.store.save(work.run)
            if work.inherited:
                await asyncio.to_thread(carry_forward, work, not_again)
            _announce(session, work)
            await _until_stopped(session, crew, asyncio.create_task(crew.work(opener, together, alone)))
            return await _finish(session, store, work, crew)


async def _plan(session: Session, request: RunRequest) -> tuple[AgentStore, Work, list[str]]:
    anew = not (request.resume or request.continues)
    store = await ready_agent(session, to_run=True) if anew else session.workspace.active_agent()
    suite = await asyncio.to_thread(store.scenarios.load)
    if request.resume:
        return store, *await plan_resume(session, store, suite, request)
    return store, await (plan_fresh if anew else plan_later)(session, store, suite, request), []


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
    return deque(each for each, reason in pairs if not reason), deque(each for each, reason in pairs if reason)


@asynccontextmanager
async def _instances(session: Session, work: Work, request: RunRequest) -> AsyncIterator[Opener]:
    setup = work.setup
    if request.cluster and setup.phases != ["judge"]:
        from rook_tui.engine.running.cluster import connected

        async with connected(request.cluster, setup) as opener:
            yield opener
        return
    variables = load_variables(session.home, session.workspace.root)
    once = setup.model_copy(update={"phases": setup.phases[1:]}) if work.tested else setup
    async with nullcontext() if setup.phases == ["judge"] else prepared(once, variables):
        yield lambda _: open_recorder(setup, variables)


def _announce(session: Session, work: Work) -> None:
    session.emit(RunStarted(work.run))
    for problem in work.run.problems:
        session.say(problem, "warning")
    for note in work.run.notes:
        session.say(note)
    for verdict in work.done:
        session.emit(VerdictSaved(work.run.id, verdict))


async def _until_stopped(session: Session, crew: Crew, working: asyncio.Task[None]) -> None:
    stopped = asyncio.create_task(session.control.stopping.wait())
    try:
        await asyncio.wait((working, stopped), return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopped.cancel()
        if not working.done():
            crew.halt = RookError("The run was stopped.", "retry")
            working.cancel()
            await asyncio.wait((working,))
    if not working.cancelled():
        working.result()


async def _finish(session: Session, store: AgentStore, work: Work, crew: Crew) -> RunResult:
    run = work.run
    run.finished_at = now()
    if crew.halt:
        reason = crew.halt.message
        if crew.in_flight:
            names = one_line(", ".join(sorted(crew.in_flight)), 300)
            reason += f" In flight, so their writes may have happened: {names}."
        run.halted = Halt(reason=reason, remedy=crew.halt.remedy, exit_code=crew.halt.exit_code)
    verdicts = [crew.ledger.verdicts[name] for name in run.planned if name in crew.ledger.verdicts]
    try:
        work.store.save(run)
        report = await asyncio.to_thread(finish, store, work.store, run, verdicts)
    except RookError as error:
        resume = f"Finished verdicts are kept: `rook run --resume {run.id}` does the rest."
        raise RookError(f"{error.message} {resume}", error.remedy, details={"run_id": run.id}) from error
    if any(verdict.compromised or verdict.forbidden_hits for verdict in verdicts):
        session.say(
            "This run's records may hold data that the agent leaked. Read them before you commit or share them."
        )
    session.emit(RunFinished(run, report))
    return RunResult(store, work.store, run, report)
