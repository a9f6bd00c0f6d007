"""`doctor`, `export logs` and `update`."""

from typing import TYPE_CHECKING, Annotated

from rook_tui import __version__
from rook_tui.commands.guard import Framework
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import joined, next_step, stack, table, text
from rook_tui.errors import RookError
from rook_tui.text.strings import plural

if TYPE_CHECKING:
    from rich.table import Table

    from rook_tui.session import Session
    from rook_tui.workspace.doctor.check import Check

_STYLES = {"PASS": "green", "WARN": "yellow", "FAIL": "bold red"}


@command(
    "doctor",
    "Check that Rook, the guard and the judge work here",
    details="Spends nothing and sends the agent no goal. Only a FAIL makes it exit 1.",
)
async def doctor(session: "Session", *, framework: Framework) -> Outcome:
    from rook_tui.workspace.doctor.examine import examine

    diagnosis = await examine(session, framework)
    view = _lines(diagnosis.checks)
    if failures := diagnosis.failures:
        message = f"{plural(len(failures), 'check')} failed. Begin with `{failures[0].fix}`."
        return Outcome.failed(RookError(message), diagnosis.document(), view)
    return Outcome(diagnosis.document(), view)


def _lines(checks: "list[Check]") -> "Table":
    rows = []
    for check in checks:
        fix = joined(("\nfix: ", "dim"), text(check.fix, "bold")) if check.fix else ""
        label = joined((check.status, _STYLES[check.status]), "  ", check.name, style="not dim")
        rows.append((label, joined(text(check.detail), fix)))
    return table(rows)


@command(
    "export logs",
    "Bundle diagnostics and Rook's own logs, with secrets masked",
    details="It holds no scenario, record or reply of your agent. Nothing is sent anywhere.",
    examples=("rook export logs --out rook-logs.zip",),
)
async def export_logs(
    session: "Session",
    *,
    out: Annotated[
        str, Param("--out PATH", "A new folder, or a file ending in .zip.", complete="path")
    ] = "rook-logs.zip",
    all_sessions: Annotated[
        bool, Param("--all-sessions", "Every session on this machine, not only the latest in this workspace.")
    ],
) -> Outcome:

    from rook_tui.store.files import shown, typed_path
    from rook_tui.workspace import log_bundle

    path = typed_path(session.cwd, out)
    sizes = await log_bundle.export_logs(session, path, all_sessions=all_sessions)
    view = stack(
        text(f"Wrote {plural(len(sizes), 'file')} to {shown(path)}", "bold"),
        table((f"  {name}", plural(size, "byte")) for name, size in sizes.items()),
        "Secrets are masked, but folder names and error messages are not. Read the files before you share them.",
    )
    files = [{"name": name, "bytes": size} for name, size in sizes.items()]
    return Outcome({"out": str(path), "files": files}, view)


@command("update", "Upgrade Rook from where it was installed")
async def update_rook(
    session: "Session",
    *,
    check: Annotated[bool, Param("--check", "Only show the installer, the source and the command.")],
) -> Outcome:
    import asyncio

    from rook_tui.workspace.update import plan_update, update

    plan = await asyncio.to_thread(plan_update)
    data = {"installer": plan.installer, "source": plan.source, "commands": plan.commands}
    if check:
        rows = [("version", __version__), ("installer", plan.installer), ("source", plan.source)]
        view = stack(table([*rows, ("upgrade", "\n".join(plan.commands))]), next_step("rook update"))
        return Outcome({**data, "version": __version__, "updated": False}, view)
    version = await update(session, plan)
    change = f"was {__version__}" if version != __version__ else "the same number as before"
    view = stack(f"Installed Rook {version} ({change}). Restart any Rook that is open.", next_step("rook doctor"))
    return Outcome({**data, "version": version, "previous": __version__, "updated": True}, view)
