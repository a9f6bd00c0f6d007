"""Importing a file of cases into an agent's scenarios."""

import asyncio
import os
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from rook_tui import limits
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.profile import Profile
from rook_tui.errors import RookError, Step
from rook_tui.generate.refresh import Changes
from rook_tui.generate.update import save_changes
from rook_tui.importing.cases import Case, CaseFile
from rook_tui.importing.formats import read_cases
from rook_tui.importing.merge import Merged, id_giver, merge
from rook_tui.judge.validity import first_flaw
from rook_tui.profiles.add import keep_secrets, save_profile, secret_extractor_for
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import explain, yaml_files
from rook_tui.store.files import explained, locked, shown
from rook_tui.store.scenarios import Suite
from rook_tui.text.secret_shapes import holds_a_secret, secrets_by_shape
from rook_tui.text.strings import as_text, slug
from rook_tui.workspace import agents

_PROFILE = "promptfoo"


@dataclass
class Imported:
    store: AgentStore
    read: CaseFile
    merged: Merged
    invalid: dict[str, str] = field(default_factory=dict)
    """The scenarios that do not fit this agent, each with the cause."""
    profile: Profile | None = None
    """The profile that was made from the file."""


async def import_cases(session: Session, path: Path, *, dry_run: bool = False, force: bool = False) -> Imported:
    """Nothing is written unless the whole file could be read."""
    root = session.workspace.root
    read = await asyncio.to_thread(read_cases, path, root)
    if not read.cases:
        notes = [
            f"{text} ({', '.join(dict.fromkeys(places[:5]))})" if places else text
            for text, places in read.notes.items()
        ]
        raise RookError("\n".join([f"{shown(path)} has no case to import.", *notes]))
    for case in (case for case in read.cases if _holds_a_secret(case)):
        read.note("A case holds what looks like a key or a password, and so does its scenario's file.", case.where)
    store = await _agent(session, dry_run)
    file = Path(os.path.relpath(path.resolve(), root)).as_posix()
    merged = await asyncio.to_thread(_write, store, root, read, file, dry_run, force)
    imported = Imported(store, read, merged)
    if store.exists:
        agent = store.load()
        flaws = ((scenario.id, first_flaw(scenario, agent)) for scenario in (*merged.added, *merged.updated))
        imported.invalid = {name: flaw.cause for name, flaw in flaws if flaw}
    if read.profile:
        imported.profile = _add_profile(session, store, read, dry_run)
    if not dry_run:
        session.emit(WorkspaceChanged())
    return imported


def _holds_a_secret(case: Case) -> bool:
    """It is not hidden, since a test may send one on purpose."""
    state = case.settings.get("session_state", {})
    is_named = any(holds_a_secret(name, value) for name, value in state.items() if value and isinstance(value, str))
    return is_named or any(secrets_by_shape("\n".join([*case.messages, as_text(state)])))


async def _agent(session: Session, dry_run: bool) -> AgentStore:
    """With no agent yet: the one whose source is here, or else one with no source."""
    from rook_tui.explore.update import explore

    workspace = session.workspace
    if workspace.agents():
        return workspace.active_agent()
    name = slug(workspace.root.name, "agent")
    if dry_run:
        return workspace.agent(name)
    if await asyncio.to_thread(_has_agent_source, workspace.root):
        session.say("There is no agent yet, so Rook reads the source first.")
        await explore(session)
        return workspace.active_agent()
    store, _ = agents.add(session, name)
    session.say(f"There was no agent, and no source of one here, so Rook added `{store.id}`.")
    return store


def _has_agent_source(root: Path) -> bool:
    from rook_tui.explore.discover import discover
    from rook_tui.explore.tree import scan

    try:
        return bool(discover(scan(root, root)))
    except RookError:
        return False


def _write(store: AgentStore, root: Path, read: CaseFile, file: str, dry_run: bool, force: bool) -> Merged:
    with nullcontext() if dry_run else locked(store.dir):
        suite, files = store.scenarios.load(), yaml_files(store.scenarios.dir)
        _refuse_broken(suite, files)
        taken = {name.lower() for name in (*suite.scenarios, *(path.stem for path in files))}
        new_id = id_giver(taken, store.scenarios.fresh_ids(suite), [case.given_id for case in read.cases])
        merged = merge(read.cases, file, suite, new_id, cache(lambda name: not (root / name).exists()), force)
        for scenario in (*merged.added, *merged.updated):
            # YAML takes more room than JSON does, for its indentation.
            if len(as_text(scenario.brief()).encode(errors="replace")) > limits.DEFINITION_BYTES // 2:
                where = read.cases[merged.ids.index(scenario.id)].where
                raise RookError(f"{file}, {where}: larger than the limit of half a MiB for one case. Shorten it.")
        if not dry_run:
            save_changes(store, suite, Changes(merged.added, [*merged.updated, *merged.excluded]))
    return merged


def _refuse_broken(suite: Suite, files: list[Path]) -> None:
    """The case of a scenario that someone is in the middle of editing would be imported a second time."""
    for path in sorted(set(files) - set(suite.paths.values())):
        with explained("read", path):
            if path.is_file() and b"by: import" in path.read_bytes():
                problem = next((problem for problem in suite.problems if path.name in problem), shown(path))
                raise RookError(f"An imported scenario cannot be read. Fix or delete it first.\n{problem}")


def _add_profile(session: Session, store: AgentStore, read: CaseFile, dry_run: bool) -> Profile | None:
    """Nothing is sent: a run asks before its first call, and names the address."""
    if store.profiles.ids():
        if _PROFILE not in store.profiles.ids():
            read.note("The agent has a profile already, so none was made from the HTTP provider.")
        return None
    secrets = secret_extractor_for(session, _PROFILE)
    try:
        profile = Profile.model_validate({**secrets.profile(read.profile or {}), "id": _PROFILE})
    except ValidationError as error:
        session.say(f"No profile was made from the HTTP provider: {explain(error)}", "warning", Step.ADD_FIRST_PROFILE)
        return None
    if not dry_run:
        keep_secrets(session, secrets.values)
        save_profile(session, store, profile)
    return profile
