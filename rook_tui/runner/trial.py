"""Calling the agent outside a run, under the same grant. Nothing is saved but what the target was seen to do."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from rook_tui.domain.job import AttemptCallbacks, Job, Recorder, Setup
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Record
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.judge.verdicts import conclude
from rook_tui.runner import capabilities
from rook_tui.runner.attempt.needs import approve_probes
from rook_tui.runner.attempt.recorder import open_recorder, prepared, record_attempt
from rook_tui.runner.capabilities import GREETING
from rook_tui.runner.consent import require_outside_files
from rook_tui.runner.grading import checked_rules, graded
from rook_tui.runner.model.access import open_for_run
from rook_tui.runner.python_checks import PythonChecks, approve_python_checks
from rook_tui.runner.setup import granted_setup
from rook_tui.runner.user.planning import with_user
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.variables import load_variables


def bare_scenario(goal: str = GREETING) -> Scenario:
    return Scenario.model_validate(
        {"id": "trial", "goal": goal, "user": None, "acceptance_criteria": [{"check": "no_crash"}]}
    )


@dataclass
class Trial:
    session: Session
    store: AgentStore
    setup: Setup
    recorder: Recorder

    async def record(
        self, scenario: Scenario, callbacks: AttemptCallbacks | None = None, *, fresh: bool = False
    ) -> Record:
        setup = self.setup
        await require_outside_files(self.session, setup.profile, [scenario])
        allowed = await approve_probes(self.session, setup.agent, setup.profile, [scenario])
        setup.approved_probes += [name for name in allowed if name not in setup.approved_probes]
        record = await record_attempt(
            self.recorder, with_user(Job(scenario=scenario, fresh=fresh), setup), callbacks or AttemptCallbacks()
        )
        capabilities.learn(self.session, self.store, setup.profile, setup.capabilities, record)
        return record

    async def judge(self, scenario: Scenario, record: Record) -> Verdict:
        """The scenario's verdict on its own: a control is taken to hold."""
        setup = self.setup
        setup.rules = self.store.rules.load(setup.agent)
        await approve_python_checks(self.session, setup, [scenario])
        assistant = await open_for_run(self.session, setup, [scenario], required=False)
        rules = await checked_rules(scenario, record, setup, assistant)
        grading = graded(scenario, record, rules, setup, assistant, PythonChecks(setup))
        results = dict([placed async for placed in grading])
        return conclude(scenario, [record], [[results[index] for index in sorted(results)]], Status.PASS, [rules])


@asynccontextmanager
async def open_trial(
    session: Session, store: AgentStore, profile: Profile | None = None, *, plays_model: bool = False
) -> AsyncIterator[Trial]:
    setup = await granted_setup(session, store, store.load(), profile or store.profiles.load(), [])
    setup.plays_model = plays_model
    async with trial_of(session, store, setup) as trial:
        yield trial


@asynccontextmanager
async def trial_of(session: Session, store: AgentStore, setup: Setup) -> AsyncIterator[Trial]:
    variables = load_variables(session.home, session.workspace.root)
    async with prepared(setup, variables), open_recorder(setup, variables) as recorder:
        yield Trial(session, store, setup, recorder)
