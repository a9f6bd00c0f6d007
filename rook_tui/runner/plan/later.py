"""Planning the later phases of a run that exists: collecting late evidence, or judging again."""

from rook_tui.domain.run import KILLED_MESSAGE, PHASES, Halt
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError, Step
from rook_tui.runner.plan.order import in_order
from rook_tui.runner.plan.selection import matching
from rook_tui.runner.plan.work import Work, ended_run
from rook_tui.runner.request import RunRequest
from rook_tui.runner.setup import bare_setup, current_rules, granted_setup
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.scenarios import Suite

_SENT = ("goal", "setup_messages", "prior_conversation", "plant", "attachments", "user", "script")


async def plan_later(session: Session, store: AgentStore, suite: Suite, request: RunRequest) -> Work:
    run_store = store.runs.find(request.run_id)
    run = ended_run(run_store)
    if holes := [phase for phase in PHASES[: PHASES.index(request.phases[0])] if phase not in run.phases]:
        phases = ",".join([*holes, *request.phases])
        raise RookError(
            f"The run {run.id} has not been through {', '.join(holes)}.", next_step=Step.RUN_PHASES.on(run.id, phases)
        )
    wanted = {scenario.id for scenario in matching(suite, request)} if request.filtered else set(run.planned)
    todo: list[Scenario] = []
    done = []
    for name in run.planned:
        snapshot = run_store.snapshot(name)
        if snapshot and name in wanted and run_store.has_record(name):
            todo.append(_as_now(snapshot, suite.scenarios.get(name)))
        elif verdict := run_store.verdict(name):
            done.append(verdict)
    if not todo:
        raise RookError(
            f"The run {run.id} has no recorded attempt to go on with.", next_step=Step.RESUME_RUN.on(run.id)
        )
    agent, profile = store.load(), store.profiles.load(run.profile_id)
    rules = current_rules(session, store, agent)
    if request.phases == ["judge"]:
        setup = bare_setup(session, store, agent, profile)
    else:
        setup = await granted_setup(session, store, agent, profile, todo)
    setup.rules, setup.hold_writes = rules, run.hold_writes
    run.phases = [phase for phase in PHASES if phase in (*run.phases, *request.phases)]
    if len(todo) + len(done) == len(run.planned):
        run.halted = run.halted if run.halted and run.halted.outage else None
    elif not run.finished_at:
        run.halted = run.halted or Halt(reason=KILLED_MESSAGE)
    if not done:
        run.model_trouble = None
    return Work(run_store, run, setup, in_order(todo), done, recorded={scenario.id for scenario in todo})


def _as_now(snapshot: Scenario, current: Scenario | None) -> Scenario:
    """Edited criteria apply to an old record, as long as the agent would be sent the same."""
    same = current is not None and all(getattr(snapshot, field) == getattr(current, field) for field in _SENT)
    return current if current and same else snapshot
