"""What `run` and `report` answer: the document, the view and the exit code."""

import asyncio
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.report_view import report_view
from rook_tui.domain.report import Report
from rook_tui.domain.run import Run
from rook_tui.errors import Exit, RookError
from rook_tui.report.finishing import with_triage
from rook_tui.report.gates import Decision, Gates, check_usable, decide, untrustworthy
from rook_tui.report.lookup import find_results
from rook_tui.report.results import Results
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.reports import write_in_place
from rook_tui.store.runs import RunStore


def run_outcome(
    session: Session, store: AgentStore, run_store: RunStore, run: Run, report: Report, gates: Gates
) -> Outcome:
    results = Results(run, report, [run_store])
    try:
        decision = decide(session, with_triage(store, results), gates)
    except RookError as error:
        return _outcome(session, results, None, error)
    paused_as_asked = "judge" not in run.phases and not run.halted and not run.problems
    return _outcome(session, results, decision, None if paused_as_asked else untrustworthy(results))


async def report(
    session: Session,
    run: list[str],
    rca: bool,
    fail_on: str | None,
    max_gap: float | None,
    baseline: str | None,
    **files: str | None,
) -> Outcome:
    gates, wanted = Gates(fail_on, max_gap, baseline), {kind: name for kind, name in files.items() if name}
    check_usable(session, gates)
    if list(wanted.values()).count("-") + session.options.json > 1:
        raise RookError("Only one document can go to stdout. Give the others a file each.")
    store, results = await asyncio.to_thread(find_results, session, run)
    gated = gates != Gates()
    decision = await asyncio.to_thread(decide, session, results, gates) if gated else None
    if rca:
        from rook_tui.workspace.causes import add_causes

        await add_causes(session, store, results)
    outcome = _outcome(session, results, decision, untrustworthy(results) if gated else None)
    for kind, name in wanted.items():
        content = await asyncio.to_thread(_render, session, kind, store, results, decision)
        if name == "-":
            outcome = outcome._replace(view=content.rstrip())
        else:
            await asyncio.to_thread(write_in_place, session.cwd / Path(name).expanduser(), content)
            outcome.data.setdefault("files", {})[kind] = name
            session.say(f"Wrote {name}." + (" It holds the agent's replies, leaks included." * (kind == "html")))
    return outcome


def _render(session: Session, kind: str, store: AgentStore | None, results: Results, decision: Decision | None) -> str:
    if kind == "html":
        from rook_tui.web.page import one_file

        return one_file(store, results)
    from rook_tui.report.exports import render

    return render(kind, session.workspace, store, results, decision)


def _outcome(session: Session, results: Results, decision: Decision | None, error: RookError | None) -> Outcome:
    document = {**_document(results), "gates": asdict(decision) if decision else None}
    trouble = None if error else untrustworthy(results)
    view = report_view(results, decision, trouble.message if trouble else None, session.options.verbose)
    if error:
        return Outcome.failed(error, document, view)
    return Outcome(document, view, Exit.GATE if decision and decision.tripped else Exit.OK)


def _document(results: Results) -> dict[str, Any]:
    return {
        "run_id": results.run.id,
        "dir": str(results.stores[-1].dir),
        "runs": [run_store.id for run_store in results.stores],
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
