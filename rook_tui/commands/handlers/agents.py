"""`agent`."""

from rook_tui.commands.handlers.agent_views import agent_table, agent_view
from rook_tui.commands.handlers.explore import summary
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import next_step, stack
from rook_tui.explore import update as exploring
from rook_tui.session import Session
from rook_tui.workspace import agents


async def list_(session: Session) -> Outcome:
    known, active = [store.load() for store in session.workspace.agents()], agents.active_id(session)
    stale = {agent.id for agent in known if exploring.is_stale(session.workspace.root, agent)}
    rows = [{**summary(agent), "active": agent.id == active, "stale": agent.id in stale} for agent in known]
    empty = stack("No agent yet.", next_step("rook explore", "or `rook agent add NAME` if you have no source"))
    return Outcome({"active": active, "agents": rows}, agent_table(known, active, stale) if known else empty)


async def use(session: Session, agent_id: str) -> Outcome:
    store = agents.use(session, agent_id)
    return Outcome({"id": store.id}, f"{store.id} is now the active agent.")


async def add(session: Session, name: str, description: str | None) -> Outcome:
    store, is_new = agents.add(session, name, description)
    said = f"Added {store.id}; it is the active agent." if is_new else f"{store.id} exists already; it is now active."
    data = {"id": store.id, "dir": str(store.dir), "created": is_new}
    return Outcome(data, stack(said, next_step("rook profile add", "tells Rook how to reach it")))


async def show(session: Session, agent_id: str | None) -> Outcome:
    store = session.workspace.find_agent(agent_id) if agent_id else session.workspace.active_agent()
    agent = store.load()
    stale = exploring.is_stale(session.workspace.root, agent)
    data = {"id": agent.id, "dir": str(store.dir), "stale": stale, "agent": agent.data()}
    return Outcome(data, agent_view(agent, stale=stale, verbose=session.options.verbose))
