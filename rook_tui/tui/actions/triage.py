"""Working through failures."""

import asyncio
from functools import partial
from itertools import chain

from rook_tui.domain.triage import STATES, Action
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.report import triage
from rook_tui.report.wording import id_list
from rook_tui.store.agents import AgentStore
from rook_tui.store.triage import load_marks
from rook_tui.tui import keys
from rook_tui.tui.actions import chosen, menus
from rook_tui.tui.bar.bar import Prompt
from rook_tui.tui.main_screen import MainScreen
from rook_tui.tui.state.app_state import Undo
from rook_tui.tui.state.past import Finding, run_store


def next_failure(screen: MainScreen, direction: int) -> None:
    rows = screen.scenarios.rows
    order = [*chain(range(rows.index + 1, len(rows.items)), range(rows.index))][::direction]
    for index in [*order, rows.index] if rows.items else []:
        if screen.state.is_untriaged(rows.items[index].id):
            rows.go(index)
            screen.lead = screen.scenarios
            screen.go(screen.pane if screen.pane is screen.evidence else screen.scenarios)
            return
    if screen.scenarios.filter:
        raise RookError("No untriaged failure matches the filter. Esc clears it.")
    raise RookError(
        "No failure is left to triage."
        if screen.state.past.shown or screen.state.live
        else "Nothing has run yet. Press r."
    )


async def menu(screen: MainScreen) -> None:
    await menus.offer(screen, f"Triage {id_list(chosen.several(screen), 3)}", keys.MARKS)


def _failures(screen: MainScreen) -> dict[str, Finding]:
    ids = chosen.several(screen)
    found = {name: each for name in ids if (each := screen.state.finding(name)) and each.row.status is Status.FAIL}
    if not found:
        raise RookError(f"Only a failure can be triaged, and {id_list(ids, 3)} did not fail. Press n for the next one.")
    return found


def mark(screen: MainScreen, action: Action) -> None:
    failures = _failures(screen)
    held = screen.state.standing(next(iter(failures))) if len(failures) == 1 else None
    label = f"{action.capitalize()} {id_list(list(failures), 1)}. Note:"
    done = partial(_save, screen, failures, action)
    screen.bar.open(Prompt(label, done, held.mark.note if held else "", "optional; Enter saves"))


async def clear(screen: MainScreen) -> None:
    marked = {name: finding for name, finding in _failures(screen).items() if screen.state.standing(name)}
    if not marked:
        raise RookError("There is no triage to clear here.")
    await _save(screen, marked, "clear", "")


async def _save(screen: MainScreen, failures: dict[str, Finding], action: Action, note: str) -> None:
    state, store = screen.state, screen.state.store
    before = await asyncio.to_thread(_write, store, list(failures.values()), action, note)
    what = f"{id_list(list(failures), 3)} {STATES.get(action, 'cleared')}"
    state.undos.append(Undo(what, partial(triage.undo, store, before)))
    screen.scenarios.picked.clear()
    state.marks = await asyncio.to_thread(load_marks, store)
    screen.status.say(f"{what}. Press u to undo, or n for the next failure.")


def _write(store: AgentStore, failures: list[Finding], action: Action, note: str) -> triage.Before:
    # A row from history alone does not say what failed, which a mark must know in order to lapse.
    results = [
        each.row if each.row.failing else run_store(store, each.run_id).verdict(each.row.scenario_id) or each.row
        for each in failures
    ]
    return triage.mark(store, results, action, note, failures[0].run_id)


async def undo(screen: MainScreen) -> None:
    if not screen.state.undos:
        raise RookError("There is nothing to undo.")
    last = screen.state.undos.pop()
    await asyncio.to_thread(last.revert)
    screen.loader.reload("suite")
    screen.state.marks = await asyncio.to_thread(load_marks, screen.state.store)
    screen.status.say(f"Undone: {last.what}.")


async def exclude(screen: MainScreen) -> None:
    from rook_tui.runner.suite import set_excluded

    state, ids = screen.state, chosen.several(screen)
    entries = state.suite.entries if state.suite else {}
    scenarios = [entry.scenario for name in ids if (entry := entries.get(name)) and entry.scenario]
    if not scenarios:
        raise RookError(f"{id_list(ids, 3)} has no scenario file that can be read.")
    excluded = not all(each.excluded for each in scenarios)
    edited = await asyncio.to_thread(set_excluded, state.store, ids, excluded)
    what = f"{id_list(edited.changed, 3)} {'excluded' if excluded else 'included'}"
    state.undos.append(Undo(what, partial(set_excluded, state.store, edited.changed, not excluded)))
    screen.scenarios.picked.clear()
    screen.loader.reload("suite")
    screen.status.say(f"{what}. Press u to undo.")


def _toggle(screen: MainScreen, ids: list[str]) -> None:
    picked = screen.scenarios.picked
    (picked.difference_update if picked.issuperset(ids) else picked.update)(ids)


def pick(screen: MainScreen) -> None:
    _toggle(screen, chosen.under_cursor(screen))
    if screen.pane is screen.lead:
        screen.lead.step(1, False)


def pick_cluster(screen: MainScreen) -> None:
    name = chosen.under_cursor(screen)[0]
    cluster = next((each for each in screen.state.past.clusters if name in each.scenario_ids), None)
    if cluster is None:
        raise RookError(f"{name} is in no cluster: only the failures of a finished run are grouped by cause.")
    _toggle(screen, cluster.scenario_ids)
