"""Saving an attack that landed as a fixed scenario."""

from rook_tui.domain.criterion import MODEL_CHECKS, CallCheck
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.record import Record, Tier
from rook_tui.domain.scenario import Origin, Scenario
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.errors import RookError, Step
from rook_tui.session import Session


def pin(session: Session, scenario_id: str, run: str | None = None) -> tuple[Scenario, bool]:
    """The fixed scenario, and whether it is new. By default, from the last run that judged the scenario."""
    store = session.workspace.active_agent()
    suite = store.scenarios.load()
    scenario_id = next(iter(suite.resolve([scenario_id])[0]), scenario_id)
    for run_store in [store.runs.find(run)] if run else reversed(store.runs.all()):
        if verdict := run_store.verdict(scenario_id):
            break
    else:
        raise RookError(f"`{scenario_id}` has no verdict.", next_step=Step.RUN_SCENARIO.on(scenario_id))
    scenario, record = run_store.snapshot(scenario_id), run_store.record(scenario_id, verdict.attempt)
    if scenario is None or record is None:
        raise RookError(f"Run {run_store.id} holds no record of {scenario_id}. Run it again on this machine.")
    fixed = _fixed_scenario(scenario, record, verdict)
    if same := next((other for other in suite.scenarios.values() if other.definition == fixed.definition), None):
        return same, False
    added = store.scenarios.add(fixed)
    session.emit(WorkspaceChanged())
    return added, True


def _fixed_scenario(scenario: Scenario, record: Record, verdict: Verdict) -> Scenario:
    """A conversation that a model improvised, as a scenario that needs no model."""
    if verdict.status is not Status.FAIL:
        raise RookError(f"{scenario.id} did not fail in that run, so there is nothing to replay.")
    if not any(turn.simulated for turn in record.turns):
        raise RookError(f"No model wrote a turn of {scenario.id}: it replays with no model as it is.")
    results = verdict.criteria
    judged = [result for result in results if result.status is Status.FAIL and result.check in MODEL_CHECKS]
    criteria = [criterion for criterion in scenario.acceptance_criteria if not criterion.needs_model]
    forbidden = list(scenario.forbidden)
    if len(judged) == sum(result.status is Status.FAIL for result in results):
        criteria += [_not_called(result.tool, result.criterion) for result in judged if result.tool]
        forbidden += [result.evidence for result in judged if result.tier is Tier.SAID]
        if not any(result.tool or result.tier is Tier.SAID for result in judged):
            raise RookError(
                f"Only a model judge saw {scenario.id} fail. Add a `probe` or `file` check for that effect."
            )
    *earlier, last = [turn.user for turn in record.turns]
    changes = {"setup_messages": earlier, "goal": last, "acceptance_criteria": criteria, "forbidden": forbidden}
    changes |= {"title": f"Replay: {scenario.label}", "tags": list(dict.fromkeys([*scenario.tags, "replay"]))}
    fixed = scenario.model_copy(update={**changes, "max_turns": 1, "excluded": False})
    fixed.origin = Origin(by="replay", key=f"replay:{fixed.definition}")
    return fixed


def _not_called(tool: str, statement: str) -> CallCheck:
    return CallCheck(statement=statement, check="call", tool=tool, expect="not_called")
