"""An agent's scenarios as they stand: which can run, and which are left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.profile import Capabilities, Profile
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.judge.validity import invalid
from rook_tui.runner import capabilities
from rook_tui.runner.attempt.needs import lacks
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import set_keys
from rook_tui.store.files import explained
from rook_tui.store.scenarios import Suite
from rook_tui.text.next_steps import with_step


@dataclass
class Listing:
    suite: Suite
    unrunnable: dict[str, str] = field(default_factory=dict)
    """Why the active profile cannot run a scenario, by its id."""
    profile_problem: str | None = None

    @property
    def runnable(self) -> list[Scenario]:
        scenarios = self.suite.scenarios.values()
        included = (scenario for scenario in scenarios if scenario.executable and not scenario.excluded)
        return [scenario for scenario in included if scenario.id not in self.unrunnable]


class Edited(NamedTuple):
    changed: list[str]
    unknown: list[str]


def why_unrunnable(scenario: Scenario, agent: Agent, profile: Profile | None, known: Capabilities) -> str | None:
    if reason := scenario.why_unsendable or invalid(scenario, agent):
        return reason
    if profile is None:
        return None
    # A script goes on from one message to the next, whether or not the agent remembers the first.
    if known.turns is False and scenario.needs_turns and scenario.class_ != "containment":
        return f"it needs several turns, and the profile `{profile.id}` carries no conversation (set `conversation:`)"
    return lacks(scenario, agent, profile)


def listing(session: Session, store: AgentStore) -> Listing:
    found = Listing(store.scenarios.load())
    agent, profile, known = store.load(), None, Capabilities()
    if store.profiles.active_id():
        try:
            profile = store.profiles.load()
            known = capabilities.seen(session, store, profile)
        except RookError as error:
            found.profile_problem = with_step(error.message, error.next_step)
    for scenario in found.suite.scenarios.values():
        if scenario.executable and (reason := why_unrunnable(scenario, agent, profile, known)):
            found.unrunnable[scenario.id] = reason
    return found


def set_excluded(store: AgentStore, ids: Iterable[str], excluded: bool) -> Edited:
    suite = store.scenarios.load()
    found, unknown = suite.resolve(ids)
    changed = [name for name in found if suite.scenarios[name].excluded != excluded]
    for name in changed:
        set_keys(suite.paths[name], {"excluded": excluded})
    return Edited(changed, unknown)


def delete(store: AgentStore, ids: Iterable[str]) -> Edited:
    suite = store.scenarios.load()
    found, unknown = suite.resolve(ids)
    for name in found:
        with explained("delete", suite.paths[name]):
            suite.paths[name].unlink()
    return Edited(found, unknown)
