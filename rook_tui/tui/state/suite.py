"""The agents and the scenarios on disk. The loaders run in a thread."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.report import Row
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import content_version
from rook_tui.tui.steps import explained
from rook_tui.workspace.agents import active_id

LARGE_SUITE = 1000


class Card(NamedTuple):
    store: AgentStore
    agent: Agent
    profile: str | None
    version: str
    """The fingerprint of its source as it is now."""
    problem: str | None = None

    @property
    def stale(self) -> bool:
        return bool(self.agent.files) and self.version != self.agent.version


class Entry(NamedTuple):
    """A line of the scenario list: a scenario, a file that cannot be read, or a result whose scenario is gone."""

    id: str
    label: str
    category: str = ""
    scenario: Scenario | None = None
    path: Path | None = None
    definition: str = ""
    left_out: str | None = None
    """Why a run would give it no verdict."""
    problem: str | None = None

    @classmethod
    def of_row(cls, row: Row) -> "Entry":
        return cls(row.scenario_id, row.title, row.category)


@dataclass(eq=False)
class Suite:
    entries: dict[str, Entry] = field(default_factory=dict)
    profile_problem: str | None = None
    broken: list[str] = field(default_factory=list)
    """The entries that are files which cannot be read."""

    @property
    def scenarios(self) -> list[Scenario]:
        return [entry.scenario for entry in self.entries.values() if entry.scenario]


def load_agents(session: Session) -> tuple[list[Card], Card | None]:
    """Every agent, and the active one."""
    cards = [_card(session.workspace.root, store) for store in session.workspace.agents()]
    active = active_id(session)
    return cards, next((card for card in cards if card.store.id == active), None)


def _card(root: Path, store: AgentStore) -> Card:
    try:
        agent = store.load()
        return Card(store, agent, store.profiles.active_id(), content_version(root, agent.files))
    except RookError as error:
        return Card(store, Agent(id=store.id, name=store.id), None, "", explained(error))


def load_suite(session: Session, store: AgentStore) -> Suite:
    from rook_tui.runner.suite import listing

    found = listing(session, store)
    entries = [_broken(store, problem) for problem in found.suite.problems]
    broken = [entry.id for entry in entries]
    for scenario in found.suite.scenarios.values():
        skipped = (
            None if scenario.executable else f"skipped: {scenario.skip_reason or 'it is marked as not executable'}"
        )
        unrunnable = f"unrunnable: {found.unrunnable[scenario.id]}" if scenario.id in found.unrunnable else None
        left_out = "excluded" if scenario.excluded else skipped or unrunnable
        path = found.suite.paths[scenario.id]
        entries.append(
            Entry(scenario.id, scenario.label, scenario.category, scenario, path, scenario.definition, left_out)
        )
    return Suite({entry.id: entry for entry in entries}, found.profile_problem, broken)


def _broken(store: AgentStore, problem: str) -> Entry:
    """A problem begins with its file's path."""
    name, _, rest = problem.partition(f"{store.id}/scenarios/")[2].partition(":")
    name = name or Path(problem.partition(":")[0]).name
    return Entry(name, "cannot be read", path=store.scenarios.dir / name, problem=f"{name}:{rest}" if rest else problem)
