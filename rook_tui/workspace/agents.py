"""The workspace's agents: choosing one, and adding one that has no source."""

from rook_tui.domain.agent import Agent
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.errors import RookError, Step
from rook_tui.explore.knowledge.features import features_of
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import one_line, slug


def active_id(session: Session) -> str | None:
    try:
        return session.workspace.active_agent().id
    except RookError as error:
        if error.remedy not in ("explore_agents", "pick_agent", "agent_missing"):
            raise
    return None


def use(session: Session, agent_id: str) -> AgentStore:
    store = session.workspace.find_agent(agent_id)
    session.workspace.use_agent(store.id)
    session.emit(WorkspaceChanged())
    return store


def add(session: Session, name: str, description: str | None = None) -> tuple[AgentStore, bool]:
    """The agent, made active, and whether it is new. One that exists is left as it is."""
    agent_id = slug(name, "")
    if not agent_id:
        raise RookError("An agent's name needs a letter or a digit.", next_step=Step.NAME_AGENT)
    store = session.workspace.agent(agent_id)
    is_new = not store.exists
    if is_new:
        agent = Agent(id=agent_id, name=one_line(name), description=description or "")
        agent.features = features_of(agent, [])
        store.save(agent)
    return use(session, agent_id), is_new
