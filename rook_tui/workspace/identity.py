"""Who Rook acts as in this workspace, and on what."""

from contextlib import suppress
from dataclasses import dataclass

from rook_tui.errors import RookError
from rook_tui.llm import keys
from rook_tui.session import Session
from rook_tui.store.sync.git import Git
from rook_tui.workspace.agents import active_id


@dataclass(frozen=True)
class Identity:
    git_identity: str | None
    workspace: str | None
    project: str
    agent: str | None
    profile: str | None
    model_keys: dict[str, str]
    """Where the key for each address comes from."""


async def identity(session: Session) -> Identity:
    workspace, agent_id, name = session.workspace, active_id(session), None
    with suppress(RookError):  # There may be no git.
        name = await Git(workspace.root).identity()
    keyed = [endpoint for endpoint in keys.endpoints(session) if endpoint.key]
    return Identity(
        git_identity=name,
        workspace=str(workspace.root) if workspace.dir.is_dir() else None,
        project=workspace.project,
        agent=agent_id,
        profile=workspace.agent(agent_id).profiles.active_id() if agent_id else None,
        model_keys={endpoint.base_url: keys.described(keys.Standing(endpoint)) for endpoint in keyed},
    )
