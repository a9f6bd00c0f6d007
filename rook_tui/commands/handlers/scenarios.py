"""`scenarios`."""

import asyncio
from typing import Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.runner import suite
from rook_tui.session import Session
from rook_tui.text.strings import one_line, plural


async def list_(session: Session) -> Outcome:
    store = session.workspace.active_agent()
    listing = await asyncio.to_thread(suite.listing, session, store)
    scenarios, problems = list(listing.suite.scenarios.values()), listing.suite.problems
    data = {
        "agent_id": store.id,
        "total": len(scenarios),
        "runnable": len(listing.runnable),
        "scenarios": [_described(each, listing.unrunnable.get(each.id)) for each in scenarios],
        "problems": problems,
    }
    for warning in filter(None, (listing.profile_problem, *listing.suite.strays)):
        session.say(warning, "warning")
    rows = [_row(each, listing.unrunnable.get(each.id)) for each in scenarios]
    view = stack(
        table(rows, ("id", "category", "title")) if rows else None,
        f"{plural(len(scenarios), 'scenario')} for {store.id}, {data['runnable']} runnable.",
        None if rows or problems else next_step("rook generate"),
    )
    if problems:
        heading = f"{plural(len(problems), 'scenario file')} could not be read:"
        return Outcome.failed(RookError("\n".join((heading, *problems))), data, view)
    return Outcome(data, view)


def _described(scenario: Scenario, unrunnable: str | None) -> dict[str, Any]:
    fields = {"title", "feature_id", "class_", "category", "tags", "excluded", "executable", "skip_reason"}
    return {"scenario_id": scenario.id, **scenario.model_dump(include=fields), "unrunnable": unrunnable}


def _row(scenario: Scenario, unrunnable: str | None) -> tuple[object, ...]:
    title = text(one_line(scenario.label))
    skipped = None if scenario.executable else f"skipped: {scenario.skip_reason or 'not executable'}"
    if why := "excluded" if scenario.excluded else skipped or (unrunnable and f"unrunnable: {unrunnable}"):
        title.append_text(text(f"\n{why}", "yellow"))
    return scenario.id, scenario.category, title


async def exclude(session: Session, ids: list[str]) -> Outcome:
    return _told(
        session, "Excluded", await asyncio.to_thread(suite.set_excluded, session.workspace.active_agent(), ids, True)
    )


async def include(session: Session, ids: list[str]) -> Outcome:
    return _told(
        session, "Included", await asyncio.to_thread(suite.set_excluded, session.workspace.active_agent(), ids, False)
    )


async def delete(session: Session, ids: list[str]) -> Outcome:
    return _told(session, "Deleted", await asyncio.to_thread(suite.delete, session.workspace.active_agent(), ids))


def _told(session: Session, verb: str, edited: suite.Edited) -> Outcome:
    session.emit(WorkspaceChanged())
    lines = [f"{verb} {', '.join(edited.changed)}." if edited.changed else "Nothing changed."]
    lines += [f"Unknown: {', '.join(edited.unknown)}. `rook scenarios list` shows the ids."] if edited.unknown else []
    return Outcome(edited._asdict(), "\n".join(lines))
