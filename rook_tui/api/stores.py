"""An agent's folder and a workspace, with some parts given in memory. The runner cannot tell the difference."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from rook_tui.api.front_end import Nobody
from rook_tui.api.given import StrPath, existing_path
from rook_tui.domain.agent import Agent
from rook_tui.domain.events import Listener
from rook_tui.domain.options import Options
from rook_tui.domain.profile import Profile
from rook_tui.domain.rule import Rulebook
from rook_tui.errors import RookError, Step
from rook_tui.session import Control, Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import Audits
from rook_tui.store.files import explained
from rook_tui.store.home import Home
from rook_tui.store.profiles import ProfileStore
from rook_tui.store.rules import RuleStore
from rook_tui.store.runs import Runs
from rook_tui.store.scenarios import ScenarioStore, Suite
from rook_tui.store.workspace import Workspace


@dataclass(frozen=True)
class _GivenScenarios(ScenarioStore):
    suite: Suite

    def load(self) -> Suite:
        return self.suite


@dataclass(frozen=True, kw_only=True)
class _GivenProfile(ProfileStore):
    profile: Profile

    def load(self, profile_id: str | None = None) -> Profile:
        return self.profile


@dataclass(frozen=True)
class _GivenRules(RuleStore):
    book: Rulebook

    @property
    def exists(self) -> bool:
        return True

    def load(self, agent: Agent | None = None, warnings: list[str] | None = None) -> Rulebook:
        return self.book


@dataclass(frozen=True, kw_only=True)
class GivenAgent(AgentStore):
    """Whatever is None is read from the folder."""

    agent: Agent | None = field(default=None, compare=False)
    suite: Suite | None = field(default=None, compare=False)
    profile: Profile | None = field(default=None, compare=False)
    book: Rulebook | None = field(default=None, compare=False)
    results_dir: Path | None = None
    """Where runs and audits go, if not into the agent's folder."""

    def load(self) -> Agent:
        return self.agent or super().load()

    @property
    def scenarios(self) -> ScenarioStore:
        stored = super().scenarios
        return _GivenScenarios(stored.dir, self.suite) if self.suite else stored

    @property
    def profiles(self) -> ProfileStore:
        stored = super().profiles
        return _GivenProfile(stored.dir, stored.root, profile=self.profile) if self.profile else stored

    @property
    def rules(self) -> RuleStore:
        stored = super().rules
        return _GivenRules(stored.path, self.book) if self.book else stored

    @property
    def runs(self) -> Runs:
        return Runs(self.results_dir / "runs") if self.results_dir else super().runs

    @property
    def audits(self) -> Audits:
        return Audits(self.results_dir / "audits") if self.results_dir else super().audits


@dataclass(frozen=True)
class OneAgentWorkspace(Workspace):
    """Its active agent is the given one, whatever its settings say."""

    store: AgentStore
    scratch: Path | None = None
    """Stands for `.testmuai/rook/`, where no workspace was asked for."""

    @property
    def dir(self) -> Path:
        return self.scratch or super().dir

    def agents(self) -> list[AgentStore]:
        return [self.store]

    def active_agent(self) -> AgentStore:
        return self.store


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with explained("make a folder in", Path(tempfile.gettempdir())):
        folder = tempfile.TemporaryDirectory(prefix="rook-", ignore_cleanup_errors=True)
    with folder as name:
        yield Path(name).resolve()


def find_agent(folder: StrPath | None, agent_id: str | None, reason: str | None) -> AgentStore | None:
    """The workspace's agent, or None if nothing asks for one. `reason` is what does, beside the other two."""
    if folder is None and agent_id is None and reason is None:
        return None
    start = Path.cwd() if folder is None else existing_path(folder, "workspace", "leave it out")
    workspace = Workspace.find(start)
    if not workspace.dir.is_dir():
        why = f"{reason}, so Rook looked for a workspace, and there is none" if reason else "There is no workspace"
        raise RookError(f"{why} in or above {start}.", "explore_agents", next_step=Step.EXPLORE_OR_ADD_AGENT)
    return workspace.active_agent() if agent_id is None else workspace.find_agent(str(agent_id))


def session_for(store: GivenAgent, scratch: Path, emit: Listener, options: Options, control: Control) -> Session:
    """The user's keys, models and budget always hold. Nothing is cached beside them unless the results are kept."""
    home = replace(Home.find(), cache=scratch / "cache") if store.results_dir else Home.find()
    workspace = OneAgentWorkspace(store.root or Path.cwd(), store, None if store.root else scratch)
    return Session(workspace, home, emit, Nobody(), options, control, follows_conversations=False)
