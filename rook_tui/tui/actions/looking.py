"""Filtering, searching, comparing: changing what is shown and nothing else."""

from rich.console import Group

from rook_tui.errors import RookError
from rook_tui.store.run_index import RunSummary
from rook_tui.text.strings import plural
from rook_tui.tui.actions import moving
from rook_tui.tui.bar.bar import Prompt
from rook_tui.tui.dialogs.pager import Pager
from rook_tui.tui.dialogs.picker import Choice, Search
from rook_tui.tui.main_screen import MainScreen
from rook_tui.tui.state.filters import facet_counts
from rook_tui.tui.state.past import View
from rook_tui.tui.theme import DARK, LIGHT


def _to_scenarios(desk: MainScreen) -> None:
    if not desk.scenarios.entries:
        raise RookError("There are no scenarios to filter. Type /generate to write some.")
    desk.go(desk.scenarios)


def narrow(desk: MainScreen) -> None:
    _to_scenarios(desk)
    pane = desk.scenarios
    example = "words, or status:fail change:flaky class: category: tag: triage:"
    desk.bar.open(Prompt("Filter:", pane.narrow, pane.filter, example, changed=pane.narrow))


async def facets(desk: MainScreen) -> None:
    _to_scenarios(desk)
    pane = desk.scenarios
    choices = [
        Choice(word, word, plural(count, "scenario")) for word, count in facet_counts(desk.board, pane.entries).items()
    ]
    if word := await Search("Filter by", choices).answer(desk.app):
        facet = word.partition(":")[0] + ":"
        pane.narrow(" ".join([*(each for each in pane.filter.split() if not each.startswith(facet)), word]))
        desk.sync()


def search(desk: MainScreen) -> None:
    reader = desk.evidence.reader
    desk.evidence.unfolded = True
    desk.bar.open(
        Prompt("Find:", reader.search, reader.needle, "then > and < go from match to match", changed=reader.search)
    )


def match(desk: MainScreen, count: int) -> None:
    if not desk.evidence.reader.matches:
        raise RookError("There is no match to go to. Press f to search this page.")
    desk.evidence.reader.next_match(count)


def unfold(desk: MainScreen) -> None:
    desk.evidence.unfolded = not desk.evidence.unfolded


def runs(desk: MainScreen) -> None:
    desk.runs.open_tab("History")
    desk.go(desk.runs)
    if desk.board.past.runs:
        desk.status.say("Enter opens a run in these panes; = compares it with the open one.")


def compare(desk: MainScreen) -> None:
    past, item = desk.board.past, desk.runs.rows.current
    if past.shown is None or len(past.runs) < 2:
        raise RookError("A comparison needs two runs. Press r to start another.")
    shown = past.shown.run.id
    earlier = [run.id for run in past.runs if run.id < shown]
    if desk.lead is desk.runs and isinstance(item, RunSummary) and item.id != shown:
        other = item.id
    elif earlier:
        other = earlier[-1]
    else:
        raise RookError("No run came before this one. Press h, choose another, and press = there.")
    moving.show(desk, View(max(shown, other), min(shown, other)))


def agent_tab(desk: MainScreen, name: str) -> None:
    if not desk.board.cards:
        raise RookError("There is no agent yet. Type /explore to find one.")
    desk.go(desk.agents)
    desk.evidence.subject = desk.agents.subject
    desk.evidence.open_tab(name)
    desk.go(desk.evidence)


async def log(desk: MainScreen) -> None:
    entries = list(desk.status.transcript)
    if not entries:
        raise RookError("Nothing has been said yet.")
    if await Pager("Log", lambda: Group(*entries), "end").answer(desk.app):
        desk.action_press("slash")


def theme(desk: MainScreen) -> None:
    light = desk.app.current_theme.dark
    desk.app.theme = LIGHT.name if light else DARK.name
    with desk.board.home.edit("screen") as settings:
        settings["theme"] = "light" if light else "dark"
