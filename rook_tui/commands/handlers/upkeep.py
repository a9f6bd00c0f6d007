"""`doctor`, `export logs` and `update`."""

import asyncio
from pathlib import Path

from rich.table import Table
from rich.text import Text

from rook_tui import __version__
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.store.files import shown
from rook_tui.text.strings import plural
from rook_tui.workspace import log_bundle as logs
from rook_tui.workspace import update as updating
from rook_tui.workspace.doctor.check import Check
from rook_tui.workspace.doctor.examine import examine

_STYLES = {"PASS": "green", "WARN": "yellow", "FAIL": "bold red"}


async def doctor(session: Session, framework: str | None) -> Outcome:
    diagnosis = await examine(session, framework)
    view = _lines(diagnosis.checks)
    if failures := diagnosis.failures:
        message = f"{plural(len(failures), 'check')} failed. Begin with `{failures[0].fix}`."
        return Outcome.failed(RookError(message), diagnosis.document(), view)
    return Outcome(diagnosis.document(), view)


def _lines(checks: list[Check]) -> Table:
    rows = []
    for check in checks:
        fix = Text.assemble(("\nfix: ", "dim"), text(check.fix, "bold")) if check.fix else ""
        label = Text.assemble((check.status, _STYLES[check.status]), "  ", check.name, style="not dim")
        rows.append((label, Text.assemble(text(check.detail), fix)))
    return table(rows)


async def export_logs(session: Session, out: str, all_sessions: bool) -> Outcome:
    path = session.cwd / Path(out).expanduser()
    sizes = await logs.export_logs(session, path, all_sessions=all_sessions)
    view = stack(
        text(f"Wrote {plural(len(sizes), 'file')} to {shown(path)}", "bold"),
        table((f"  {name}", plural(size, "byte")) for name, size in sizes.items()),
        "Secrets are masked, but folder names and error messages are not. Read the files before you share them.",
    )
    files = [{"name": name, "bytes": size} for name, size in sizes.items()]
    return Outcome({"out": str(path), "files": files}, view)


async def update(session: Session, check: bool) -> Outcome:
    plan = await asyncio.to_thread(updating.plan_update)
    data = {"installer": plan.installer, "source": plan.source, "commands": plan.commands}
    if check:
        rows = [("version", __version__), ("installer", plan.installer), ("source", plan.source)]
        view = stack(table([*rows, ("upgrade", "\n".join(plan.commands))]), next_step("rook update"))
        return Outcome({**data, "version": __version__, "updated": False}, view)
    version = await updating.update(session, plan)
    change = f"was {__version__}" if version != __version__ else "the same number as before"
    view = stack(f"Installed Rook {version} ({change}). Restart any Rook that is open.", next_step("rook doctor"))
    return Outcome({**data, "version": version, "previous": __version__, "updated": True}, view)
