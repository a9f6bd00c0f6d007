"""Wiring the guard into a harness, and answering its requests for approval."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rook_tui.errors import RefusedError, RookError
from rook_tui.guard import approvals, gate
from rook_tui.guard.approvals import Approval
from rook_tui.guard.places import LOG_VARIABLE
from rook_tui.guard.wiring import choose
from rook_tui.guard.wiring.harness import Harness
from rook_tui.session import Session
from rook_tui.store.files import explained


class Rewired(NamedTuple):
    harness: Harness
    changed: list[Path]


def folders(session: Session) -> list[Path]:
    """Where a harness's files are looked for."""
    return [session.cwd, session.workspace.root]


def wire(session: Session, framework: str | None) -> Rewired:
    harness = choose.named(framework, folders(session)) if framework else choose.detected(folders(session))
    changed = harness.install()
    # With a workspace, the guard and `rook approve` agree on the project from any folder inside it.
    if not session.workspace.dir.is_dir():
        session.workspace.create()
    return Rewired(harness, changed)


def unwire(session: Session, framework: str | None) -> list[Rewired]:
    """With no name: what is wired in this project, or else what `init` would have chosen."""
    if framework:
        harnesses = [choose.named(framework, folders(session))]
    else:
        harnesses = [harness for harness in choose.every(folders(session)) if harness.is_wired and harness.is_used]
        with suppress(RookError):
            harnesses = harnesses or [choose.detected(folders(session))]
    return [Rewired(harness, harness.remove()) for harness in harnesses]


def classify(session: Session, command: str | None, path: str | None, project: str | None) -> dict[str, object]:
    call = gate.call_of({**gate.payload_for(command, path), "cwd": str(session.cwd)})
    return gate.decide(call, str(session.cwd / (project or ".")), dry_run=True)


def waiting(session: Session) -> list[Approval]:
    return approvals.pending(approvals.folder(session.home), session.workspace.root)


def answer(session: Session, approval_id: str, *, allow: bool) -> Approval:
    if os.environ.get(LOG_VARIABLE):
        raise RefusedError("An agent under test cannot answer its own approvals. Run this in your own terminal.")
    folder = approvals.folder(session.home)
    with explained("write", folder):
        return (approvals.grant if allow else approvals.deny)(folder, session.workspace.root, approval_id)
