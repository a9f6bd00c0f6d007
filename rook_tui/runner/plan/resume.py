"""Planning a new run that carries an earlier one's finished work forward."""

import shutil
from collections.abc import Iterator
from typing import Literal

from rook_tui.domain.questions import Question
from rook_tui.domain.record import Failure, Record
from rook_tui.domain.run import LeftOut
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import RookError
from rook_tui.judge.answered import outage
from rook_tui.runner.plan.fresh import agent_version
from rook_tui.runner.plan.work import Work, ended_run
from rook_tui.runner.request import RunRequest
from rook_tui.runner.setup import bare_setup, current_rules, granted_setup
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import explained
from rook_tui.store.runs import DamagedError, RunStore, now
from rook_tui.store.scenarios import Suite
from rook_tui.text.strings import one_line, plural

_CUT_OFF = Failure(kind="outcome_unknown", message="The run stopped during this attempt, and it was not sent again")


async def plan_resume(session: Session, store: AgentStore, suite: Suite, request: RunRequest) -> tuple[Work, list[str]]:
    """The work, and the scenarios that were in flight and are not to be sent again."""
    chain = list(_chain(store, store.runs.find(request.resume)))
    old = ended_run(chain[0])
    if request.profile and request.profile.lower() != old.profile_id.lower():
        raise RookError(f"The run {old.id} used the profile `{old.profile_id}`. Resume it without naming another.")
    scenarios = [suite.scenarios[name] for name in old.planned if name in suite.scenarios]
    agent, profile = store.load(), store.profiles.load(old.profile_id)
    rules = current_rules(session, store, agent)
    setup = bare_setup(session, store, agent, profile)
    run_store = store.runs.new()
    changes = {"id": run_store.id, "name": request.name or old.name, "started_at": now(), "resumed_from": old.id}
    run = old.model_copy(
        update={
            **changes,
            "finished_at": None,
            "halted": None,
            "time_limit": None,
            "notes": [],
            "problems": suite.problems,
        }
    )
    run.test, run.hold_writes = old.test or request.test, old.hold_writes or request.hold_writes
    run.phases = list(request.phases)
    run.agent_version = agent_version(session, setup, request) or old.agent_version
    if run.agent_version != old.agent_version:
        run.notes.append("The agent changed since the resumed run: verdicts carried forward are about its old version.")
    work = Work(run_store, run, setup, [])
    if rules_changed := chain[0].rules.load().with_built_in != rules.with_built_in:
        run.notes.append("The rules changed since the resumed run, so its conversations are judged again.")
    doubts = {scenario.id: _file_as_done_or_to_do(work, scenario, chain, rules_changed) for scenario in scenarios}
    work.setup = await granted_setup(session, store, agent, profile, work.todo)
    work.setup.rules, work.setup.hold_writes = rules, run.hold_writes
    in_flight = [name for name, doubt in doubts.items() if doubt == "in_flight"]
    in_outage = [name for name, doubt in doubts.items() if doubt == "outage"]
    run.model_trouble = None
    kept = {scenario.id for scenario in work.todo} | {verdict.scenario_id for verdict in work.done}
    gone = [name for name in old.planned if name not in kept]
    run.planned = [name for name in old.planned if name in kept]
    reason = "deleted, unreadable or excluded since the resumed run"
    run.left_out = [*old.left_out, *(LeftOut(scenario_id=name, kind="skipped", reason=reason) for name in gone)]
    if in_outage and await _may_resend(session, work, in_outage, "under way when the agent went down"):
        for name in in_outage:
            del work.inherited[name]
            work.recorded.remove(name)
    again = not in_flight or await _may_resend(session, work, in_flight, "in flight when the run stopped")
    return work, [] if again else in_flight


def _chain(store: AgentStore, run: RunStore) -> Iterator[RunStore]:
    """The run and those that it resumed: it may have been killed before it had copied their work."""
    seen = set()
    while run.id not in seen and (run.dir / "run.yaml").exists():
        seen.add(run.id)
        yield run
        run = RunStore(store.runs.dir / (run.load().resumed_from or run.id))


def _file_as_done_or_to_do(
    work: Work, scenario: Scenario, chain: list[RunStore], rules_changed: bool
) -> Literal["in_flight", "outage"] | None:
    """Returns why an attempt at it may have been acted on with no answer."""
    source = next((run for run in chain if (run.folder(scenario.id) / "snapshot.yaml").exists()), None)
    snapshot = source.snapshot(scenario.id) if source else None
    if source is None or snapshot is None or snapshot.definition != scenario.definition:
        work.todo += [] if scenario.excluded else [scenario]
        return None
    verdict = _final_verdict(source, scenario.id, model_failed=work.run.model_trouble is not None)
    if rules_changed and source.has_record(scenario.id):
        verdict = None
    if verdict and verdict.unverifiable_reason != "agent_never_ran":
        verdict.carried_from = verdict.carried_from or source.id
        work.done.append(verdict)
        work.inherited[scenario.id] = source
        return None
    if scenario.excluded:
        return None
    work.todo.append(scenario)
    records = source.records(scenario.id)
    if verdict or any((lost := outage(record)) and lost.reason == "agent_never_ran" for record in records[:1]):
        return None
    work.inherited[scenario.id] = source
    work.recorded.add(scenario.id)
    if any(record.outage for record in records):
        return "outage"
    return "in_flight" if len(records) < work.attempts(scenario) else None


def _final_verdict(source: RunStore, scenario_id: str, model_failed: bool) -> Verdict | None:
    """None for a verdict that is damaged, or that an outage of the agent or the model left open."""
    try:
        verdict = source.verdict(scenario_id)
    except DamagedError:
        return None
    if verdict and verdict.unverifiable_reason == "outcome_unknown":
        return None if any(record.outage for record in source.records(scenario_id)) else verdict
    if verdict and model_failed and any(result.reason == "undecidable" for result in verdict.criteria):
        return None if source.has_record(scenario_id) else verdict
    return verdict


async def _may_resend(session: Session, work: Work, scenario_ids: list[str], when: str) -> bool:
    names = one_line(", ".join(scenario_ids), 300)
    fact = f"{plural(len(scenario_ids), 'scenario was', 'scenarios were')} {when}: {names}."
    again = await session.permit(Question("confirm", "Send them again?", (fact, "Their writes may have happened.")))
    outcome = "They are sent again." if again else "They are not sent again; run them by id for that."
    work.run.notes.append(f"{fact} Their writes may have happened. {outcome}")
    return again


def carry_forward(work: Work, not_again: list[str]) -> None:
    """Copy the inherited work into the new run. A folder appears whole, or not at all."""
    verdicts = {verdict.scenario_id: verdict for verdict in work.done}
    staging = RunStore(work.store.dir / ".carrying")
    with explained("write", work.store.dir):
        (work.store.dir / "scenarios").mkdir(exist_ok=True)
        for name, source in work.inherited.items():
            shutil.copytree(source.folder(name), staging.folder(name), ignore=shutil.ignore_patterns(".*.tmp"))
            if name in verdicts:
                staging.save_verdict(verdicts[name])
            else:
                (staging.folder(name) / "verdict.yaml").unlink(missing_ok=True)
            if name in not_again:
                attempt = len(staging.records(name)) + 1
                staging.save_record(Record(scenario_id=name, attempt=attempt, phases=work.run.phases, failure=_CUT_OFF))
            staging.folder(name).rename(work.store.folder(name))
        shutil.rmtree(staging.dir, ignore_errors=True)
