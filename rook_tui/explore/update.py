"""Finding the agents in a project and keeping what is known about them up to date."""

import asyncio
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rook_tui import __version__
from rook_tui.domain.agent import Agent
from rook_tui.domain.events import StepStarted, WorkspaceChanged
from rook_tui.errors import RookError, Step
from rook_tui.explore.edits import decided_by_a_person, edits_without_snapshot, in_words, with_edits
from rook_tui.explore.front_door import is_front_door, joined
from rook_tui.explore.identity import reconcile
from rook_tui.explore.knowledge.features import features_of
from rook_tui.explore.model.extend import extend, wanted
from rook_tui.explore.tree import Tree, scan, within
from rook_tui.session import Session
from rook_tui.store.files import content_version, read_json, shown, write_json
from rook_tui.text.strings import fingerprint, plural


@dataclass
class Explored:
    agents: list[Agent]
    analysed: bool
    """False when nothing had changed, so the earlier analysis was used."""
    active: str
    files: int
    """How many source files the project has."""
    skipped: list[str] = field(default_factory=list)


def is_stale(root: Path, agent: Agent) -> bool:
    """Whether any of the agent's source has changed since it was read."""
    return bool(agent.files) and agent.version != content_version(root, agent.files)


async def explore(
    session: Session, path: Path | None = None, *, force: bool = False, hint: str | None = None
) -> Explored:
    root = session.workspace.root
    path = (session.cwd / path.expanduser()).resolve() if path else root
    if not path.exists():
        raise RookError(f"There is no {shown(path)}. Give the folder or the file that holds the agent's source.")
    session.emit(StepStarted("explore", f"reading {_place(path)}"))
    tree = await asyncio.to_thread(scan, root, path)
    stored = await asyncio.to_thread(_stored, session)
    memo = session.home.cache / "explore" / f"{fingerprint([str(root), session.workspace.project, tree.focus])}.json"
    agents = None if force else _unchanged(memo, tree, stored)
    analysed = agents is None or wanted(session, agents) or bool(hint and wanted(session, []))
    if agents is None or analysed:
        agents = await _analyse(session, tree, stored, force=force, hint=hint)
    for skipped in tree.skipped:
        session.say(f"Skipped {skipped}.", "warning")
    if not agents:
        raise session.trouble or _nothing_found(tree)
    agents = await _confirmed(session, agents)
    agents = await asyncio.to_thread(_finished, root, agents, {} if force else stored)
    agents = [_with_live_findings(session, agent, stored.get(agent.id), force=force) for agent in agents]
    for agent in agents if analysed else ():
        if kept := in_words(agent.edits):
            session.say(f"Kept your edits to `{agent.id}`: {kept}.")
    await asyncio.to_thread(_save, session, agents, stored)
    with suppress(RookError):  # a cache that cannot be written costs only time
        versions = {agent.id: agent.version for agent in agents}
        write_json(memo, {"rook": __version__, "tree": tree.signature, "agents": versions, "skipped": tree.skipped})
    active = _activate(session, agents, hint)
    session.emit(WorkspaceChanged())
    return Explored(agents, analysed, active, len(tree.code), tree.skipped)


def _finished(root: Path, agents: list[Agent], stored: dict[str, Agent]) -> list[Agent]:
    """With a person's edits. Those to a subagent come first, so that its front door has them too."""
    finished = {agent.id: with_edits(agent, stored.get(agent.id)) for agent in agents}
    behind = dict(finished)
    for door in filter(is_front_door, agents):
        app = joined(door, behind)
        if app.files != door.files:
            app.version = content_version(root, app.files)
        finished[door.id] = with_edits(app, stored.get(door.id))
    return list(finished.values())


def _with_live_findings(session: Session, agent: Agent, before: Agent | None, *, force: bool) -> Agent:
    if not (before and before.seen_live):
        return agent
    from rook_tui.explore.live.overlay import with_stored_findings
    from rook_tui.explore.live.stored import drop_findings

    store = session.workspace.agent(agent.id)
    if force:
        drop_findings(store)
        session.say(f"Dropped what the requests of `{agent.id}` had shown.", "info", Step.EXPLORE_LIVE)
        return agent
    seen, outdated = with_stored_findings(agent, store, session.workspace.root)
    if outdated:
        said = f"These changed in the source since Rook saw the requests of `{agent.id}`: {', '.join(outdated)}."
        session.say(said, "warning", Step.EXPLORE_LIVE)
    return with_edits(seen, before)


def _stored(session: Session) -> dict[str, Agent]:
    agents = {}
    for store in session.workspace.agents():
        try:
            agents[store.id] = store.load()
        except RookError as error:
            if error.remedy != "update":
                error.message += " Fix it, or delete that file to have it written again."
            raise
    return agents


def _unchanged(memo: Path, tree: Tree, stored: dict[str, Agent]) -> list[Agent] | None:
    """The agents of the last analysis, if no file has changed since and the workspace still holds them."""
    with suppress(RookError, KeyError, AttributeError, TypeError):
        last = read_json(memo)
        held = all(stored[agent_id].version == version for agent_id, version in last["agents"].items())
        held = held and all(stored[agent_id].as_explored for agent_id in last["agents"])
        if held and (last["rook"], last["tree"]) == (__version__, tree.signature):
            tree.skipped = list(last["skipped"])
            return [stored[agent_id] for agent_id in last["agents"]]
    return None


async def _analyse(
    session: Session, tree: Tree, stored: dict[str, Agent], *, force: bool, hint: str | None
) -> list[Agent]:
    from rook_tui.explore.discover import discover

    def find() -> list[Agent]:
        found = reconcile(discover(tree), list(stored.values()), tree)
        return [agent if force else _kept(tree.root, agent, stored.get(agent.id)) for agent in found]

    agents = await asyncio.to_thread(find)
    edits = {} if force else {agent.id: decided_by_a_person(agent) for agent in stored.values()}
    agents = await extend(session, tree.root / tree.focus, agents, edits, hint=hint, force=force)
    for agent in agents:
        agent.version = content_version(tree.root, agent.files)
    for gone in stored.values():
        if gone.file and within(gone.file, tree.focus) and all(gone.id != agent.id for agent in agents):
            session.say(f"`{gone.id}` is no longer found in {gone.file}. Its scenarios and runs are kept.", "warning")
    return agents


def _kept(root: Path, found: Agent, before: Agent | None) -> Agent:
    """While its source is the same, an agent keeps what a person, a server or a model has added."""
    if before is None or not before.files or is_stale(root, before) or not set(found.files) <= set(before.files):
        return found
    examples = [example for example in before.examples if before.read_by and example not in found.examples]
    draft_profile = before.draft_profile or found.draft_profile
    if is_front_door(found) and not before.handoffs:  # An earlier release's draft may reach only this one agent.
        draft_profile = found.draft_profile or draft_profile
    fresh = {"parent": found.parent, "examples": found.examples + examples, "draft_profile": draft_profile}
    reread = {"handoffs": found.handoffs, "policies": found.policies, "prompt_sentences": found.prompt_sentences}
    edits = {} if before.as_explored else {"edits": edits_without_snapshot(before, found)}
    kept = before.model_copy(deep=True, update={**fresh, **reread, **edits})
    # An earlier release did not read sample values.
    read = {(tool.full_name, parameter.name): parameter for tool in found.tools for parameter in tool.parameters}
    for tool in kept.tools:
        for parameter in tool.parameters:
            if (now := read.get((tool.full_name, parameter.name))) and not parameter.examples:
                parameter.examples = now.examples
                parameter.default = now.default if parameter.default is None else parameter.default
    return kept


async def _confirmed(session: Session, agents: list[Agent]) -> list[Agent]:
    """Ask the MCP servers that have not been asked since their agent last changed."""
    if not any(map(_unasked, agents)):
        return agents
    from rook_tui.targets.mcp.servers import confirm_tools, known_servers

    confirmed: dict[str, Agent] = {}
    declined: set[str] = set()
    for agent in sorted(agents, key=lambda agent: -len(agent.servers)):
        if _unasked(agent) - declined:
            notes = [note for note in agent.notes if "MCP server" not in note]
            confirmed[agent.id] = await confirm_tools(session, agent.model_copy(update={"notes": notes}))
            declined |= _unasked(confirmed[agent.id])
    # A server that was started and failed has had its own warning.
    known = (server for agent in confirmed.values() for server in known_servers(session, agent))
    if declined := declined - {server.server.name for server in known if server.state == "approved"}:
        names = ", ".join(sorted(declined))
        session.say(f"MCP servers not asked: {names}. Their tools are listed as the source declares them.")
    return [confirmed.get(agent.id, agent) for agent in agents]


def _unasked(agent: Agent) -> set[str]:
    answered = {tool.server for tool in agent.tools if tool.presence != "declared"}
    return {server.name for server in agent.servers} - answered


def _save(session: Session, agents: list[Agent], stored: dict[str, Agent]) -> None:
    for agent in agents:
        before = stored.get(agent.id)
        features = features_of(agent, before.features if before else [])
        if before is None or (agent, features) != (before, before.features):
            agent.features = features
            session.workspace.agent(agent.id).save(agent)


class _Prominence(NamedTuple):
    """The reasons to make an agent the active one, the weightiest first."""

    named_in_hint: int
    """The length of the longest of its names that the hint holds."""
    is_chosen: bool
    is_top_level: bool
    is_no_mcp_server: bool
    has_a_profile: bool
    size: int


def _activate(session: Session, agents: list[Agent], hint: str | None) -> str:
    """The one that the hint names, else the one already chosen, else the one that seems to be the main one."""
    workspace = session.workspace
    chosen = workspace.chosen_agent()
    said = (hint or "").lower()

    def rank(agent: Agent) -> _Prominence:
        named = max(
            (len(name) for name in (agent.id, agent.name.lower(), agent.file) if name and name in said), default=0
        )
        return _Prominence(
            named_in_hint=named,
            is_chosen=agent.id == chosen,
            is_top_level=agent.parent is None,
            is_no_mcp_server=agent.framework != "mcp",
            has_a_profile=bool(agent.draft_profile),
            size=len(agent.handoffs) + len(agent.tools),
        )

    best = max(agents, key=rank).id
    if best != chosen:
        workspace.use_agent(best)
    return best


def _place(path: Path) -> str:
    return "this folder" if shown(path) == "." else shown(path)


def _nothing_found(tree: Tree) -> RookError:
    names = [name for name in tree.stamps if within(name, tree.focus)]
    python = sum(name.endswith(".py") for name in names)
    script = sum(within(name, tree.focus) for name in tree.code) - python
    message = (
        f"No agent found in {_place(tree.root / tree.focus)}. Rook read {plural(python, 'Python file')} and "
        f"{plural(script, 'JavaScript or TypeScript file')}, and looked for `.claude/agents`; it leaves out tests and "
        "what `.gitignore` names."
    )
    if notebook := min((tree.root / tree.focus).glob("*.ipynb"), default=None):
        export = shlex.join(["jupyter", "nbconvert", "--to", "script", shown(notebook)])
        message += f" It cannot run a notebook, so first make a script of it with `{export}`."
    details: dict[str, object] = {"analysed": True, "agents": [], "skipped": tree.skipped}
    return RookError(message, "explore_agents", next_step=Step.EXPLORE_ELSEWHERE, details=details)
