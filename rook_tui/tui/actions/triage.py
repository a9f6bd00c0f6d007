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


def next_failure(desk: MainScreen, direction: int) -> None:
    rows = desk.scenarios.rows
    order = [*chain(range(rows.index + 1, len(rows.items)), range(rows.index))][::direction]
    for index in [*order, rows.index] if rows.items else []:
        if desk.board.is_untriaged(rows.items[index].id):
            rows.go(index)
            desk.lead = desk.scenarios
            desk.go(desk.pane if desk.pane is desk.evidence else desk.scenarios)
            return
    if desk.scenarios.filter:
        raise RookError("No untriaged failure matches the filter. Esc clears it.")
    raise RookError(
        "No failure is left to triage." if desk.board.past.shown or desk.board.live else "Nothing has run yet. Press r."
    )


async def menu(desk: MainScreen) -> None:
    await menus.offer(desk, f"Triage {id_list(chosen.several(desk), 3)}", keys.MARKS)


def _failures(desk: MainScreen) -> dict[str, Finding]:
    ids = chosen.several(desk)
    found = {name: each for name in ids if (each := desk.board.finding(name)) and each.row.status is Status.FAIL}
    if not found:
        raise RookError(f"Only a failure can be triaged, and {id_list(ids, 3)} did not fail. Press n for the next one.")
    return found


def mark(desk: MainScreen, action: Action) -> None:
    failures = _failures(desk)
    held = desk.board.standing(next(iter(failures))) if len(failures) == 1 else None
    label = f"{action.capitalize()} {id_list(list(failures), 1)}. Note:"
    done = partial(_save, desk, failures, action)
    desk.bar.open(Prompt(label, done, held.mark.note if held else "", "optional; Enter saves"))


async def clear(desk: MainScreen) -> None:
    marked = {name: finding for name, finding in _failures(desk).items() if desk.board.standing(name)}
    if not marked:
        raise RookError("There is no triage to clear here.")
    await _save(desk, marked, "clear", "")


async def _save(desk: MainScreen, failures: dict[str, Finding], action: Action, note: str) -> None:
    board, store = desk.board, desk.board.store
    before = await asyncio.to_thread(_write, store, list(failures.values()), action, note)
    what = f"{id_list(list(failures), 3)} {STATES.get(action, 'cleared')}"
    board.undos.append(Undo(what, partial(triage.undo, store, before)))
    desk.scenarios.picked.clear()
    board.marks = await asyncio.to_thread(load_marks, store)
    desk.status.say(f"{what}. Press u to undo, or n for the next failure.")


def _write(store: AgentStore, failures: list[Finding], action: Action, note: str) -> triage.Before:
    # A row from history alone does not say what failed, which a mark must know in order to lapse.
    results = [
        each.row if each.row.failing else run_store(store, each.run_id).verdict(each.row.scenario_id) or each.row
        for each in failures
    ]
    return triage.mark(store, results, action, note, failures[0].run_id)


async def undo(desk: MainScreen) -> None:
    if not desk.board.undos:
        raise RookError("There is nothing to undo.")
    last = desk.board.undos.pop()
    await asyncio.to_thread(last.revert)
    desk.loader.reload("suite")
    desk.board.marks = await asyncio.to_thread(load_marks, desk.board.store)
    desk.status.say(f"Undone: {last.what}.")


async def exclude(desk: MainScreen) -> None:
    from rook_tui.runner.suite import set_excluded

    board, ids = desk.board, chosen.several(desk)
    entries = board.suite.entries if board.suite else {}
    scenarios = [entry.scenario for name in ids if (entry := entries.get(name)) and entry.scenario]
    if not scenarios:
        raise RookError(f"{id_list(ids, 3)} has no scenario file that can be read.")
    excluded = not all(each.excluded for each in scenarios)
    edited = await asyncio.to_thread(set_excluded, board.store, ids, excluded)
    what = f"{id_list(edited.changed, 3)} {'excluded' if excluded else 'included'}"
    board.undos.append(Undo(what, partial(set_excluded, board.store, edited.changed, not excluded)))
    desk.scenarios.picked.clear()
    desk.loader.reload("suite")
    desk.status.say(f"{what}. Press u to undo.")


def _toggle(desk: MainScreen, ids: list[str]) -> None:
    picked = desk.scenarios.picked
    (picked.difference_update if picked.issuperset(ids) else picked.update)(ids)


def pick(desk: MainScreen) -> None:
    _toggle(desk, chosen.under_cursor(desk))
    if desk.pane is desk.lead:
        desk.lead.step(1, False)


def pick_cluster(desk: MainScreen) -> None:
    name = chosen.under_cursor(desk)[0]
    cluster = next((each for each in desk.board.past.clusters if name in each.scenario_ids), None)
    if cluster is None:
        raise RookError(f"{name} is in no cluster: only the failures of a finished run are grouped by cause.")
    _toggle(desk, cluster.scenario_ids)
