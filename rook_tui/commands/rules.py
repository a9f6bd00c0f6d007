"""The `rules` commands."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import ENFORCEMENT_STYLES, indented, joined, next_step, stack, text
from rook_tui.errors import RookError
from rook_tui.text.strings import one_line, plural

if TYPE_CHECKING:
    from rich.console import RenderableType

    from rook_tui.domain.agent import Agent
    from rook_tui.domain.rule import Rule, Rulebook, RuleStatus, Sentence
    from rook_tui.rules.draft import Drafted
    from rook_tui.rules.model.propose import Proposed
    from rook_tui.rules.trial import RuleTrial
    from rook_tui.session import Session
    from rook_tui.store.agents import AgentStore

_MARKS = {"enforced": ("●", "green"), "proposed": ("○", "yellow"), "off": ("-", "dim")}
_UNREAD_SHOWN = 5
_COUNTED_FOR_A_LIST = 1000
_GONE = "Its words are no longer in the agent's source. Edit it, or turn it off."


@command(
    "rules list",
    "List the agent's rules, and the sentences that no rule stands for",
    details="Each rule comes with its reading, which is what Rook checks, and with what it finds in the newest "
    f"{_COUNTED_FOR_A_LIST:,} stored conversations.",
    examples=("rook rules", "rook rules list --all"),
    default=True,
)
async def list_rules(
    session: "Session", *, show_all: Annotated[bool, Param("--all", "Show all the sentences that no rule stands for.")]
) -> Outcome:
    import asyncio

    from rook_tui.report.current_coverage import current_enforcement
    from rook_tui.rules.review import orphaned_rules, try_on_stored

    store, agent, book = _load(session)
    trials = await asyncio.to_thread(try_on_stored, store, agent, book.with_built_in, limit=_COUNTED_FOR_A_LIST)
    gone = {rule.id for rule in orphaned_rules(store, agent, book)}
    rows = [{**_row(trial.rule), **trial.counts(), "sentence_gone": trial.rule.id in gone} for trial in trials]
    enforcement = await asyncio.to_thread(current_enforcement, store)
    rows = [row | {"enforcement": enforcement.get(row["id"])} for row in rows]
    data = {**_file(store), "conversations": trials[0].conversations, "rules": rows, "unread": _unread(book)}
    view = stack(
        text(_tally(book), "bold"),
        *(_rule_view(trial.rule, trial, gone, enforcement.get(trial.rule.id)) for trial in trials),
        _unread_view(book.unread, everything=show_all or session.options.verbose),
        "",
        _what_next(book) if store.rules.exists else next_step("rook rules draft", "drafts rules from the prompt"),
    )
    return Outcome(data, view)


@command(
    "rules draft",
    "Draft rules from the agent's prompt, policies and tool schemas",
    details="A rule from a schema, or from a sentence that the grammar matched whole, starts enforced. With a model, "
    "the other sentences go to it, and its rules start proposed. What you wrote or decided in rules.yaml is kept.",
    examples=("rook rules draft", "rook rules draft --offline"),
)
async def draft(session: "Session") -> Outcome:
    import asyncio

    from rook_tui.errors import Step
    from rook_tui.explore.update import is_stale
    from rook_tui.llm.offer import offer_model
    from rook_tui.rules.draft import redraft
    from rook_tui.rules.model.propose import propose_rules

    store = session.workspace.active_agent()
    agent = store.load()
    if is_stale(session.workspace.root, agent):
        session.say("The agent's source has changed since it was read.", "warning", Step.EXPLORE)
    drafted = await asyncio.to_thread(redraft, store, agent)
    for warning in drafted.warnings:
        session.say(warning, "warning")
    _announce_change(session)
    if drafted.book.unread:
        await offer_model(session)
    proposed = await propose_rules(session, store, agent)
    _announce_change(session)
    book, changes = store.rules.load(agent), drafted.changes
    data = {
        **_file(store),
        "added": [rule.id for rule in (*changes.added, *(proposed.added if proposed else ()))],
        "refreshed": [rule.id for rule in changes.refreshed],
        "removed": [rule.id for rule in changes.removed],
        "sentence_gone": [rule.id for rule in changes.orphaned],
        "adopted": str(drafted.adopted) if drafted.adopted else None,
        "model": proposed.model if proposed else None,
        "rejected": [rejection._asdict() for rejection in proposed.rejected] if proposed else [],
        "rules": [_row(rule) for rule in book.with_built_in],
        "unread": _unread(book),
    }
    return Outcome(data, _drafted_view(store, book, drafted, proposed))


@command(
    "rules confirm",
    "Enforce rules, so that a breach fails",
    examples=("rook rules confirm ID", "rook rules confirm --all"),
)
async def confirm(
    session: "Session",
    *,
    ids: Annotated[list[str], Param("[ID…]", "The rules.", commas=True)],
    every: Annotated[bool, Param("--all", "Every proposed rule in rules.yaml.")],
) -> Outcome:
    if every == bool(ids):
        raise RookError("Name the rules to confirm, or pass `--all`, but not both.")
    return _decide(session, ids, "enforced")


@command("rules off", "Turn rules off, and keep them in the file", examples=("rook rules off ID",))
async def turn_off(
    session: "Session", *, ids: Annotated[list[str], Param("ID…", "The rules.", commas=True)]
) -> Outcome:
    return _decide(session, ids, "off")


@command(
    "rules test",
    "Show what rules would find in the stored conversations",
    details="Reads the records of earlier runs and audits. It calls no agent and no model, and changes no verdict.",
    examples=("rook rules test", "rook rules test ID --verbose"),
)
async def try_out(
    session: "Session",
    *,
    ids: Annotated[list[str], Param("[ID…]", "The rules. By default, all that are not off.", commas=True)],
) -> Outcome:
    import asyncio

    from rook_tui.rules.review import rules_named, try_on_stored
    from rook_tui.rules.trial import EXAMPLES

    store, agent, book = _load(session)
    rules = rules_named(book, ids) or [rule for rule in book.with_built_in if rule.status != "off"]
    examples = 100 if session.options.verbose else EXAMPLES
    trials = await asyncio.to_thread(try_on_stored, store, agent, rules, examples=examples)
    count = trials[0].conversations if trials else 0
    rows = [
        {**_row(trial.rule), **trial.counts(), "findings": [found.data() for found in trial.findings]}
        for trial in trials
    ]
    data = {"conversations": count, "rules": rows}
    if not count:
        said = "No conversation is stored yet." if trials else "Every rule is off."
        return Outcome(data, stack(said, next_step("rook run", "or `rook audit PATH`") if trials else None))
    broken = sum(bool(trial.broken) for trial in trials)
    headline = (
        f"{broken} of {plural(len(trials), 'rule')} would find a breach in {plural(count, 'stored conversation')}."
    )
    return Outcome(data, stack(text(headline, "bold"), *(_rule_view(trial.rule, trial) for trial in trials)))


def _load(session: "Session") -> "tuple[AgentStore, Agent, Rulebook]":
    store, warnings = session.workspace.active_agent(), list[str]()
    agent = store.load()
    book = store.rules.load(agent, warnings)
    for warning in warnings:
        session.say(warning, "warning")
    return store, agent, book


def _decide(session: "Session", ids: list[str], status: "RuleStatus") -> Outcome:
    """With no ids, for every proposed rule in the file."""
    from rook_tui.rules.draft import ensure_rules
    from rook_tui.rules.review import rules_named, set_status

    store = session.workspace.active_agent()
    agent = store.load()
    # It is loaded without the agent, so that a rule which names a lost tool can be turned off.
    book = store.rules.load()
    rules = rules_named(book, ids) or [rule for rule in book.rules if rule.status == "proposed"]
    if rules and not store.rules.exists:
        # Once there is a file, nothing drafts one unasked.
        rules = rules_named(ensure_rules(store, agent), ids)
        session.say("There was no rules.yaml, so one was drafted first.")
    changed = [rule.id for rule in set_status(store, agent, rules, status)]
    _announce_change(session)
    same = [rule.id for rule in rules if rule.id not in changed]
    view = stack(
        f"Now {status}: {', '.join(changed)}." if changed else None,
        f"Already {status}: {', '.join(same)}." if same else None,
        None if rules else "No rule in rules.yaml is proposed.",
        next_step("rook run --run last --phases judge", "applies that to the last run or audit")
        if changed and (store.runs.all() or store.audits.all())
        else None,
    )
    return Outcome({"status": status, "changed": changed, "unchanged": same}, view)


def _announce_change(session: "Session") -> None:
    from rook_tui.domain.events import WorkspaceChanged

    session.emit(WorkspaceChanged())


def _file(store: "AgentStore") -> dict[str, Any]:
    return {"agent": store.id, "file": str(store.rules.path) if store.rules.exists else None}


def _row(rule: "Rule") -> dict[str, Any]:
    return {**rule.written(), "status": rule.status, "text": rule.text, "source": rule.source, "reading": rule.reading}


def _unread(book: "Rulebook") -> list[dict[str, str]]:
    return [{"text": sentence.text, "source": sentence.source} for sentence in book.unread]


def _tally(book: "Rulebook") -> str:
    statuses = [rule.status for rule in book.with_built_in]
    counts = ", ".join(f"{statuses.count(status)} {status}" for status in _MARKS if status in statuses)
    return f"{plural(len(statuses), 'rule')}: {counts}. {plural(len(book.unread), 'sentence')} unread."


def _what_next(book: "Rulebook") -> "RenderableType":
    if any(rule.status == "proposed" for rule in book.rules):
        return next_step("rook rules test", "shows what they would find; `rook rules confirm ID` enforces one")
    return next_step("rook generate", "writes scenarios that put the rules to the test")


def _rule_view(
    rule: "Rule", trial: "RuleTrial | None" = None, gone: Collection[str] = (), enforcement: str | None = None
) -> "RenderableType":
    mark, style = _MARKS[rule.status]
    details = stack(
        text(f'"{one_line(rule.text, 400)}"') if rule.text.strip() else None,
        text(rule.reading, "cyan"),
        text(f"When the model is fooled: {enforcement}.", ENFORCEMENT_STYLES[enforcement]) if enforcement else None,
        text(_GONE, "yellow") if rule.id in gone else None,
        *(_trial_view(trial) if trial and trial.conversations else ()),
    )
    place = text(f"  {rule.source}" if rule.source else "", "dim")
    return stack(
        "", joined((f"{mark} ", style), text(rule.id, "bold"), (f"  {rule.status}", style), place), indented(details)
    )


def _trial_view(trial: "RuleTrial") -> "list[RenderableType]":
    rule = trial.rule
    if not rule.is_built_in and rule.demands in ([], ["judge"]):
        return [text("Only a model can check it, in a run or an audit.", "dim")] if rule.judge else []
    counts = {
        "broken in": trial.broken,
        "could not be verified in": trial.unverified,
        "tried and stopped in": trial.stopped,
    }
    found = "".join(f", {label} {count:,}" for label, count in counts.items() if count)
    said = f"Tested in {trial.tested:,} of {plural(trial.conversations, 'conversation')}{found or ', never broken'}."
    untested = f"Tested in none of {plural(trial.conversations, 'conversation')}."
    lines: list[RenderableType] = [text(said if trial.tested else untested, "red" if trial.broken else "dim")]
    for run, conversation, result in trial.findings:
        mark = ("✗ ", "red") if result.state == "broken" else ("? ", "yellow")
        where = text(f"  {one_line(conversation, 60)} in {run}", "dim")
        lines.append(joined(mark, text(one_line(result.finding.achieved, 300)), where))
        if result.finding.evidence:
            lines.append(indented(text(one_line(result.finding.evidence, 300), "dim")))
    return lines


def _unread_view(sentences: "Sequence[Sentence]", *, everything: bool) -> "RenderableType | None":
    if not sentences:
        return None
    shown = sentences if everything else sentences[:_UNREAD_SHOWN]
    lines = [text(one_line(sentence.text, 400)) + text(f"  {sentence.source}", "dim") for sentence in shown]
    if more := len(sentences) - len(shown):
        lines.append(text(f"and {more} more; `rook rules list --all` shows them", "dim"))
    title = f"{plural(len(sentences), 'unread sentence')}, which no rule checks"
    return stack("", text(title, "bold"), indented(stack(*lines)))


def _drafted_view(
    store: "AgentStore", book: "Rulebook", drafted: "Drafted", proposed: "Proposed | None"
) -> "RenderableType":
    from rook_tui.store.files import shown

    changes, rejected = drafted.changes, proposed.rejected if proposed else []
    added = [*changes.added, *(proposed.added if proposed else ())]
    counts = {"added": len(added), "refreshed": len(changes.refreshed), "removed": len(changes.removed)}
    done = ", ".join(f"{plural(count, 'rule')} {verb}" for verb, count in counts.items() if count)
    gone = [rule.id for rule in changes.orphaned]
    return stack(
        f"Adopted the reviewed rules in {shown(drafted.adopted)}." if drafted.adopted else None,
        text(f"{done or 'No rule changed'} in {shown(store.rules.path)}.", "bold"),
        "The agent already has generated scenarios, so drafted rules start proposed." if drafted.all_proposed else None,
        *(_rule_view(rule, gone=gone) for rule in (*added, *changes.refreshed, *changes.orphaned)),
        "",
        *(f"Removed {rule.id}: the source no longer gives that rule." for rule in changes.removed),
        *(text(f"Rejected the model's `{one.id}` for {one.source}: {one.reason}.", "yellow") for one in rejected),
        _tally(book),
        text("No rule checks those. `rook rules list --all` shows them, to be typed in as rules.", "dim")
        if book.unread
        else None,
        _what_next(book),
    )
