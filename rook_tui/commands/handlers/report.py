"""`report`, and what `run` answers."""

import asyncio
from dataclasses import asdict
from typing import Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.report_view import report_view
from rook_tui.domain.errors import Exit, RookError
from rook_tui.domain.report import Report
from rook_tui.domain.run import Run
from rook_tui.engine.gates import Gates, check_usable, decide, untrustworthy
from rook_tui.engine.results import open_run, with_triage
from rook_tui.engine.session import Session
from rook_tui.report.results import Results
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore


def run_outcome(
    session: Session, store: AgentStore, run_store: RunStore, run: Run, report: Report, gates: Gates
) -> Outcome:
    results = Results(run, report, [run_store])
    try:
        return _gated(session, with_triage(store, results), gates)
    except RookError as error:
        return Outcome.failed(error, _document(results), report_view(results))


async def report(
    session: Session, run: list[str], fail_on: str | None, max_gap: float | None, baseline: str | None, **_: Any
) -> Outcome:
    gates = Gates(fail_on, max_gap, baseline)
    check_usable(session, gates)
    store = session.workspace.active_agent()
    results = await asyncio.to_thread(open_run, store, store.runs.find(run[0] if run else None))
    if gates != Gates():
        return _gated(session, results, gates)
    return Outcome(_document(results), report_view(results, everything=session.options.verbose))


def _gated(session: Session, results: Results, gates: Gates) -> Outcome:
    error = untrustworthy(results)
    decision = decide(session, results, gates) if not error and "judge" in results.run.phases else None
    document = {**_document(results), "gates": asdict(decision) if decision else None}
    view = report_view(results, decision, everything=session.options.verbose)
    if error:
        return Outcome.failed(error, document, view)
    return Outcome(document, view, Exit.GATE if decision and decision.tripped else Exit.OK)


def _document(results: Results) -> dict[str, Any]:
    return {
        "run_id": results.run.id,
        "dir": str(results.stores[-1].dir),
        "halted": results.halt_reason is not None,
        "halt_reason": results.halt_reason,
        "problems": results.run.problems,
        "notes": results.run.notes,
        "triage": {
            scenario_id: {"state": held.mark.state, "note": held.mark.note, "lapsed": held.lapsed}
            for scenario_id, held in results.standings.items()
        },
        "report": results.report.data(),
    }
