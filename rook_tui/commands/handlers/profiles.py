"""The `profile` commands."""

import asyncio
import sys
from pathlib import Path
from typing import Any

from rook_tui import limits
from rook_tui.commands import views
from rook_tui.commands.handlers import profile_views
from rook_tui.commands.outcome import Outcome
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.errors import RookError
from rook_tui.profiles.add import HttpForm, add_profile
from rook_tui.profiles.check import Check, check_profile
from rook_tui.runner import capabilities
from rook_tui.session import Session
from rook_tui.store.files import decode, read_text, shown
from rook_tui.targets.context import literal_secrets
from rook_tui.text.strings import map_strings
from rook_tui.workspace.missing_steps import ready_agent


async def read_stdin() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise RookError("`-` reads what is piped in, and nothing is. Pipe it in, or leave `-` out to be asked.")
    data = await asyncio.to_thread(sys.stdin.buffer.read, limits.DEFINITION_BYTES + 1)
    if len(data) > limits.DEFINITION_BYTES:
        raise RookError(f"stdin: larger than the limit of {limits.DEFINITION_BYTES // limits.MIB} MiB.")
    return decode(data, "stdin")


async def add(
    session: Session,
    *,
    file: str | None,
    text: str | None,
    url: str | None,
    method: str | None,
    headers: list[str],
    body: str | None,
    no_test: bool,
    **given: Any,
) -> Outcome:
    if sum(way is not None for way in (file, text, url, given["command"], given["tool"], given["draft"] or None)) > 1:
        raise RookError("Give only one of --from, --text, --command, --url, --mcp and --draft.")
    if url is None and (method or headers or body):
        raise RookError("--method, --header and --body go with --url.")
    if file is not None:
        path = Path(file).expanduser() if file.startswith("~/") else session.cwd / file
        text = await read_stdin() if file == "-" else read_text(path, limits.DEFINITION_BYTES)
        given["origin"] = "stdin" if file == "-" else file
    form = None if url is None else HttpForm(url, method, tuple(headers), body)
    added = await add_profile(session, await ready_agent(session), text=text, form=form, test=not no_test, **given)
    data = {
        "id": added.profile.id,
        "file": shown(added.path),
        "profile": added.profile.brief(),
        "notes": added.notes,
        "variables": added.secrets,
        "unset_variables": added.unset,
        "test": _tested(added.check) if added.check else None,
    }
    return Outcome(data, profile_views.added(added))


async def list_all(session: Session) -> Outcome:
    store = session.workspace.active_agent()
    active, listed = store.profiles.active_id(), []
    for profile_id in store.profiles.ids():
        entry: dict[str, Any] = {"id": profile_id, "active": profile_id == active}
        try:
            profile = store.profiles.load(profile_id)
        except RookError as error:
            entry |= {"kind": None, "address": None, "works": False, "error": error.message}
        else:
            works = capabilities.seen(session, store, profile).works
            entry |= {"kind": profile.kind, "address": literal_secrets(profile)(profile.address), "works": works}
        listed.append(entry)
    return Outcome({"agent_id": store.id, "active": active, "profiles": listed}, profile_views.listing(listed))


async def use(session: Session, name: str) -> Outcome:
    profiles = session.workspace.active_agent().profiles
    profile = profiles.load(name)
    profiles.use(profile.id)
    session.emit(WorkspaceChanged())
    return Outcome({"id": profile.id}, f"The active profile is now {profile.id}.")


async def show(session: Session, name: str | None) -> Outcome:
    store = session.workspace.active_agent()
    profile = store.profiles.load(name)
    path, mask = store.profiles.path(profile.id), literal_secrets(profile)
    seen = capabilities.seen(session, store, profile)
    data = {
        "id": profile.id,
        "file": shown(path),
        "profile": map_strings(profile.brief(), mask),
        "capabilities": seen.data(),
    }
    return Outcome(data, views.stack(views.text(shown(path), "dim"), mask(read_text(path)), profile_views.seen(seen)))


async def test(session: Session, name: str | None, goal: str | None) -> Outcome:
    store = session.workspace.active_agent()
    check = await check_profile(session, store, store.profiles.load(name), goal)
    data = {"id": check.profile.id, **_tested(check)}
    if failure := check.failure:
        hint = "" if "`rook " in failure.message else " `rook profile fix` looks for the cause."
        error = RookError(failure.message + hint, failure.remedy or "fix_input")
        return Outcome.failed(error, data, profile_views.tested(check))
    return Outcome(data, profile_views.tested(check))


async def fix(session: Session, name: str | None) -> Outcome:
    from rook_tui.profiles.fix import fix_profile

    fixed = await fix_profile(session, session.workspace.active_agent(), name)
    data = {
        "id": fixed.check.profile.id,
        "problem": fixed.problem,
        "repairs": [{"why": repair.why, "changes": repair.changes} for repair in fixed.repairs],
        "saved": fixed.saved,
        **_tested(fixed.check),
    }
    view = profile_views.fixed(fixed)
    return Outcome.failed(fixed.error, data, view) if fixed.error else Outcome(data, view)


def _tested(check: Check) -> dict[str, Any]:
    return {
        "works": check.failure is None,
        "failure": check.failure and check.failure.data(),
        "reply": check.turn.reply if check.turn else None,
        "turns": [turn.data() for turn in check.record.turns],
        "found": check.found,
        "checks": [ability._asdict() for ability in check.abilities],
    }
