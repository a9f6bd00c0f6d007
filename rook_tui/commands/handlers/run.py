"""`run` and `demo`."""

from typing import Any

from rook_tui.commands.handlers.report import run_outcome
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import stack, text
from rook_tui.report.gates import Gates, check_usable
from rook_tui.runner import run as start
from rook_tui.runner.request import RunRequest
from rook_tui.session import Session
from rook_tui.workspace.missing_steps import ready_agent


async def run(
    session: Session, fail_on: str | None, max_gap: float | None, baseline: str | None, watch: bool, **wanted: Any
) -> Outcome:
    request, gates = RunRequest(**wanted), Gates(fail_on, max_gap, baseline)
    check_usable(session, gates)
    if watch:
        from rook_tui.workspace.watch import run_on_change

        return run_outcome(session, *await run_on_change(session, request), gates)
    if not (request.resume or request.continues):
        with start.discarded_if_refused():
            await ready_agent(session, to_run=True)
    return run_outcome(session, *await start.run(session, request), gates)


async def demo(session: Session, sample: str | None) -> Outcome:
    from rook_tui.workspace.demo import run_demo

    # The samples fail on purpose, so a demo that finds their faults has succeeded.
    outcome = run_outcome(session, *await run_demo(session, sample), Gates("never"))
    root = session.workspace.root
    where = text(f"\nThe sample and this run are in {root}\nIts README.md lists the planted faults.", "dim")
    return outcome._replace(data={**outcome.data, "workspace": str(root)}, view=stack(outcome.view, where))
