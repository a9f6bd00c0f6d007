"""Saving an attack that landed as a fixed scenario."""

from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError, Step
from rook_tui.generate.model.replay import fixed_scenario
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
    fixed = fixed_scenario(scenario, record, verdict)
    if same := next((other for other in suite.scenarios.values() if other.definition == fixed.definition), None):
        return same, False
    added = store.scenarios.add(fixed)
    session.emit(WorkspaceChanged())
    return added, True
