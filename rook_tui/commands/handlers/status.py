"""`status`."""

from collections.abc import Iterator
from dataclasses import asdict

from rich.console import RenderableType
from rich.text import Text

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.report.wording import id_list
from rook_tui.session import Session
from rook_tui.store.run_index import RunSummary
from rook_tui.workspace.sync import status as standing
from rook_tui.workspace.sync.exchange import described, tally

_STYLES = {"clean": "green", "ahead": "cyan", "behind": "cyan", "diverged": "yellow", "unknown": "yellow"}


async def status(session: Session) -> Outcome:
    found = await standing.status(session)
    plan = found.plan
    data = {
        "project": found.project,
        "state": found.state,
        "remote": found.remote,
        "reason": found.reason,
        "to_send": tally([*plan.outgoing, *plan.both]) if plan else None,
        "to_receive": tally([*plan.incoming, *plan.both]) if plan else None,
        "conflicts": plan.conflicts if plan else [],
        "agents": [{**asdict(each), "last_run": each.last_run and each.last_run._asdict()} for each in found.agents],
    }
    return Outcome(data, stack(*_status_view(found)))


def _status_view(found: standing.ProjectStatus) -> Iterator[RenderableType]:
    plan = found.plan
    rows: list[tuple[str, object]] = [("Project", found.project), ("Remote", found.remote or "none")]
    rows.append(("Sync", Text.assemble(_state(found.state), text(f"  {found.reason or ''}", "dim"))))
    if plan:
        sides = {"To send": [*plan.outgoing, *plan.both], "To receive": [*plan.incoming, *plan.both]}
        rows += [(label, described(paths)) for label, paths in sides.items() if paths]
        rows += [("Conflicts", text(id_list(plan.conflicts), "red"))] if plan.conflicts else []
    yield table(rows)
    yield ""
    agents = [
        (
            f"{'▸' if agent.active else ' '} {agent.id}",
            _state(agent.state),
            text("stale", "yellow") if agent.stale else "current",
            f"{agent.scenarios:,}",
            agent.profile or "none",
            _last_run(agent.last_run),
        )
        for agent in found.agents
    ]
    headings = ("  Agent", "Sync", "Source", "Scenarios", "Profile", "Last run")
    yield table(agents, headings) if agents else "No agent yet."
    if plan and (plan.outgoing or plan.incoming or plan.both):
        yield next_step("rook sync")
    elif not agents:
        yield next_step("rook explore")


def _state(state: str) -> Text:
    return text(state, _STYLES.get(state, ""))


def _last_run(run: RunSummary | None) -> str:
    if run is None:
        return "none"
    counts = f"✓{run.passed} ✗{run.failed} ?{run.unverifiable}" if run.finished else "unfinished"
    return f"{counts}{' halted' * run.halted}  {run.started_at[:16].replace('T', ' ')}"
