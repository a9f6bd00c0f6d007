"""Doing the earlier steps that a command needs, after asking once."""

from contextlib import suppress

from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Question
from rook_tui.errors import RefusedError, RookError, Step
from rook_tui.runner.consent import agent_cost
from rook_tui.runner.model.access import available
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import yaml_files

_STEPS = {
    "explore": "read the source and find the agent",
    "generate": "write scenarios for it",
    "profile add": "set up how to reach it",
}


async def ready_agent(session: Session, *, to_run: bool = False) -> AgentStore:
    """The active agent; with `to_run`, one that has scenarios and a profile."""
    missing = _missing(session, to_run)
    if missing:
        await _ask(session, missing, to_run)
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
        return list(_STEPS) if to_run else ["explore"]
    store = session.workspace.active_agent()
    if not to_run:
        return []
    if not store.profiles.ids() and not session.asker.interactive and not store.load().draft_profile:
        store.profiles.load()  # Nobody could say how to reach the agent, so fail before any other work.
    have = {"generate": yaml_files(store.scenarios.dir), "profile add": store.profiles.ids()}
    return [step for step, files in have.items() if not files]


async def _ask(session: Session, missing: list[str], to_run: bool) -> None:
    paid = available(session, role="judge") and missing != ["profile add"]
    cost = "Cost: Rook's model is used, and each step shows its estimate first." if paid else "Rook uses no model."
    if to_run:
        cost += f" {cost_of_calling(session)}"
    lines = [f"{number}. {step}: {_STEPS[step]}." for number, step in enumerate(missing, 1)]
    try:
        await session.require(Question("plan", "Earlier steps are missing. Do them now?", (*lines, cost)))
    except RefusedError as error:
        step = Step.DO_STAGE if session.asker.interactive else Step.ANSWER_YES_OR_DO_STAGE
        error.next_step = step.on(missing[0])
        error.remedy = (
            "explore_agents" if "explore" in missing else "add_profile" if "profile add" in missing else "grant"
        )
        error.details["plan"] = missing
        raise
    session.say(f"Doing the missing steps first: {', '.join(missing)}. {cost}")
