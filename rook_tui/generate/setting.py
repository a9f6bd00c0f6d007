"""What a plan takes from the workspace beside the agent and its rules, and the test user that it gives back."""

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.taps import Taps
from rook_tui.domain.user import User
from rook_tui.explore.knowledge.audited import audited_examples
from rook_tui.generate.patterns import Pattern
from rook_tui.generate.planner import Plan, plan_suite
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import set_keys


def plan_for(store: AgentStore, agent: Agent, book: Rulebook, patterns: list[Pattern], *, has_model: bool) -> Plan:
    """For the active profile. With none yet, for the one that Rook would propose."""
    profile = store.profiles.load() if store.profiles.ids() else None
    taps = profile.taps if profile else Taps.model_validate((agent.draft_profile or {}).get("taps") or {})
    has_a_tap = taps.model is not None or (taps.mcp is not False and bool(agent.servers))
    return plan_suite(
        agent,
        book,
        patterns,
        profile.entities if profile else {},
        user=profile.user if profile else None,
        examples=audited_examples(store, agent),
        has_model=has_model,
        can_plant=has_a_tap or bool(profile and profile.hooks),
    )


def give_profile_a_user(store: AgentStore, user: User | None) -> str | None:
    """Write the user into the active profile, if it has none. Returns the profile's id if so.

    The user would answer in every scenario that does not say otherwise, so none is written beside one that a person
    or an earlier release wrote without a `user` of its own: a yes could change its verdict.
    """
    if user is None or not store.profiles.ids() or (profile := store.profiles.load()).user is not None:
        return None
    scenarios = store.scenarios.load().scenarios.values()
    if any(scenario.user is None and not (scenario.origin and scenario.origin.rules) for scenario in scenarios):
        return None
    set_keys(store.profiles.path(profile.id), {"user": user.brief()})
    return profile.id
