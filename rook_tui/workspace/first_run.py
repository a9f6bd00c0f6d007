"""From a repository with no workspace to one that can run, with one look at everything that this involves.

Until the user agrees, the workspace is a proposal in their home: the repository gets no file, nothing of the agent's
is started, and no model is used. What they change in it is still there if they come back later.
"""

import asyncio
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rook_tui import limits
from rook_tui.domain.agent import Agent
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Question
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.taps import ModelTap
from rook_tui.errors import RookError
from rook_tui.explore.update import explore
from rook_tui.generate.update import generate
from rook_tui.llm.access import available
from rook_tui.llm.estimates import step_cost, total
from rook_tui.observe.handover import servers_for, starts_agent, taps_mcp
from rook_tui.profiles.add import add_profile, ask_for_variables
from rook_tui.rules.draft import ensure_rules, redraft
from rook_tui.runner.consent import agent_cost, full_question, is_paid
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import parse_model, set_keys, yaml_files
from rook_tui.store.files import explained, read_text, shown
from rook_tui.store.profiles import DIALECT
from rook_tui.store.workspace import Workspace
from rook_tui.targets.mcp.servers import known_servers, server_question
from rook_tui.text.strings import fingerprint
from rook_tui.workspace.editing.profiles import looking_only
from rook_tui.workspace.live import explore_live
from rook_tui.workspace.plan import forecast

_MOST_PROFILES = 20


@dataclass(frozen=True)
class _Proposed(Workspace):
    """The repository's workspace, kept somewhere else."""

    folder: Path

    @property
    def dir(self) -> Path:
        return self.folder


@dataclass(frozen=True)
class Proposal:
    """What would happen for one agent."""

    store: AgentStore
    agent: Agent
    rules: Rulebook
    profile_ids: list[str]
    profile: Profile | None
    questions: list[Question]
    """Everything that a run would ask before its first call."""
    details: list[str]
    """What those questions name, each thing once."""
    cost: str
    problems: list[str]
    can_play_model: bool = False
    """The profile has the model tap, or can be given it, and Rook has no model of its own to offer."""

    @property
    def awaits_servers(self) -> bool:
        """Whether some tools' parameters are unknown until their MCP server is started."""
        return any(tool.server and tool.presence == "declared" and not tool.parameters for tool in self.agent.tools)


class FirstRun:
    def __init__(self, session: Session) -> None:
        self._real = session
        root = session.workspace.root
        proposed = _Proposed(root, session.home.state / "first-run" / fingerprint(str(root)))
        self.session = replace(session, workspace=proposed, emit=lambda event: None)
        """For editing the proposal."""
        self.agent_ids: list[str] = []
        self.plays_model = False
        """The first run is of containment scenarios, where the profile allows that."""

    async def find_agents(self) -> None:
        """The main one comes first. Raises RookError if there is none."""
        found = await explore(looking_only(self.session))
        self.agent_ids = sorted((agent.id for agent in found.agents), key=lambda name: name != found.active)

    async def propose(self, agent_id: str) -> Proposal:
        store = self.session.workspace.agent(agent_id)
        self.session.workspace.use_agent(agent_id)
        agent = await asyncio.to_thread(store.load)
        problems = [] if store.profiles.ids() else await self._offer_profiles(store, agent)
        return await asyncio.to_thread(self._proposal, store, agent, problems)

    async def _offer_profiles(self, store: AgentStore, agent: Agent) -> list[str]:
        """The repository's own, then the one that its source shows. The first that is not known to cost is chosen."""
        session, problems, offered = looking_only(self.session), [], []
        for path in yaml_files(session.workspace.root / "profiles")[:_MOST_PROFILES]:
            text = ""
            try:
                text = read_text(path, limits.DEFINITION_BYTES)
                parse_model(Profile, text, shown(path), DIALECT, path.stem)
                offered.append(await add_profile(session, store, name=path.stem, text=text, origin=shown(path)))
            except RookError as error:
                # Other programs keep their files under `profiles/` too.
                problems += [error.message] if "invoke:" in text else []
        if agent.draft_profile and "draft" not in store.profiles.ids():
            with suppress(RookError):
                offered.append(await add_profile(session, store, name="draft", draft=True, test=False))
        if offered:
            store.profiles.use(min(offered, key=lambda added: is_paid(added.profile)).profile.id)
        return problems

    def _proposal(self, store: AgentStore, agent: Agent, problems: list[str]) -> Proposal:
        session, rules, profile = self.session, Rulebook(), None
        questions: list[Question] = []
        details: list[str] = []
        try:
            rules = ensure_rules(store, agent)
        except RookError as error:
            problems.append(error.message)
        try:
            profile = store.profiles.load() if store.profiles.ids() else None
        except RookError as error:
            problems.append(error.message)
        can_play = bool(profile and (profile.taps.model or starts_agent(profile))) and not available(self._real)
        if profile and can_play and self.plays_model and not profile.taps.model:
            profile = profile.model_copy(update={"taps": profile.taps.model_copy(update={"model": ModelTap()})})
        if profile:
            questions.append(full_question(session, agent, profile, plays_model=can_play and self.plays_model))
            details += [detail for detail in questions[0].details if detail != agent_cost(profile)]
            servers = [known.server for known in known_servers(session, agent) if known.state != "disabled"]
            called = {action.server for action in profile.actions}
            tapped = servers_for(agent, servers) if taps_mcp(agent, profile) else []
            for server in servers:
                questions.append(question := server_question(server))
                if server.name not in called and server not in tapped:
                    details.insert(-1, f"Uses the MCP server `{server.name}`: {'; '.join(question.details)}")
        cost = f"{self._own_cost(store, agent, rules)} {agent_cost(profile)}"
        return Proposal(
            store, agent, rules, store.profiles.ids(), profile, questions, details, cost, problems, can_play
        )

    def _own_cost(self, store: AgentStore, agent: Agent, rules: Rulebook) -> str:
        session = self._real
        writing = forecast(session, store, agent, rules).cost if available(session, "generate") else None
        cost = total(step_cost(session, "explore"), writing)
        return f"Rook's model writes scenarios ({cost}), and helps to judge." if cost else "Rook uses no model."

    async def accept(self, proposal: Proposal, *, has_read_it: bool) -> None:
        """Make the workspace and write its scenarios. Whoever has read the details is not asked about them again."""
        session, proposed = self._real, self.session.workspace
        if has_read_it:
            session.granted |= {question.key for question in proposal.questions}
        if not session.workspace.agents():
            with explained("write", session.workspace.dir):
                for name in self.agent_ids:
                    shutil.copytree(proposed.agent(name).dir, session.workspace.agent(name).dir, dirs_exist_ok=True)
                shutil.rmtree(proposed.dir)
            self.session.workspace = session.workspace
        session.workspace.use_agent(proposal.agent.id)
        session.emit(WorkspaceChanged())
        # The agent's MCP servers may now be asked for their tools, and a model may read its source.
        await explore(session)
        store = session.workspace.active_agent()
        profile, plays_model = store.profiles.load(), self.plays_model and proposal.can_play_model
        if plays_model and not profile.taps.model:
            set_keys(store.profiles.path(profile.id), {"taps": {**profile.taps.brief(), "model": True}})
        await ask_for_variables(session, profile)
        if plays_model:
            await explore_live(session)
        if (agent := store.load()).tools != proposal.agent.tools or agent.prompt != proposal.agent.prompt:
            await asyncio.to_thread(redraft, store, agent)
        await generate(session, store, classes=["containment"] if plays_model else [])
