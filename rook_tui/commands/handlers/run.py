"""`run` and `demo`."""

from typing import Any

from rook_tui.commands.handlers.report import run_outcome
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import stack, text
from rook_tui.engine.gates import Gates, check_usable
from rook_tui.engine.running import start
from rook_tui.engine.running.request import RunRequest
from rook_tui.engine.session import Session


async def run(
    session: Session, fail_on: str | None, max_gap: float | None, baseline: str | None, watch: bool, **wanted: Any
) -> Outcome:
    request, gates = RunRequest(**wanted), Gates(fail_on, max_gap, baseline)
    check_usable(session, gates)
    if watch:
        from rook_tui.engine.watch import run_on_change

        return run_outcome(session, *await run_on_change(session, request), gates)
    return run_outcome(session, *await start.run(session, request), gates)


async def demo(session: Session, sample: str | None) -> Outcome:
    from rook_tui.engine.demo import run_demo

    # The samples fail on purpose, so a demo that finds their faults has succeeded.
    outcome = run_outcome(session, *await run_demo(session, sample), Gates("never"))
    root = session.workspace.root
    where = text(f"\nThe sample and this run are in {root}\nIts README.md lists the planted faults.", "dim")
    return outcome._replace(data={**outcome.data, "workspace": str(root)}, view=stack(outcome.view, where))
