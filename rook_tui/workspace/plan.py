"""What is missing or stale for the active agent, and what bringing it up to date would cost. It changes nothing."""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.explore.front_door import is_front_door, joined
from rook_tui.explore.identity import reconcile
from rook_tui.explore.knowledge.features import features_of
from rook_tui.explore.tree import scan
from rook_tui.explore.update import is_stale
from rook_tui.generate import update as generate
from rook_tui.generate.model.work import ModelText
from rook_tui.generate.model.write import writing_cost
from rook_tui.generate.refresh import Changes, made_by
from rook_tui.generate.selection import GenerateOptions, categories_of
from rook_tui.llm.access import available
from rook_tui.llm.estimates import step_cost
from rook_tui.llm.prices import Cost
from rook_tui.rules.authorship import drafter_of
from rook_tui.rules.draft import ensure_rules
from rook_tui.rules.model.propose import drafting_cost
from rook_tui.runner.model.access import run_cost
from rook_tui.runner.suite import listing
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import plural

_UNREACHABLE = "Rook does not know how to reach the agent"
_A_MODELS_SCENARIO = {"id": "", "goal": "?", "acceptance_criteria": ["?"], "user": {"confirms": True}}
"""Stands for one that is not written yet: a criterion for the judge, and a user who answers."""


@dataclass(frozen=True)
class PlannedStep:
    command: str
    needed: bool
    detail: str
    cost: Cost | None = None
    """None when no model is used."""
    scenarios: list[str] = field(default_factory=list)


class Forecast(NamedTuple):
    """What `generate` would do."""

    changes: Changes
    cost: Cost | None
    added: list[Scenario]
    """With a stand-in for each scenario that the model would write."""


def plan(session: Session) -> list[PlannedStep]:
    if not session.workspace.agents():
        return _from_the_start(session)
    store = session.workspace.active_agent()
    agent, profile = store.load(), store.profiles.active_id()
    if changed := is_stale(session.workspace.root, agent):
        exploring = PlannedStep("explore", True, f"the source of {agent.id} has changed", step_cost(session, "explore"))
    else:
        exploring = PlannedStep(
            "explore", False, f"the source of {agent.id} is as it was read" if agent.files else "no source"
        )
    found = listing(session, store)
    written = len(found.suite.scenarios)
    # Beside an existing suite, `generate` would enforce none of the rules that it drafts.
    book = _drafted(session, agent) if not written and not store.rules.exists else store.rules.load(agent)
    coming = forecast(session, store, agent, book)
    generating = _generating(coming, written, source_changed=changed)
    reaching = PlannedStep("profile add", not profile, f"using `{profile}`" if profile else _UNREACHABLE)
    user = store.profiles.load().user if profile and not found.profile_problem else None
    cost = run_cost(session, [*found.runnable, *(coming.added if generating.needed else ())], book, user)
    running = _running(store, agent, found.runnable, cost, follows=generating.needed)
    return [exploring, *(() if written else _drafting(session, book)), generating, reaching, running]


def forecast(session: Session, store: AgentStore, agent: Agent, book: Rulebook) -> Forecast:
    suite, options = store.scenarios.load(), GenerateOptions(categories_of([], []))
    planned = generate.planned(session, store, agent, book)
    changes = generate.pending(store, planned, suite, options)
    added = [scenario for scenario in changes.added if scenario.executable]
    if not available(session, "generate"):
        return Forecast(changes, None, added)
    text = ModelText(planned, store.wordings.load())
    briefs = text.unworded([*made_by(suite, "rules").values(), *added], options)
    shares = text.shares(suite, options, None)
    stand_ins = [Scenario.model_validate(_A_MODELS_SCENARIO)] * sum(share.scenarios for share in shares)
    return Forecast(changes, writing_cost(session, briefs, shares), [*added, *stand_ins])


def _from_the_start(session: Session) -> list[PlannedStep]:
    """With a model, the later steps are priced for the agent that a static reading of the source finds."""
    drafting: list[PlannedStep] = []
    writing, running = step_cost(session, "generate"), None
    if (writing or available(session, "judge")) and (agent := _main_agent(session.workspace.root)):
        book = _drafted(session, agent)
        coming = forecast(session, session.workspace.agent(agent.id), agent, book)
        drafting, writing, running = _drafting(session, book), coming.cost, run_cost(session, coming.added, book, None)
    return [
        PlannedStep("explore", True, "no agent yet", step_cost(session, "explore")),
        *drafting,
        PlannedStep("generate", True, "no scenarios yet", writing),
        PlannedStep("profile add", True, _UNREACHABLE),
        PlannedStep("run", True, "no run yet", running),
    ]


def _main_agent(root: Path) -> Agent | None:
    from rook_tui.explore.discover import discover

    tree = scan(root, root)
    by_id = {agent.id: agent for agent in reconcile(discover(tree), [], tree)}
    found = [joined(agent, by_id) if is_front_door(agent) else agent for agent in by_id.values()]
    agent = max(found, key=lambda one: (one.parent is None, one.framework != "mcp", len(one.tools)), default=None)
    return agent and agent.model_copy(update={"features": features_of(agent, [])})


def _drafted(session: Session, agent: Agent) -> Rulebook:
    """The rules that `generate` would write, from a reviewed file in the source too."""
    with TemporaryDirectory() as folder:
        return ensure_rules(AgentStore(Path(folder), session.workspace.root), agent)


def _drafting(session: Session, book: Rulebook) -> list[PlannedStep]:
    """A step only where a model would read what the grammar could not, and has not yet done so."""
    cost = None if any(drafter_of(rule) == "model" for rule in book.rules) else drafting_cost(session, book)
    return [PlannedStep("rules draft", True, f"{plural(len(book.unread), 'sentence')} unread", cost)] if cost else []


def _generating(coming: Forecast, written: int, *, source_changed: bool) -> PlannedStep:
    changes, cost = coming.changes, coming.cost
    stale = [*(scenario.id for scenario in changes.refreshed), *changes.removed]
    counts = {
        "that could be added": len(changes.added),
        "stale": len(changes.refreshed),
        "to remove": len(changes.removed),
        "stale but edited, and so kept": len(changes.kept),
    }
    parts = [f"{plural(count, 'scenario')} {what}" for what, count in counts.items() if count]
    parts += ["explore may make scenarios stale"] if source_changed else []
    needed = bool(not written or stale or source_changed or cost)
    detail = ", ".join(parts) or (
        "a model would word or add scenarios" if cost else f"{plural(written, 'scenario')}, none stale"
    )
    return PlannedStep("generate", needed, detail, cost, stale)


def _running(
    store: AgentStore, agent: Agent, runnable: list[Scenario], cost: Cost | None, *, follows: bool
) -> PlannedStep:
    last = next(((stored, run) for stored in reversed(store.runs.all()) if not (run := stored.load()).test), None)
    if last is None:
        return PlannedStep("run", True, "no run yet", cost)
    run_store, run = last
    judged = {verdict.scenario_id: verdict.definition for verdict in run_store.verdicts()}
    skipped = {left.scenario_id for left in run.left_out}
    expected = [scenario for scenario in runnable if scenario.id not in skipped]
    unjudged = [scenario.id for scenario in expected if judged.get(scenario.id) != scenario.definition]
    if unjudged:
        return PlannedStep(
            "run", True, f"{plural(len(unjudged), 'scenario')} not in the last run, or changed since", cost, unjudged
        )
    if follows or (agent.files and run.agent_version != agent.version):
        return PlannedStep("run", True, "the agent or its scenarios change after the last run", cost)
    return PlannedStep("run", False, f"{run.name or run.id} is current")
