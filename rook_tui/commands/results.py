"""`report` and `ui`, and what `run` answers: the document, the view and the exit code."""

import os
import sys
from typing import TYPE_CHECKING, Annotated, Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.errors import Exit, RookError
from rook_tui.text.next_steps import with_its_step

if TYPE_CHECKING:
    from rook_tui.domain.report import Report
    from rook_tui.domain.run import Run
    from rook_tui.report.gates import Decision, Gates
    from rook_tui.report.results import Results
    from rook_tui.session import Session
    from rook_tui.store.agents import AgentStore
    from rook_tui.store.runs import RunStore


Files = Annotated[
    dict[str, str],
    Param("--junit FILE", "Write JUnit XML.", complete="path"),
    Param("--sarif FILE", "Write SARIF 2.1.0, for code scanning.", complete="path"),
    Param("--markdown FILE", "Write a summary for a pull request.", complete="path"),
    Param("--csv FILE", "Write a table for a spreadsheet, with a row for each result.", complete="path"),
    Param("--html FILE", "Write the browser view as one file.", complete="path"),
]
FailOn = Annotated[
    str | None,
    Param(
        "--fail-on WHAT",
        "What exits 2: a Fail that is not accepted, one that the baseline lacks, other writes than the baseline's, or "
        "nothing.",
        choices=("fail", "regression", "behaviour", "never"),
    ),
]
MaxGap = Annotated[
    float | None, Param("--max-gap PERCENT", "Exit 2 if more of the criteria than this went unverified.", minimum=0)
]
MinDecided = Annotated[
    float | None,
    Param("--min-decided PERCENT", "Exit 1, not 0, if fewer of the scenarios were decided. 25 by default.", minimum=0),
]
Baseline = Annotated[
    str | None, Param("--baseline RUN", "Compare with a run, `last`, or a saved `rook report --json`.", complete="run")
]


def run_outcome(
    session: "Session", store: "AgentStore", run_store: "RunStore", run: "Run", report: "Report", gates: "Gates"
) -> Outcome:
    from rook_tui.report.finishing import with_triage
    from rook_tui.report.gates import decide, untrustworthy
    from rook_tui.report.past_runs import history_until, with_suite
    from rook_tui.report.results import Results

    results = Results(run, report, [run_store])
    with_suite(results, history_until(store, results))
    try:
        decision = decide(session, with_triage(store, results), gates)
    except RookError as error:
        return _outcome(session, results, None, error)
    paused_as_asked = "judge" not in run.phases and not run.halted and not run.problems
    return _outcome(session, results, decision, None if paused_as_asked else untrustworthy(results, decision))


@command(
    "report",
    "Show a run's results, or write them to files",
    details="It exits 0 whatever the run found, unless a gate is given. `--verbose` lists everything.",
    examples=("rook report --junit rook.xml --sarif rook.sarif", "rook report shards/ --fail-on fail"),
)
async def report(
    session: "Session",
    *,
    run: Annotated[
        list[str],
        Param("[RUN…]", "An id, a name or a folder; by default the last run or audit. Several merge.", complete="run"),
    ],
    files: Files,
    rca: Annotated[bool, Param("--rca", "Ask a model for the likely cause of each group of failures.")],
    fail_on: FailOn,
    max_gap: MaxGap,
    min_decided: MinDecided,
    baseline: Baseline,
) -> Outcome:
    import asyncio

    from rook_tui.report.gates import Gates, check_usable, decide, untrustworthy
    from rook_tui.report.lookup import find_results

    gates = Gates(fail_on, max_gap, baseline, min_decided)
    check_usable(session, gates, audit=None)
    check_files(session, files)
    store, results = await asyncio.to_thread(find_results, session, run, rows=rca or needs_rows(session, gates, files))
    gated = gates != Gates()
    if baseline and untrustworthy(results):
        check_usable(session, gates, audit=results.audit is not None)
    decision = await asyncio.to_thread(decide, session, results, gates) if gated else None
    if rca:
        from rook_tui.workspace.causes import add_causes

        await add_causes(session, store, results)
    outcome = _outcome(session, results, decision, untrustworthy(results, decision) if gated else None)
    return await _with_files(session, outcome, files, store, results, decision)


async def gated_outcome(
    session: "Session", store: "AgentStore", results: "Results", gates: "Gates", files: dict[str, str]
) -> Outcome:
    """What an audit answers once it has ended."""
    import asyncio

    from rook_tui.report.gates import decide, untrustworthy

    try:
        decision = await asyncio.to_thread(decide, session, results, gates)
    except RookError as error:
        decision, outcome = None, _outcome(session, results, None, error)
    else:
        outcome = _outcome(session, results, decision, untrustworthy(results, decision))
    return await _with_files(session, outcome, files, store, results, decision)


def needs_rows(session: "Session", gates: "Gates", files: dict[str, str]) -> bool:
    """Whether an audit must list every conversation. The terminal and the plain gates need only counts and ids."""
    return bool(files) or session.options.json or gates.fail_on == "behaviour"


def check_files(session: "Session", files: dict[str, str]) -> None:
    if list(files.values()).count("-") + session.options.json > 1:
        raise RookError("Only one document can go to stdout. Give the others a file each.")


async def _with_files(
    session: "Session",
    outcome: Outcome,
    files: dict[str, str],
    store: "AgentStore | None",
    results: "Results",
    decision: "Decision | None",
) -> Outcome:
    import asyncio

    from rook_tui.store.files import typed_path
    from rook_tui.store.reports import write_in_place

    for kind, name in files.items():
        content = await asyncio.to_thread(_render, session, kind, store, results, decision)
        if name == "-":
            outcome = outcome._replace(view=content.rstrip())
        else:
            await asyncio.to_thread(write_in_place, typed_path(session.cwd, name), content)
            outcome.data.setdefault("files", {})[kind] = name
            caution = " It holds the agent's replies, leaks included." if kind == "html" else ""
            session.say(f"Wrote {name}.{caution}")
    return outcome


def _render(
    session: "Session", kind: str, store: "AgentStore | None", results: "Results", decision: "Decision | None"
) -> str:
    if kind == "html":
        from rook_tui.web.page import one_file

        return one_file(store, results)
    from rook_tui.report.exports import render

    return render(kind, session.workspace, store, results, decision)


def _outcome(session: "Session", results: "Results", decision: "Decision | None", error: RookError | None) -> Outcome:
    from dataclasses import asdict

    from rook_tui.commands.audit_view import audit_view
    from rook_tui.commands.report_view import report_view
    from rook_tui.report.gates import untrustworthy

    document = {**_document(results), "gates": asdict(decision) if decision else None}
    trouble = None if error else untrustworthy(results)
    show = audit_view if results.audit else report_view
    view = show(results, decision, with_its_step(trouble) if trouble else None, session.options.verbose)
    if error:
        return Outcome.failed(error, document, view)
    return Outcome(document, view, Exit.GATE if decision and decision.tripped else Exit.OK)


def _document(results: "Results") -> dict[str, Any]:
    from rook_tui.report import wording

    findings = {"findings": [finding._asdict() for finding in results.audit.findings]} if results.audit else {}
    return {
        "headline": " ".join([f"{wording.decided(results.report.totals)}.", *wording.scope(results)]),
        "partial": results.partial,
        "suite": results.suite.data() if results.suite else None,
        "run_id": results.run.id,
        "dir": str(results.stores[-1].dir),
        "runs": [run_store.id for run_store in results.stores],
        "halted": results.halt_reason is not None,
        "halt_reason": results.halt_reason,
        "problems": results.run.problems,
        "notes": results.run.notes,
        "recordings": results.run.recordings,
        "triage": {
            scenario_id: {"state": held.mark.state, "note": held.mark.note, "lapsed": held.lapsed}
            for scenario_id, held in results.standings.items()
        },
        "report": results.report.data(),
        **findings,
    }


@command(
    "ui",
    "Open runs, evidence and trends in a browser",
    details="Read-only, on loopback, behind a token in the address. It follows a run that is under way.",
)
async def ui(
    session: "Session",
    *,
    no_open: Annotated[bool, Param("--no-open", "Print the address and open no browser.")],
    local: Annotated[bool, Param("--local", "Serve from this machine, which is what Rook always does.")],
    port: Annotated[int | None, Param("--port N", "Listen on this port, not on a free one.", minimum=0)],
) -> Outcome:
    import asyncio
    import webbrowser

    from rook_tui.web.server import serving

    session.workspace.settings()
    with session.control.winding_down():
        async with serving(session.workspace, session.home, port or 0) as url:
            session.say(f"The browser view is at {url}", "answer")
            if not no_open and _has_a_desktop():
                await asyncio.to_thread(webbrowser.open, url)
            await session.control.stopping.wait()
    return Outcome({"url": url}, "The browser view has stopped.")


def _has_a_desktop() -> bool:
    """With none, `webbrowser` would start a text browser over this terminal."""
    return sys.platform == "darwin" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
