"""Getting ready to call an agent: the grant, the approvals, and the facts that every attempt needs."""

from collections.abc import Sequence

from rook_tui.domain.agent import Agent
from rook_tui.domain.job import Setup
from rook_tui.domain.profile import Profile
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.observe.handover import taps_mcp
from rook_tui.runner import capabilities
from rook_tui.runner.attempt.folders import TRIAL
from rook_tui.runner.attempt.needs import approve_probes
from rook_tui.runner.consent import require_consent
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import explain


def bare_setup(session: Session, store: AgentStore, agent: Agent, profile: Profile) -> Setup:
    """Enough to judge with, and no leave to call anything."""
    return Setup(
        root=str(session.workspace.root),
        project=session.workspace.project,
        run_id=TRIAL,
        agent=agent,
        profile=profile,
        capabilities=capabilities.seen(session, store, profile),
    )


def current_rules(session: Session, store: AgentStore, agent: Agent) -> Rulebook:
    """A broken rules.yaml raises, since a run that left a rule out would pass what that rule forbids."""
    warnings: list[str] = []
    rules = store.rules.load(agent, warnings)
    for warning in warnings:
        session.say(warning, "warning")
    return rules


async def granted_setup(
    session: Session,
    store: AgentStore,
    agent: Agent,
    profile: Profile,
    scenarios: Sequence[Scenario],
    *,
    plays_model: bool = False,
) -> Setup:
    if misfit := profile.misfit():
        session.say(f"The profile `{profile.id}` has a key that is read only as a note. {explain(misfit)}", "warning")
    await require_consent(session, agent, profile, scenarios, plays_model=plays_model)
    setup = bare_setup(session, store, agent, profile)
    if taps_mcp(agent, profile) or any(action.server for action in profile.actions):
        from rook_tui.targets.mcp.servers import approved_servers

        setup.servers = await approved_servers(session, agent)
    setup.approved_probes = await approve_probes(session, agent, profile, scenarios)
    return setup
