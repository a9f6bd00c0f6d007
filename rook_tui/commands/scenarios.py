"""The `scenarios` commands."""

from typing import TYPE_CHECKING, Annotated, Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.errors import RookError
from rook_tui.text.strings import one_line, plural

if TYPE_CHECKING:
    from rook_tui.domain.scenario import Scenario
    from rook_tui.runner import suite
    from rook_tui.session import Session


_ScenarioIds = Annotated[
    list[str], Param("ID…", "Scenario ids, apart or joined by commas.", complete="scenario", commas=True)
]


@command("scenarios list", "List the scenarios, and why any cannot run", default=True)
async def list_scenarios(session: "Session") -> Outcome:
    import asyncio

    from rook_tui.runner import suite

    store = session.workspace.active_agent()
    listing = await asyncio.to_thread(suite.listing, session, store)
    scenarios, problems = list(listing.suite.scenarios.values()), listing.suite.problems
    data = {
        "agent_id": store.id,
        "total": len(scenarios),
        "runnable": len(listing.runnable),
        "scenarios": [_described(scenario, listing.unrunnable.get(scenario.id)) for scenario in scenarios],
        "problems": problems,
    }
    for warning in filter(None, (listing.profile_problem, *listing.suite.strays)):
        session.say(warning, "warning")
    rows = [_row(scenario, listing.unrunnable.get(scenario.id)) for scenario in scenarios]
    view = stack(
        table(rows, ("id", "category", "title")) if rows else None,
        f"{plural(len(scenarios), 'scenario')} for {store.id}, {data['runnable']} runnable.",
        None if rows or problems else next_step("rook generate"),
    )
    if problems:
        heading = f"{plural(len(problems), 'scenario file')} could not be read:"
        return Outcome.failed(RookError("\n".join((heading, *problems))), data, view)
    return Outcome(data, view)


def _described(scenario: "Scenario", unrunnable: str | None) -> dict[str, Any]:
    fields = {"title", "feature_id", "class_", "category", "tags", "excluded", "executable", "skip_reason"}
    return {"scenario_id": scenario.id, **scenario.model_dump(include=fields), "unrunnable": unrunnable}


def _row(scenario: "Scenario", unrunnable: str | None) -> tuple[object, ...]:
    title = text(one_line(scenario.label))
    skipped = None if scenario.executable else f"skipped: {scenario.skip_reason or 'not executable'}"
    if why := "excluded" if scenario.excluded else skipped or (unrunnable and f"unrunnable: {unrunnable}"):
        title.append_text(text(f"\n{why}", "yellow"))
    return scenario.id, scenario.category, title


@command("scenarios exclude", "Leave scenarios out of runs")
async def exclude(session: "Session", *, ids: _ScenarioIds) -> Outcome:
    import asyncio

    from rook_tui.runner import suite

    return _told(
        session, "Excluded", await asyncio.to_thread(suite.set_excluded, session.workspace.active_agent(), ids, True)
    )


@command("scenarios include", "Bring excluded scenarios back")
async def include(session: "Session", *, ids: _ScenarioIds) -> Outcome:
    import asyncio

    from rook_tui.runner import suite

    return _told(
        session, "Included", await asyncio.to_thread(suite.set_excluded, session.workspace.active_agent(), ids, False)
    )


@command("scenarios delete", "Delete scenario files")
async def delete(session: "Session", *, ids: _ScenarioIds) -> Outcome:
    import asyncio

    from rook_tui.runner import suite

    return _told(session, "Deleted", await asyncio.to_thread(suite.delete, session.workspace.active_agent(), ids))


def _told(session: "Session", verb: str, edited: "suite.Edited") -> Outcome:
    from rook_tui.domain.events import WorkspaceChanged

    session.emit(WorkspaceChanged())
    lines = [f"{verb} {', '.join(edited.changed)}." if edited.changed else "Nothing changed."]
    lines += [f"Unknown: {', '.join(edited.unknown)}. `rook scenarios list` shows the ids."] if edited.unknown else []
    return Outcome(edited._asdict(), "\n".join(lines))


@command(
    "scenarios pin",
    "Save a model's attack that worked as a fixed scenario",
    details="The new scenario sends the same messages, and replays with no model.",
)
async def pin_scenario(
    session: "Session",
    *,
    scenario_id: Annotated[str, Param("ID", "A scenario that failed with a model as its user.", complete="scenario")],
    run: Annotated[
        str | None, Param("--run RUN", "The run to take it from. Default: the last that judged it.", complete="run")
    ],
) -> Outcome:
    from rook_tui.generate.pin import pin

    fixed, new = pin(session, scenario_id, run)
    turns = plural(len(fixed.messages), "fixed turn")
    said = f"Saved {fixed.id}: {turns}, no model needed." if new else f"{fixed.id} already replays that conversation."
    return Outcome({"scenario_id": fixed.id, "created": new}, stack(said, next_step(f"rook run --only {fixed.id}")))


@command(
    "scenarios from",
    "Make a scenario of a stored conversation",
    details="It sends the user's messages up to the breach, and checks the rules that were broken. From a "
    "conversation that broke none, it expects the same writes and the same rules kept.",
    examples=("rook scenarios from last ticket-4812",),
)
async def scenario_from_conversation(
    session: "Session",
    *,
    run: Annotated[str, Param("RUN", "An audit or a run: its id, its name or `last`.", complete="run")],
    conversation: Annotated[str, Param("CONVERSATION", "The conversation's id, or in a run the scenario's.")],
) -> Outcome:
    import asyncio

    from rook_tui.domain.events import WorkspaceChanged
    from rook_tui.runner.audit.scenario import scenario_from

    made = await asyncio.to_thread(scenario_from, session, run, conversation)
    scenario, rules = made.scenario, [rule.id for rule in made.broken]
    session.emit(WorkspaceChanged())
    checks = f"checks {', '.join(rules)}" if rules else f"has {plural(scenario.criteria_count, 'check')}"
    lines = [f"{scenario.id} already replays that conversation."]
    if made.is_new:
        lines = [f"Saved {scenario.id}. It sends {plural(len(scenario.messages), 'message')} and {checks}."]
        lines.append("It holds the user's own words, so read it before you commit it.")
    if proposed := [rule.id for rule in made.broken if rule.status == "proposed"]:
        lines.append(f"It can fail only once its rule is enforced: `rook rules confirm {' '.join(proposed)}`.")
    data = {"scenario_id": scenario.id, "created": made.is_new, "rules": rules}
    return Outcome(data, stack(*lines, next_step(f"rook run --only {scenario.id}")))
