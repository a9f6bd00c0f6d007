"""What is missing or stale for the active agent, and what bringing it up to date would cost. It changes nothing."""

from dataclasses import dataclass, field

from rook_tui.domain.agent import Agent
from rook_tui.explore.update import is_stale
from rook_tui.generate import update as generate
from rook_tui.generate.selection import GenerateOptions, categories_of
from rook_tui.llm.estimates import step_cost
from rook_tui.llm.prices import Cost
from rook_tui.rules.draft import draft_rules
from rook_tui.runner.model.access import run_cost
from rook_tui.runner.suite import listing
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import plural


@dataclass(frozen=True)
class Step:
    command: str
    needed: bool
    detail: str
    cost: Cost | None = None
    """None when no model is used."""
    scenarios: list[str] = field(default_factory=list)


def plan(session: Session) -> list[Step]:
    if not session.workspace.agents():
        return [
            Step("explore", True, "no agent yet", step_cost(session, "explore")),
            Step("generate", True, "no scenarios yet", step_cost(session, "generate")),
            Step("profile add", True, "Rook does not know how to reach the agent"),
            Step("run", True, "no run yet"),
        ]
    store = session.workspace.active_agent()
    agent, profile = store.load(), store.profiles.active_id()
    if changed := is_stale(session.workspace.root, agent):
        exploring = Step("explore", True, f"the source of {agent.id} has changed", step_cost(session, "explore"))
    else:
        exploring = Step(
            "explore", False, f"the source of {agent.id} is as it was read" if agent.files else "no source"
        )
    generating = _generating(session, store, agent, source_changed=changed)
    reaching = Step(
        "profile add", not profile, f"using `{profile}`" if profile else "Rook does not know how to reach the agent"
    )
    return [exploring, generating, reaching, _running(session, store, agent, follows=generating.needed)]


def _generating(session: Session, store: AgentStore, agent: Agent, *, source_changed: bool) -> Step:
    suite = store.scenarios.load()
    # The rules that `generate` would draft are not written. Beside an existing suite, it would enforce none of them.
    book = store.rules.load(agent) if store.rules.exists or suite.scenarios else draft_rules(agent)
    cost = step_cost(session, "generate", len(generate.awaiting_model(agent, book, suite)))
    planned = generate.planned(session, store, agent, book)
    changes = generate.pending(store, planned, suite, GenerateOptions(categories_of([], [])))
    stale = [*(scenario.id for scenario in changes.refreshed), *changes.removed]
    counts = {
        "that could be added": len(changes.added),
        "stale": len(changes.refreshed),
        "to remove": len(changes.removed),
        "stale but edited, and so kept": len(changes.kept),
    }
    parts = [f"{plural(count, 'scenario')} {what}" for what, count in counts.items() if count]
    parts += ["explore may make scenarios stale"] if source_changed else []
    needed = bool(not suite.scenarios or stale or source_changed or cost)
    detail = ", ".join(parts) or (
        "a model would add scenarios" if cost else f"{plural(len(suite.scenarios), 'scenario')}, none stale"
    )
    return Step("generate", needed, detail, cost, stale)


def _running(session: Session, store: AgentStore, agent: Agent, *, follows: bool) -> Step:
    runnable = listing(session, store).runnable
    cost = run_cost(session, runnable, store.rules.load())
    last = next(((each, run) for each in reversed(store.runs.all()) if not (run := each.load()).test), None)
    if last is None:
        return Step("run", True, "no run yet", cost)
    run_store, run = last
    judged = {verdict.scenario_id: verdict.definition for verdict in run_store.verdicts()}
    skipped = {each.scenario_id for each in run.left_out}
    open_ = [each.id for each in runnable if judged.get(each.id) != each.definition and each.id not in skipped]
    if open_:
        return Step("run", True, f"{plural(len(open_), 'scenario')} not in the last run, or changed since", cost, open_)
    if follows or (agent.files and run.agent_version != agent.version):
        return Step("run", True, "the agent or its scenarios change after the last run", cost)
    return Step("run", False, f"{run.name or run.id} is current")
