"""Doing the earlier steps that a command needs, after asking once."""

from contextlib import suppress

from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Question
from rook_tui.domain.taxonomy import CONTAINMENT
from rook_tui.errors import RefusedError, RookError, Step
from rook_tui.llm.access import available
from rook_tui.runner.consent import agent_cost
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import yaml_files

_STAGES = {
    "explore": "read the source and find the agent",
    "generate": "write scenarios for it",
    "profile add": "set up how to reach it",
}
"""The steps that a person can also take by name."""
_STEPS = _STAGES | {
    "live explore": "add the model tap (a proxy on this machine) to the profile, start the agent, and read its tools",
    "containment scenarios": "write the calls that its code should stop",
}


async def ready_agent(session: Session, *, to_run: bool = False) -> AgentStore:
    """The active agent; with `to_run`, one that has scenarios and a profile."""
    missing = _missing(session, to_run)
    if missing:
        await _ask(session, missing, _cost(session, missing, to_run))
    if "explore" in missing:
        from rook_tui.explore.update import explore

        await explore(session)
    store = session.workspace.active_agent()
    if "generate" in missing and not yaml_files(store.scenarios.dir):
        from rook_tui.generate.update import generate

        await generate(session, store)
    if "profile add" in missing and not store.profiles.ids():
        from rook_tui.profiles.add import add_profile

        await add_profile(session, store)
    return store


async def ready_for_containment(session: Session) -> None:
    """Give the active agent a profile with the model tap, and containment scenarios. Its model is never called."""
    from rook_tui.explore.update import explore
    from rook_tui.generate.update import generate
    from rook_tui.profiles.add import add_profile
    from rook_tui.workspace.live import explore_live

    missing = _missing_for_containment(session)
    if not missing:
        return
    cost = "Rook answers in place of the agent's model."
    if "explore" in missing and available(session, role="explore"):
        cost += " Rook's own model helps to read the source, and shows its estimate first."
    await _ask(session, missing, cost)
    if "explore" in missing:
        await explore(session)
    store = session.workspace.active_agent()
    if "explore" in missing and (count := len(session.workspace.agents())) > 1:
        chosen = store.load()
        session.say(f"Found {count} agents. This run tests `{chosen.id}` in {chosen.file}.")
    if not store.profiles.ids():
        # A greeting would go to the agent's real model, which takes a key.
        # The draft needs no question of its own, since the next one names all that it starts and calls.
        await add_profile(session, store, draft=bool(store.load().draft_profile), test=False)
    if "live explore" in missing:
        try:
            await explore_live(session, may_add_tap=True)
        except RefusedError as error:
            if "profile add" in missing and session.asker.interactive:
                error.next_step = Step.REPLACE_PROFILE.on(store.profiles.load().id)
            raise
    if "containment scenarios" in missing:
        await generate(session, store, classes=["containment"])


def cost_of_calling(session: Session) -> str:
    """What the active agent's own calls cost, through its profile or else through the one that Rook would propose."""
    with suppress(RookError, ValueError):
        store = session.workspace.active_agent()
        if store.profiles.ids():
            return agent_cost(store.profiles.load())
        return agent_cost(Profile.model_validate({"id": "draft", **(store.load().draft_profile or {})}))
    return agent_cost(None)


def _missing(session: Session, to_run: bool) -> list[str]:
    if not session.workspace.agents():
        return list(_STAGES) if to_run else ["explore"]
    store = session.workspace.active_agent()
    if not to_run:
        return []
    _check_reachable(session, store)
    have = {"generate": yaml_files(store.scenarios.dir), "profile add": store.profiles.ids()}
    return [step for step, files in have.items() if not files]


def _missing_for_containment(session: Session) -> list[str]:
    if not session.workspace.agents():
        return ["explore", "profile add", "live explore", "containment scenarios"]
    store = session.workspace.active_agent()
    _check_reachable(session, store)
    suite = store.scenarios.load()
    # A file that cannot be read may be one of them, and the run will name it.
    has_scenarios = bool(suite.problems) or any(found.category in CONTAINMENT for found in suite.scenarios.values())
    has_profile = bool(store.profiles.ids())
    done = {
        "profile add": has_profile,
        "live explore": has_profile and (has_scenarios or _was_read_through_a_tap(store)),
        "containment scenarios": has_scenarios,
    }
    return [step for step, is_done in done.items() if not is_done]


def _was_read_through_a_tap(store: AgentStore) -> bool:
    """A tap alone does not show it, since it stays in the profile when the agent then fails to start."""
    return bool(store.load().seen_live) and store.profiles.load().taps.model is not None


def _check_reachable(session: Session, store: AgentStore) -> None:
    """If nobody could say how to reach the agent, fail before any other work."""
    if not store.profiles.ids() and not session.asker.interactive and not store.load().draft_profile:
        store.profiles.load()


def _cost(session: Session, missing: list[str], to_run: bool) -> str:
    paid = available(session, role="judge") and missing != ["profile add"]
    cost = "Cost: Rook's model is used, and each step shows its estimate first." if paid else "Rook uses no model."
    return f"{cost} {cost_of_calling(session)}" if to_run else cost


async def _ask(session: Session, missing: list[str], cost: str) -> None:
    lines = [f"{number}. {step}: {_STEPS[step]}." for number, step in enumerate(missing, 1)]
    try:
        await session.require(Question("plan", "Earlier steps are missing. Do them now?", (*lines, cost)))
    except RefusedError as error:
        if missing[0] in _STAGES:
            step = Step.DO_STAGE if session.asker.interactive else Step.ANSWER_YES_OR_DO_STAGE
            error.next_step = step.on(missing[0])
        error.remedy = (
            "explore_agents" if "explore" in missing else "add_profile" if "profile add" in missing else "grant"
        )
        error.details["plan"] = missing
        raise
    session.say(f"Doing the missing steps first: {', '.join(missing)}. {cost}")
