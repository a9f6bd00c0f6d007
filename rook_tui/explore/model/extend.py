"""Extending and correcting what static discovery found with what a model finds."""

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from rook_tui.domain.agent import Agent, Edits
from rook_tui.errors import RookError, Step
from rook_tui.llm import settings
from rook_tui.llm.access import available, open_client, report
from rook_tui.llm.errors import UnusableError
from rook_tui.llm.estimates import step_cost
from rook_tui.session import Session
from rook_tui.text.strings import plural

if TYPE_CHECKING:
    from rook_tui.explore.model.source import Source


def wanted(session: Session, agents: Iterable[Agent]) -> bool:
    """Whether there is a model, and it has not read these agents yet."""
    read = [bool(agent.read_by) for agent in agents if agent.file]
    return available(session, "explore") and not (read and all(read))


async def extend(
    session: Session,
    path: Path,
    agents: list[Agent],
    edits: dict[str, Edits],
    *,
    hint: str | None = None,
    force: bool = False,
) -> list[Agent]:
    """The model changes none of a person's `edits`. If the model fails, the static findings stand."""
    if not available(session, "explore"):
        return agents
    from rook_tui.explore.model.findings import Merger, read_project

    source = await open_source(session, path)
    client = await open_client(session, "explore", step_cost(session, "explore")) if source.tree.stamps else None
    if client is None:
        return agents
    try:
        findings = await read_project(client, source, agents, hint, force)
    except UnusableError as error:
        session.say(f"{error.message} The static findings stand.", "warning")
        return agents
    except RookError as error:
        report(session, error)
        return agents
    merger = Merger(source, list(agents), edits)
    merger.merge(findings)
    for dropped in merger.dropped:
        session.say(f"Dropped {dropped}.", "debug")
    unfounded = f"; {len(merger.dropped)} more did not match the source" if merger.dropped else ""
    removed = f" and removed {plural(merger.removed, 'tool')}" if merger.removed else ""
    summary = f"{client.endpoint.model} added {plural(merger.added, 'finding')}{removed}{unfounded}."
    session.say(summary, next_step=Step.SHOW_WHAT_WAS_DROPPED if merger.dropped else None)
    for agent in merger.agents:
        agent.read_by = client.endpoint.model
    return merger.agents


async def open_source(session: Session, path: Path) -> "Source":
    from rook_tui.explore.credentials import SECRET_NAME
    from rook_tui.explore.model.source import Source
    from rook_tui.store.variables import load_variables

    root = session.workspace.root
    values = [value for name, value in load_variables(session.home, root).items() if SECRET_NAME.search(name)]
    secrets = [value for value in (*values, *settings.secrets(session.home)) if len(value) >= 8]
    return await asyncio.to_thread(Source.of, root, path, secrets)
