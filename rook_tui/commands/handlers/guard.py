"""`init`, `approve`, and `guard` as the command bar runs it."""

import asyncio
import time

from rich.table import Table

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.errors import Exit, RookError
from rook_tui.guard.approvals import GRANTED_SECONDS, Approval
from rook_tui.guard.wiring.choose import custom_hook
from rook_tui.session import Session
from rook_tui.store.files import shown
from rook_tui.text.strings import clip
from rook_tui.workspace import guarding

_CUSTOM = """\
# Paste this into your harness. Before each tool call:  if reason := ask(tool, arguments, call_id): refuse with reason
# and after it:  report(tool, arguments, call_id, result, failed)
# In another language, pipe {"tool_name": …, "tool_input": {…}} to `rook guard` and refuse unless it exits 0.
"""


async def init(session: Session, framework: str | None, remove: bool) -> Outcome:
    if framework == "custom" and remove:
        raise RookError("Rook wrote no file for a custom harness. Delete the hook that you pasted.")
    if framework == "custom":
        return Outcome({"framework": framework, "changed": [], "hook": custom_hook()}, _CUSTOM + custom_hook())
    if remove:
        return _removed(await asyncio.to_thread(guarding.unwire, session, framework))
    harness, changed = await asyncio.to_thread(guarding.wire, session, framework)
    view = stack(
        text(f"The guard is {'now' if changed else 'already'} wired into {harness.title}.", "bold"),
        *(text(f"  wrote {shown(path)}", "dim") for path in changed),
        harness.note,
        next_step(f"rook doctor --framework {harness.name}", "proves that it blocks"),
    )
    return Outcome(
        {"framework": harness.name, "changed": [shown(path) for path in changed], "note": harness.note}, view
    )


def _removed(results: list[guarding.Rewired]) -> Outcome:
    done = [each for each in results if each.changed]
    changed = [shown(path) for each in done for path in each.changed]
    lines = [f"The guard is no longer wired into {each.harness.title}." for each in done]
    view = stack(*lines or ["There was no wiring to remove."], *(text(f"  {path}", "dim") for path in changed))
    return Outcome({"removed": [each.harness.name for each in done], "changed": changed}, view)


async def guard(session: Session, command: str | None, path: str | None, project: str | None, **_: bool) -> Outcome:
    """From a shell, `rook guard` goes straight to `guard.entry`. Here no harness is waiting, so nothing is stored."""
    if (command is None) == (path is None):
        raise RookError("Give either `--command` or `--path`. See `rook help guard`.", exit_code=Exit.GATE)
    answer = await asyncio.to_thread(guarding.classify, session, command, path, project)
    if answer["decision"] == "allow":
        return Outcome(answer, f"✓ Allowed. {answer['reason']}")
    return Outcome(answer, f"✗ Blocked ({answer['category']}). {answer['reason']}", Exit.GATE)


async def approve(session: Session, approval_id: str | None, deny: bool) -> Outcome:
    if approval_id is None and deny:
        raise RookError("`--deny` needs an id. `rook approve` lists what is waiting.")
    if approval_id is None:
        return _waiting(guarding.waiting(session))
    approval = guarding.answer(session, approval_id, allow=not deny)
    ending = None if deny else f"The agent may make this exact call once, within {GRANTED_SECONDS // 60} minutes."
    view = stack(text(f"{'Denied' if deny else 'Approved'} {approval.id}", "bold"), _details(approval), ending)
    return Outcome({"granted": not deny, "approval": _document(approval)}, view)


def _waiting(found: list[Approval]) -> Outcome:
    parts = [
        part
        for each in found
        for part in (
            text(f"{each.id}  {max(1, round((each.expires - time.time()) / 60))} min left", "bold"),
            _details(each),
            "",
        )
    ]
    view = stack(*parts, next_step(f"rook approve {found[-1].id}")) if found else "Nothing here waits for approval."
    return Outcome({"pending": [_document(each) for each in found]}, view)


def _details(approval: Approval) -> Table:
    rows = [(approval.tool, clip(approval.summary, 4000)), ("in", approval.cwd), (approval.category, approval.reason)]
    return table((f"  {label}", value) for label, value in rows)


def _document(approval: Approval) -> dict[str, object]:
    return {key: value for key, value in approval._asdict().items() if key != "digest"}
