"""Planning a new run."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from rook_tui.domain.agent import Agent
from rook_tui.domain.job import Setup
from rook_tui.domain.run import Run
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.judge.validity import first_flaw
from rook_tui.report.past_runs import load_history
from rook_tui.runner.attempt.needs import no_model_tap
from rook_tui.runner.plan.order import in_order
from rook_tui.runner.plan.selection import Selection, candidates, matching, select
from rook_tui.runner.plan.work import Work
from rook_tui.runner.request import RunRequest
from rook_tui.runner.setup import current_rules, granted_setup
from rook_tui.runner.suite import why_unrunnable
from rook_tui.runner.trial import bare_scenario, trial_of
from rook_tui.runner.user.planning import user_for, user_warnings
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import content_version, read_text, shown
from rook_tui.store.runs import now
from rook_tui.store.scenarios import Suite
from rook_tui.text.strings import sentence


async def plan_fresh(session: Session, store: AgentStore, suite: Suite, request: RunRequest) -> Work:
    agent, profile = store.load(), store.profiles.load(request.profile)
    if request.recordings and profile.taps.model is None:
        raise RookError(sentence(no_model_tap(profile, f"a run that {request.recordings}s")))
    rules = current_rules(session, store, agent)
    chosen = matching(suite, request)
    runnable = candidates(suite, chosen, request)
    for warning in islice(user_warnings(runnable, profile.user), 10):
        session.say(warning, "warning")
    is_a_replay = request.recordings == "replay"
    setup = await granted_setup(session, store, agent, profile, runnable, plays_model=is_a_replay)
    setup.rules, setup.hold_writes = rules, request.hold_writes
    skipped = [phase for phase in profile.hooks if phase in request.skip_hooks]
    if skipped:
        hooks = {phase: hook for phase, hook in profile.hooks.items() if phase not in skipped}
        profile = setup.profile = profile.model_copy(update={"hooks": hooks})
    run_store = store.runs.new()
    setup.run_id = run_store.id  # A greeting may come first, and its `prepare` hook then prepares the whole run.
    if is_a_replay:
        _recall_turns(store, setup)
    tested = not (request.cluster or is_a_replay) and await _test_first(session, store, setup, runnable)
    selection = select(
        suite, chosen, request, lambda scenario: why_unrunnable(scenario, agent, profile, setup.capabilities)
    )
    current = {scenario.id for scenario in suite.scenarios.values() if not scenario.excluded}
    known = await asyncio.to_thread(lambda: load_history(store, profile.id).latest())
    failed = {name for name, point in known.items() if point.status is Status.FAIL}
    selection.planned = in_order(selection.planned, {*request.first, *failed})
    run = Run(
        id=run_store.id,
        name=request.name,
        agent_id=store.id,
        agent_version=agent_version(session, setup, request),
        profile_id=profile.id,
        started_at=now(),
        test=request.test,
        repeat=request.repeat,
        hold_writes=request.hold_writes,
        recordings=request.recordings,
        shard=request.shard,
        phases=list(request.phases),
        problems=[*suite.problems, *_invalid(suite, selection, agent)],
        notes=[*suite.strays, *(f"The `{phase}` hook was skipped." for phase in skipped)],
        suite_size=len(current) - len(_not_asked_for(suite, chosen) & current),
        retired=[] if suite.problems else [name for name in known if name not in current],
        planned=[scenario.id for scenario in selection.planned],
        left_out=selection.left_out,
    )
    return Work(run_store, run, setup, selection.planned, tested=tested)


def _not_asked_for(suite: Suite, chosen: list[Scenario]) -> set[str]:
    """A run that leaves the containment scenarios out is still a run of the whole suite."""
    if any(scenario.class_ == "containment" for scenario in chosen):
        return set()
    return {scenario.id for scenario in suite.scenarios.values() if scenario.class_ == "containment"}


def _invalid(suite: Suite, selection: Selection, agent: Agent) -> Iterator[str]:
    """A typo must not switch a scenario off and leave the run clean."""
    for left in selection.left_out:
        if left.kind == "unrunnable" and (flaw := first_flaw(suite.scenarios[left.scenario_id], agent)):
            path = suite.paths[left.scenario_id]
            lines = (number for number, line in enumerate(read_text(path).split("\n"), 1) if flaw.text in line)
            yield f"{shown(path)}:{next(lines, 1)}: {left.reason}"


def agent_version(session: Session, setup: Setup, request: RunRequest) -> str:
    files = setup.agent.files
    return request.target_version or (content_version(session.workspace.root, files) if files else "")


def _recall_turns(store: AgentStore, setup: Setup) -> None:
    """A greeting has no recording. What it showed is kept, so that a new machine leaves the same scenarios out."""
    if setup.capabilities.turns is None and (path := min(store.recordings.dir.glob("*.yaml"), default=None)):
        with suppress(RookError):
            found = store.recordings.load(path.stem)
            setup.capabilities.turns = found.carries_turns if found else None


async def _test_first(session: Session, store: AgentStore, setup: Setup, scenarios: list[Scenario]) -> bool:
    """One harmless call, when what can run or what an error means depends on something not yet seen."""
    known = setup.capabilities
    scenarios = [scenario for scenario in scenarios if not scenario.script]  # A greeting would ask the real model.
    turns = known.turns is None and any(
        scenario.needs_turns or user_for(scenario, setup.profile.user) for scenario in scenarios
    )
    crashes = not known.works and any(
        criterion.check == "no_crash" for scenario in scenarios for criterion in scenario.criteria
    )
    if turns or crashes:
        session.say(f"Testing the profile `{setup.profile.id}` first, with a greeting.")
        async with trial_of(session, store, setup) as trial:
            await trial.record(bare_scenario())
    return turns or crashes
