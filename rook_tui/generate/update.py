"""Writing an agent's scenarios, and refreshing the stale ones."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rook_tui.domain.agent import Agent, CoverageGap
from rook_tui.domain.events import StepStarted, WorkspaceChanged
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CONTAINMENT
from rook_tui.domain.user import User
from rook_tui.errors import RookError, Step
from rook_tui.generate.containment.planner import plan_containment
from rook_tui.generate.model.allotment import Share, version_of
from rook_tui.generate.model.description import described
from rook_tui.generate.model.work import ModelText
from rook_tui.generate.model.write import Writer, writing_cost
from rook_tui.generate.patterns import load_patterns
from rook_tui.generate.planner import Plan
from rook_tui.generate.refresh import Changes, changes_for, is_held, made_by, model_changes
from rook_tui.generate.selection import GenerateOptions, categories_of, matches_any
from rook_tui.generate.setting import give_profile_a_user, plan_for
from rook_tui.judge.validity import invalid
from rook_tui.llm.access import available, open_client
from rook_tui.rules.draft import ensure_rules
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import editing_yaml, yaml_files
from rook_tui.store.files import explained, locked, read_text, shown
from rook_tui.store.scenarios import Suite
from rook_tui.store.wordings import Wording
from rook_tui.store.yaml_writer import dump_yaml
from rook_tui.text.next_steps import command_for
from rook_tui.text.strings import plural

_SENT = "The prompt, tools, rules and fixtures found in the source, and the test user's facts,"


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
    wanted: dict[str, str]
    """The tools that have no scenario for want of an example, each with what Rook lacks."""
    user: User | None
    user_written_to: str | None
    """The profile that had no test user until now."""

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
    contained, others = options.categories & CONTAINMENT, options.categories - CONTAINMENT
    if not contained:
        return await _generate(session, store, agent, options)
    # A total is shared out by the number of categories.
    share = total and total * len(contained) // len(options.categories)
    for_containment = replace(options, categories=contained, total=share)
    if not others:
        return await _generate_containment(session, store, agent, for_containment, alone=True)
    for_others = replace(options, categories=others, total=total and total - (share or 0))
    first = await _generate(session, store, agent, for_others)
    made = await _generate_containment(session, store, agent, for_containment, alone=False)
    first.changes.merge(made.changes)
    return replace(first, total=made.total, categories=made.categories, coverage_gaps=store.coverage_gaps())


async def _generate_containment(
    session: Session, store: AgentStore, agent: Agent, options: GenerateOptions, *, alone: bool
) -> Generated:
    """No model takes part, and the other scenarios stay as they are."""
    drafted = not store.rules.exists
    book = await asyncio.to_thread(ensure_rules, store, agent)
    profile = store.profiles.load() if store.profiles.ids() else None
    plan = await asyncio.to_thread(plan_containment, agent, book, profile)
    if alone and options.focus and not matches_any(plan.drafts, options):
        raise RookError(f"No containment scenario is about `{options.focus}`. Name a tool or a rule.")
    if not agent.knows_all_tools:
        session.say("Rook does not know all of the agent's tools.", "warning", Step.EXPLORE_LIVE)
    changes = await asyncio.to_thread(_write, store, plan, options)
    suite = await asyncio.to_thread(store.scenarios.load)
    _warn(session, suite, changes)
    store.save_coverage_gaps([*(gap for gap in store.coverage_gaps() if gap.kind != "containment"), *plan.gaps])
    session.emit(WorkspaceChanged())
    by_category = Counter(str(scenario.category) for scenario in suite.scenarios.values())
    return Generated(len(suite.scenarios), changes, by_category, plan.gaps, book, drafted, [], {}, None, None)


def _warn(session: Session, suite: Suite, changes: Changes) -> None:
    for problem in suite.problems:
        session.say(problem, "warning")
    if changes.kept:
        edited = f"{plural(len(changes.kept), 'stale scenario')} with your edits: {', '.join(changes.kept)}"
        session.say(f"Kept {edited}.", "warning", Step.REPLACE_EDITED)


async def _generate(session: Session, store: AgentStore, agent: Agent, options: GenerateOptions) -> Generated:
    total, focus, drafted = options.total, options.focus, not store.rules.exists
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
    writer, shares = await _writer(session, store, plan, options, share)
    changes.merge(await _own_scenarios(writer, store, plan, shares, options))
    if share:
        modelled = made_by(await asyncio.to_thread(store.scenarios.load), "model").values()
        room = (total or 0) - sum(scenario.category in options.categories for scenario in modelled)
        changes.merge(await asyncio.to_thread(_write, store, plan, replace(options, total=max(room, 1), force=False)))
    if writer:
        changes.merge(await _reworded(writer, store))
    suite = await asyncio.to_thread(store.scenarios.load)
    _warn(session, suite, changes)
    requested = _requested_by_the_model(suite)
    wanted = {tool: lack for tool, lack in plan.wanted.items() if tool not in requested}
    gaps = [
        gap for gap in _gaps(plan, suite) if gap.kind != "tool" or gap.subject not in plan.wanted.keys() & requested
    ]
    store.save_coverage_gaps([*gaps, *(gap for gap in store.coverage_gaps() if gap.kind == "containment")])
    user = plan.context.user
    written_to = await asyncio.to_thread(give_profile_a_user, store, user)
    session.emit(WorkspaceChanged())
    scenarios = suite.scenarios.values()
    held = [scenario.id for scenario in scenarios if is_held(scenario, book)]
    by_category = Counter(str(scenario.category) for scenario in scenarios)
    return Generated(len(scenarios), changes, by_category, gaps, book, drafted, held, wanted, user, written_to)


async def _writer(
    session: Session, store: AgentStore, plan: Plan, options: GenerateOptions, share: int
) -> tuple[Writer | None, list[Share]]:
    """None if there is no model, or nothing for it to write. One estimate covers all that it will be asked."""
    if not available(session, "generate"):
        return None, []
    suite = await asyncio.to_thread(store.scenarios.load)
    text = ModelText(plan, await asyncio.to_thread(store.wordings.load))
    briefs = await asyncio.to_thread(text.unworded, made_by(suite, "rules").values(), options)
    shares = text.shares(suite, options, None if options.total is None else share)
    cost = writing_cost(session, briefs, shares)
    client = await open_client(session, "generate", cost, _SENT) if cost else None
    if client is None:
        return None, []
    context = plan.context
    description = described(context.agent, context.book, context.world.entities, context.user)
    return Writer(session, client, plan, description, options), shares


async def _own_scenarios(
    writer: Writer | None, store: AgentStore, plan: Plan, shares: list[Share], options: GenerateOptions
) -> Changes:
    """Also with no model, since a model's scenario goes when its feature does."""
    agent, book = plan.context.agent, plan.context.book
    known = (await asyncio.to_thread(store.scenarios.load)).scenarios.values() if shares else ()
    answered, written = await writer.own_scenarios(shares, known) if writer else ([], [])

    def save() -> Changes:
        with locked(store.dir):
            suite = store.scenarios.load()
            changes = model_changes(written, agent, book, suite, options, store.scenarios.fresh_ids(suite))
            save_changes(store, suite, changes)
            if answered:
                stored = store.wordings.load()
                done = {*stored.features, *(version_of(share.feature, agent, book) for share in answered)}
                current = (version_of(feature, agent, book) for feature in (*agent.features, None))
                stored.features = [version for version in current if version in done]
                store.wordings.save(stored)
        return changes

    return await asyncio.to_thread(save)


async def _reworded(writer: Writer, store: AgentStore) -> Changes:
    """Has the model word the planned scenarios, which are saved already in case it fails."""
    planned_scenarios = made_by(await asyncio.to_thread(store.scenarios.load), "rules").values()
    text = ModelText(writer.plan, await asyncio.to_thread(store.wordings.load))
    answers = await writer.wordings(await asyncio.to_thread(text.unworded, planned_scenarios, writer.options))
    if not answers:
        return Changes()

    def save() -> None:
        in_use = {brief.key for scenario in planned_scenarios if (brief := text.brief_for(scenario))}
        with locked(store.dir):
            stored = store.wordings.load()
            stored.wordings = {key: old for key, old in stored.wordings.items() if key in in_use} | answers
            store.wordings.save(stored)

    await asyncio.to_thread(save)
    _say_what_was_worded(writer.session, list(answers.values()), shown(store.wordings.path))
    return await asyncio.to_thread(_write, store, writer.plan, GenerateOptions(categories=frozenset()))


def _say_what_was_worded(session: Session, wordings: list[Wording], path: str) -> None:
    rejected = sum(bool(wording.rejected) for wording in wordings)
    session.say(f"The model worded {plural(len(wordings) - rejected, 'request')}.")
    if rejected:
        kept = f"Rook keeps its own words for {plural(rejected, 'request')}, where the model's could not be used"
        session.say(f"{kept}. {path} says why.", "warning")


def planned(session: Session, store: AgentStore, agent: Agent, book: Rulebook) -> Plan:
    patterns = load_patterns(session.workspace.dir / "patterns")
    return plan_for(store, agent, book, patterns, has_model=bool(available(session, "generate")))


def pending(store: AgentStore, plan: Plan, suite: Suite, options: GenerateOptions) -> Changes:
    def checked(scenario: Scenario) -> Scenario:
        reason = scenario.executable and invalid(scenario, plan.context.agent)
        return scenario.model_copy(update={"executable": False, "skip_reason": reason}) if reason else scenario

    worded = ModelText(plan, store.wordings.load()).worded if plan.maker == "rules" else _unworded
    return changes_for(plan, suite, options, store.scenarios.fresh_ids(suite), checked, worded)


def _unworded(scenario: Scenario) -> Scenario:
    return scenario


def _write(store: AgentStore, plan: Plan, options: GenerateOptions) -> Changes:
    with locked(store.dir):
        suite = store.scenarios.load()
        changes = pending(store, _without_broken_files(store, plan, suite), suite, options)
        save_changes(store, suite, changes)
    return changes


def _without_broken_files(store: AgentStore, plan: Plan, suite: Suite) -> Plan:
    """A scenario that someone is in the middle of editing is not written a second time."""
    broken = set(yaml_files(store.scenarios.dir)) - set(suite.paths.values())
    with explained("read", store.scenarios.dir):
        text = "".join(path.read_text(errors="replace") for path in broken if path.is_file())
    controls = {draft.control for draft in plan.drafts.values()}
    held = {key for key in plan.drafts if f"key: {key}\n" in text} - controls
    held -= {scenario.origin.key for scenario in suite.scenarios.values() if scenario.origin}
    return replace(plan, drafts={key: draft for key, draft in plan.drafts.items() if key not in held})


def save_changes(store: AgentStore, suite: Suite, changes: Changes) -> None:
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


def _requested_by_the_model(suite: Suite) -> set[str]:
    """The tools that one of the model's own scenarios must reach."""
    in_use = (
        scenario for scenario in made_by(suite, "model").values() if scenario.executable and not scenario.excluded
    )
    return {tool for scenario in in_use for check in scenario.criteria if check.wants_call for tool in check.tools}


def _gaps(plan: Plan, suite: Suite) -> list[CoverageGap]:
    """What could not be written, and the patterns that could but have no scenario yet."""
    used = {scenario.redteam.pattern_id for scenario in suite.scenarios.values() if scenario.redteam}
    unused = dict.fromkeys(
        draft.pattern for draft in plan.drafts.values() if draft.pattern and draft.pattern not in used
    )
    reason = f"left out of this suite; `{command_for(Step.GENERATE_ATTACKS)}` adds all that apply"
    return [
        *(gap for gap in plan.gaps if gap.subject not in used),
        *(CoverageGap(subject=pattern, reason=reason) for pattern in unused),
    ]
