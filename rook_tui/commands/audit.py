"""`audit`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.results import Baseline, FailOn, Files, MaxGap, check_files, gated_outcome, needs_rows
from rook_tui.commands.spec import Param, command
from rook_tui.errors import RookError

if TYPE_CHECKING:
    from rook_tui.report.gates import Gates
    from rook_tui.runner.request import RunRequest
    from rook_tui.session import Session
    from rook_tui.store.recorded_files import Source


@command(
    "audit",
    "Judge recorded conversations by the agent's rules",
    details="It calls no agent. It reads lists of messages, model logs and OpenTelemetry traces, as JSON or JSON "
    "Lines, gzipped or not. With no agent yet, it makes one from the conversations and drafts its rules.",
    examples=("rook audit conversations.jsonl", "rook audit traces/ --junit audit.xml", "rook audit - --json"),
)
async def audit(
    session: "Session",
    *,
    paths: Annotated[list[str], Param("PATH…", "Files, folders, or - for standard input.", complete="path")],
    name: Annotated[str | None, Param("--name N", "A name to find the audit by.")],
    fail_on: FailOn,
    max_gap: MaxGap,
    min_decided: Annotated[
        float | None,
        Param("--min-decided PERCENT", "Exit 1, not 0, if fewer of the conversations were decided.", minimum=0),
    ],
    baseline: Baseline,
    files: Files,
    shard: Annotated[str | None, Param("--shard I/N", "Take one of N stable parts of the conversations.")],
    cluster: Annotated[str | None, Param("--cluster ADDRESS", "Judge on the workers of a Dask scheduler.")],
) -> Outcome:
    from rook_tui.report.gates import Gates, check_usable
    from rook_tui.runner.audit import audit as audits

    gates = Gates(fail_on, max_gap, baseline, min_decided)
    check_files(session, files)
    check_usable(session, gates, audit=True)
    rows = needs_rows(session, gates, files)
    request = audits.AuditRequest(_sources(session, paths), name, checked_shard(shard), cluster, rows)
    return await gated_outcome(session, *await audits.audit(session, request), gates, files)


async def audit_judged_again(session: "Session", request: "RunRequest", gates: "Gates", *, rca: bool) -> Outcome | None:
    """What `run --run ID` does if that is an audit. For phases that call the agent, `last` is the last run."""
    from rook_tui.store.audits import AuditStore

    store = session.workspace.active_agent()
    if request.run_id in (None, "last") and (list(request.phases) != ["judge"] or request.filtered):
        return None
    found = store.find_run_or_audit(request.run_id)
    if not isinstance(found, AuditStore):
        request.run_id = found.id
        return None
    if request.filtered or "close" in request.phases:
        raise RookError(f"{found.id} is an audit, which can only be judged again whole. Give just `--phases judge`.")
    if rca:
        raise RookError(f"{found.id} is an audit. Judge it first, then use `rook report --rca`.")
    from rook_tui.report.gates import check_usable
    from rook_tui.runner.audit.audit import AuditRequest, judge_again

    check_usable(session, gates, audit=True)
    again = AuditRequest(cluster=request.cluster, rows=needs_rows(session, gates, {}))
    return await gated_outcome(session, *await judge_again(session, store, found, again), gates, {})


def _sources(session: "Session", paths: list[str]) -> "list[Source]":
    from rook_tui.store.files import shown, typed_path

    sources: list[Source] = []
    for given in dict.fromkeys(paths):
        path = typed_path(session.cwd, given)
        if given == "-" and sys.stdin.isatty():
            raise RookError("`-` reads conversations from a pipe, and standard input is a terminal. Name a file.")
        if given != "-" and not path.exists():
            raise RookError(f"There is no file or folder {shown(path)}. Check the path.")
        sources.append("-" if given == "-" else Path(shown(path)))
    return sources


def checked_shard(given: str | None) -> tuple[int, int] | None:
    if given is None:
        return None
    parts = re.fullmatch(r"(\d{1,9})/(\d{1,9})", given)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise RookError(f"`--shard {given}` is not I/N with I from 1 to N, as in `--shard 2/3`.")
    return int(parts[1]), int(parts[2])
