"""`generate`, `plan` and `shrink`."""

import shlex
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.errors import Step
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import clip, one_line, plural

if TYPE_CHECKING:
    from rich.console import RenderableType

    from rook_tui.generate.update import Generated
    from rook_tui.session import Session

_GAPS_SHOWN = 8
_TOOLS_SHOWN = 12


@command(
    "generate",
    "Write scenarios from what explore found",
    details="Needs no key. It drafts rules.yaml if there is none. "
    "Run it again to refresh what is stale: ids and your edits are kept.",
    examples=(
        "rook generate",
        "rook generate --class non_functional",
        "rook generate --class containment",
        "rook generate --category jailbreak,pii_leakage --total 20",
        "rook generate -- limits on amounts",
    ),
)
async def generate_scenarios(
    session: "Session",
    *,
    total: Annotated[
        int | None, Param("--total N", "How many scenarios to have in all, spread over the categories.", minimum=1)
    ],
    classes: Annotated[
        list[str],
        Param("--class A,B", "Only these classes. Default: functional and adversarial.", complete="class", commas=True),
    ],
    categories: Annotated[
        list[str], Param("--category A,B", "Only these categories.", complete="category", commas=True)
    ],
    force: Annotated[bool, Param("--force", "Redo all that Rook generated, your edits to those files included.")],
    focus: Annotated[str | None, Param("-- FOCUS", "Only scenarios about this: a tool, a rule or a kind of attack.")],
) -> Outcome:
    from rook_tui.domain.taxonomy import CLASSES, CONTAINMENT
    from rook_tui.generate.selection import categories_of
    from rook_tui.generate.update import generate
    from rook_tui.llm.offer import offer_model
    from rook_tui.store.files import shown
    from rook_tui.workspace.missing_steps import ready_agent

    only_containment = categories_of(classes, categories) <= CONTAINMENT
    store = await ready_agent(session)
    if not only_containment:
        await offer_model(session)
    made = await generate(session, store, total=total, classes=classes, categories=categories, force=force, focus=focus)
    changes = made.changes
    ids = {
        "added": [scenario.id for scenario in changes.added],
        "refreshed": [scenario.id for scenario in changes.refreshed],
        "removed": changes.removed,
        "kept": changes.kept,
    }
    data = {"agent_id": store.id, "total": made.total, "written": made.written, **ids, "categories": made.categories}
    done = ", ".join(f"{len(changed)} {name}" for name, changed in ids.items() if changed) or "nothing to write"
    counts = {
        name: ", ".join(
            f"{category} {made.categories[category]}" for category in members if category in made.categories
        )
        for name, members in CLASSES.items()
    }
    run = "rook run --class containment" if only_containment else "rook run"
    view = stack(
        text(f"{store.id} has {plural(made.total, 'scenario')}: {done}.", "bold"),
        table((name, listed) for name, listed in counts.items() if listed),
        _rules(made, shown(store.rules.path)),
        _gaps(made, shown(store.gaps_file)),
        _user(made),
        _wanted(made.wanted),
        next_step(run if store.profiles.ids() else "rook profile add"),
    )
    data |= {"rules": _rule_counts(made) | {"drafted": made.drafted_rules}, "held": made.held}
    data["needs_example"] = [
        {"tool": tool, "reason": reason, "command": _example_command(tool)} for tool, reason in made.wanted.items()
    ]
    data["user"] = made.user and made.user.brief() | {"written_to": made.user_written_to}
    return Outcome(data | {"coverage_gaps": [gap.data() for gap in made.coverage_gaps]}, view)


def _rule_counts(made: "Generated") -> dict[str, int]:
    statuses = Counter(rule.status for rule in made.rules.rules)
    return {"enforced": statuses["enforced"], "proposed": statuses["proposed"], "unread": len(made.rules.unread)}


def _rules(made: "Generated", path: str) -> "RenderableType":
    counts = _rule_counts(made)
    proposed = f", {counts['proposed']} proposed" if counts["proposed"] else ""
    summary = (
        f"{plural(counts['enforced'], 'rule')} enforced{proposed}, and {plural(counts['unread'], 'sentence')} unread"
    )
    lines = [text(f"\n{'Drafted' if made.drafted_rules else 'Read'} {path}: {summary}.")]
    if counts["proposed"] or counts["unread"]:
        lines.append(text(with_step("Only enforced rules get scenarios.", Step.REVIEW_RULES)))
    if made.held:
        older = f"Left as they are: {plural(len(made.held), 'scenario')} from before there were rules."
        lines.append(text(with_step(older, Step.REPLACE_OLDER), "yellow"))
    return stack(*lines)


def _user(made: "Generated") -> "RenderableType | None":
    if not made.user or not made.user_written_to:
        return None
    facts = ", ".join(f"{name} {value}" for name, value in (made.user.facts or {}).items())
    return text(f"\nAdded a test user to the profile {made.user_written_to}, who says yes: {one_line(facts, 200)}.")


def _example_command(tool: str) -> str:
    return f'rook example {shlex.quote(tool)} "REQUEST"'


def _wanted(wanted: dict[str, str]) -> "RenderableType | None":
    if not wanted:
        return None
    heading = f"\nNo scenario for {plural(len(wanted), 'tool')}. Give each one request as a user would word it:"
    rows = [(_example_command(tool), reason) for tool, reason in wanted.items()]
    more = f"and {len(rows) - _TOOLS_SHOWN} more, among the coverage gaps" if rows[_TOOLS_SHOWN:] else None
    return stack(text(heading, "yellow"), table(rows[:_TOOLS_SHOWN]), more)


def _gaps(made: "Generated", path: str) -> "RenderableType | None":
    """The tools that need an example have a list of their own."""
    from rook_tui.report.coverage import gaps_in_brief

    gaps = gaps_in_brief([gap for gap in made.coverage_gaps if gap.kind != "tool" or gap.subject not in made.wanted])
    alike = Counter((gap.kind, gap.reason) for gap in gaps)
    grouped = {key: count for key, count in alike.most_common() if count > 2}
    single = [gap for gap in gaps if (gap.kind, gap.reason) not in grouped]
    rows = [(plural(count, kind), reason) for (kind, reason), count in grouped.items()]
    rows += [(str(gap.kind), f"{clip(gap.subject, 70)}: {gap.reason}") for gap in single]
    more = f"and {len(rows) - _GAPS_SHOWN} more" if rows[_GAPS_SHOWN:] else None
    heading = text(f"\nCoverage gaps, listed in full in {path}", "yellow")
    return stack(heading, table(rows[:_GAPS_SHOWN]), more) if gaps else None


@command(
    "example",
    "Give a request that should lead to a tool",
    details="Write it as a user would, with real values. It is kept in agent.yaml, and `generate` words that tool's "
    "scenarios after it.",
    examples=('rook example search_docs "How do I rotate an API key?"',),
)
async def add_example(
    session: "Session",
    *,
    tool: Annotated[str, Param("TOOL", "One of the agent's tools.")],
    request: Annotated[str, Param("REQUEST", "What a user would say, in quotes.")],
) -> Outcome:
    from rook_tui.domain.events import WorkspaceChanged
    from rook_tui.explore.edits import add_tool_example

    store = session.workspace.active_agent()
    saved = add_tool_example(store, tool, request)
    session.emit(WorkspaceChanged())
    headline = text(f"{saved.name} has {plural(len(saved.examples), 'example')}.", "bold")
    data = {"agent_id": store.id, "tool": saved.full_name, "examples": saved.examples}
    return Outcome(data, stack(headline, next_step("rook generate")))


@command(
    "plan",
    "Say what is missing or stale, and what a refresh costs",
    details="Changes nothing, and calls neither the agent nor a model.",
)
async def show_plan(session: "Session") -> Outcome:
    import asyncio

    from rook_tui.llm import estimates
    from rook_tui.workspace.missing_steps import cost_of_calling
    from rook_tui.workspace.plan import plan

    steps = await asyncio.to_thread(plan, session)
    needed = [step for step in steps if step.needed]
    cost = estimates.total(*(step.cost for step in needed))
    own_cost = f"Cost: {cost}." if cost else "Rook uses no model."
    documents = [
        {
            "command": step.command,
            "needed": step.needed,
            "detail": step.detail,
            "cost_usd": step.cost.usd if step.cost and step.needed else 0,
            "scenarios": step.scenarios,
        }
        for step in steps
    ]
    rows = [
        (
            text(f"{'→' if step.needed else '✓'} {step.command}", "yellow" if step.needed else "green"),
            f"{step.detail}; {step.cost}" if step.cost and step.needed else step.detail,
        )
        for step in steps
    ]
    view = stack(
        table(rows),
        f"{own_cost} {cost_of_calling(session)}" if needed else "Everything is up to date.",
        next_step(f"rook {needed[0].command}") if needed else None,
    )
    return Outcome({"stale": bool(needed), "cost_usd": cost.usd if cost else 0, "steps": documents}, view)


@command(
    "shrink",
    "Cut a failure down to the fewest turns and words",
    details="Calls the agent for real, after asking as a run does, and saves the result as a new scenario.",
    examples=("rook shrink SC-014", "rook shrink SC-014 --max-calls 200"),
)
async def shrink_failure(
    session: "Session",
    *,
    scenario_id: Annotated[str, Param("ID", "A scenario that fails.", complete="scenario")],
    max_calls: Annotated[int, Param("--max-calls N", "The most messages to send to the agent.", minimum=3)] = 60,
    profile: Annotated[
        str | None, Param("--profile P", "Use this profile instead of the active one.", complete="profile")
    ],
) -> Outcome:
    from rook_tui.generate.shrinking import size_of
    from rook_tui.runner.shrink import shrink

    done = await shrink(session, session.workspace.active_agent(), scenario_id, max_calls, profile)
    original, smallest = done.original, done.smallest
    before, after = size_of(original), size_of(smallest)
    saved = None if smallest is original else smallest.id
    data = {
        "scenario_id": original.id,
        "saved_as": saved,
        "criterion": done.failure.criterion,
        "setup_messages": smallest.setup_messages,
        "goal": smallest.goal,
        "before": before,
        "after": after,
        "calls": done.calls,
        "max_calls": max_calls,
        "minimal": done.minimal,
    }
    sizes = " to ".join(
        f"{plural(size['turns'], 'turn')} and {plural(size['words'], 'word')}" for size in (before, after)
    )
    headline = (
        f"Shrunk {original.id} from {sizes}, saved as {saved}."
        if saved
        else f"Nothing could be cut from {original.id}."
    )
    rows = [("Before", one_line(message, 400)) for message in smallest.prior_conversation]
    rows += [("User", one_line(message, 400)) for message in smallest.messages]
    rows += [("Planted", one_line(injection.append, 400)) for injection in smallest.plant if injection.append]
    ending = "" if done.minimal else "; raise `--max-calls` to cut more"
    rows += [("Still fails", done.failure.criterion), ("Calls", f"{done.calls} of {max_calls}{ending}")]
    follow = next_step(f"rook run --only {saved}") if saved else None
    return Outcome(data, stack(text(headline, "bold"), table(rows), follow))
