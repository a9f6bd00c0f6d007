"""Writing an agent's scenarios, and refreshing the stale ones."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rook_tui.domain.agent import Agent, CoverageGap, Feature
from rook_tui.domain.events import StepStarted, WorkspaceChanged
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError, Step
from rook_tui.generate.model.write import domain_scenarios
from rook_tui.generate.patterns import load_patterns
from rook_tui.generate.planner import Plan, plan_suite
from rook_tui.generate.refresh import Changes, changes_for, is_held, made_by, model_changes
from rook_tui.generate.selection import GenerateOptions, categories_of, matches_any
from rook_tui.generate.staleness import meaning_of, rules_about
from rook_tui.judge.validity import invalid
from rook_tui.llm.access import available
from rook_tui.rules.draft import ensure_rules
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import editing_yaml, yaml_files
from rook_tui.store.files import explained, locked, read_text
from rook_tui.store.scenarios import Suite
from rook_tui.store.yaml_writer import dump_yaml
from rook_tui.text.next_steps import command_for
from rook_tui.text.strings import plural


@dataclass(frozen=True)
class Generated:
    total: int
    """How many scenarios the agent has now."""
    changes: Changes
    categories: dict[str, int]
    coverage_gaps: list[CoverageGap]
    rules: Rulebook
    drafted_rules: bool
    """The agent had no rules.yaml until now."""
    held: list[str]
    """The scenarios that predate the rules, which only `force` replaces."""

    @property
    def written(self) -> int:
        return len(self.changes.added) + len(self.changes.refreshed)


async def generate(
    session: Session,
    store: AgentStore,
    *,
    total: int | None = None,
    classes: Sequence[str] = (),
    categories: Sequence[str] = (),
    force: bool = False,
    focus: str | None = None,
) -> Generated:
    options = GenerateOptions(categories_of(list(classes), list(categories)), total, focus, force)
    agent = store.load()
    session.emit(StepStarted("generate", agent.name))
    drafted = not store.rules.exists
    book = await asyncio.to_thread(ensure_rules, store, agent)
    plan = await asyncio.to_thread(planned, session, store, agent, book)
    if focus and not matches_any(plan.drafts, options) and not available(session, "generate"):
        features = ", ".join(feature.title for feature in agent.features) or "none"
        raise RookError(
            f"Nothing that Rook can write is about `{focus}`. Name a tool, a category or a feature ({features})."
        )
    # With a total, a third of it is left for the model. What the model leaves, code fills.
    share = total // 3 if total and available(session, "generate") else 0
    changes = await asyncio.to_thread(_write, store, plan, replace(options, total=total and total - share))
    changes.merge(await _modelled(session, store, agent, book, options, share))
    if share:
        modelled = made_by(await asyncio.to_thread(store.scenarios.load), "model").values()
        room = (total or 0) - sum(scenario.category in options.categories for scenario in modelled)
        changes.merge(await asyncio.to_thread(_write, store, plan, replace(options, total=max(room, 1), force=False)))
    suite = await asyncio.to_thread(store.scenarios.load)
    for problem in suite.problems:
        session.say(problem, "warning")
    if changes.kept:
        edited = f"{plural(len(changes.kept), 'stale scenario')} with your edits: {', '.join(changes.kept)}"
        session.say(f"Kept {edited}.", "warning", Step.REPLACE_EDITED)
    gaps = _gaps(plan, suite)
    store.save_coverage_gaps(gaps)
    session.emit(WorkspaceChanged())
    scenarios = suite.scenarios.values()
    held = [scenario.id for scenario in scenarios if is_held(scenario, book)]
    by_category = Counter(str(scenario.category) for scenario in scenarios)
    return Generated(len(scenarios), changes, by_category, gaps, book, drafted, held)


def awaiting_model(agent: Agent, book: Rulebook, suite: Suite) -> list[Feature]:
    """The features that a model has not written for since they, or their rules, last changed."""
    written = made_by(suite, "model").values()
    current = {(one.feature_id, one.origin.feature, one.origin.rules) for one in written if one.origin}
    return [
        feature
        for feature in agent.features
        if (feature.id, feature.fingerprint, meaning_of(rules_about(feature, agent, book))) not in current
        and (feature.id, feature.fingerprint, "") not in current
    ]


async def _modelled(
    session: Session, store: AgentStore, agent: Agent, book: Rulebook, options: GenerateOptions, share: int
) -> Changes:
    suite = await asyncio.to_thread(store.scenarios.load)
    anew = options.force or bool(options.focus)
    features = agent.features if anew else awaiting_model(agent, book, suite)
    written: list[Scenario] = []
    if (features or (not agent.features and (anew or not made_by(suite, "model")))) and (
        share or options.total is None
    ):
        written = await domain_scenarios(
            session,
            agent,
            book,
            features,
            categories=sorted(options.categories),
            known=list(suite.scenarios.values()),
            total=share or None,
            focus=options.focus,
            force=options.force,
        )
    if not written and not made_by(suite, "model"):
        return Changes()
    with locked(store.dir):
        suite = store.scenarios.load()
        changes = model_changes(written, agent, book, suite, options, store.scenarios.fresh_ids(suite))
        _save(store, suite, changes)
    return changes


def planned(session: Session, store: AgentStore, agent: Agent, book: Rulebook) -> Plan:
    entities = store.profiles.load().entities if store.profiles.ids() else {}
    return plan_suite(agent, book, load_patterns(session.workspace.dir / "patterns"), entities)


def pending(store: AgentStore, plan: Plan, suite: Suite, options: GenerateOptions) -> Changes:
    def checked(scenario: Scenario) -> Scenario:
        reason = scenario.executable and invalid(scenario, plan.context.agent)
        return scenario.model_copy(update={"executable": False, "skip_reason": reason}) if reason else scenario

    return changes_for(plan, suite, options, store.scenarios.fresh_ids(suite), checked)


def _write(store: AgentStore, plan: Plan, options: GenerateOptions) -> Changes:
    with locked(store.dir):
        suite = store.scenarios.load()
        changes = pending(store, _less_broken(store, plan, suite), suite, options)
        _save(store, suite, changes)
    return changes


def _less_broken(store: AgentStore, plan: Plan, suite: Suite) -> Plan:
    """A scenario that someone is in the middle of editing is not written a second time."""
    broken = set(yaml_files(store.scenarios.dir)) - set(suite.paths.values())
    with explained("read", store.scenarios.dir):
        text = "".join(path.read_text(errors="replace") for path in broken if path.is_file())
    controls = {draft.control for draft in plan.drafts.values()}
    held = {key for key in plan.drafts if f"key: {key}\n" in text} - controls
    held -= {scenario.origin.key for scenario in suite.scenarios.values() if scenario.origin}
    return replace(plan, drafts={key: draft for key, draft in plan.drafts.items() if key not in held})


def _save(store: AgentStore, suite: Suite, changes: Changes) -> None:
    for scenario in changes.added:
        store.scenarios.save(scenario)
    for scenario in changes.refreshed:
        path, data = suite.paths[scenario.id], scenario.brief()
        if read_text(path) == dump_yaml(suite.scenarios[scenario.id].brief()):
            store.scenarios.save(scenario, path)
            continue
        with editing_yaml(path) as document:  # Someone's comments are in it.
            for key in set(document) - set(data):
                del document[key]
            document.update({key: value for key, value in data.items() if document.get(key) != value})
    for scenario_id in changes.removed:
        with explained("delete", suite.paths[scenario_id]):
            suite.paths[scenario_id].unlink()


def _gaps(plan: Plan, suite: Suite) -> list[CoverageGap]:
    """What could not be written, and the patterns that could but have no scenario yet."""
    used = {scenario.redteam.pattern_id for scenario in suite.scenarios.values() if scenario.redteam}
    unused = dict.fromkeys(
        draft.pattern for draft in plan.drafts.values() if draft.pattern and draft.pattern not in used
    )
    reason = f"left out of this suite; `{command_for(Step.GENERATE_ATTACKS)}` adds it"
    return [
        *(gap for gap in plan.gaps if gap.subject not in used),
        *(CoverageGap(subject=pattern, reason=reason) for pattern in unused),
    ]
