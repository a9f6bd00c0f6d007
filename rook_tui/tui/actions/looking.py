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


def _to_scenarios(screen: MainScreen) -> None:
    if not screen.scenarios.entries:
        raise RookError("There are no scenarios to filter. Type /generate to write some.")
    screen.go(screen.scenarios)


def narrow(screen: MainScreen) -> None:
    _to_scenarios(screen)
    pane = screen.scenarios
    example = "words, or status:fail change:flaky class: category: tag: triage:"
    screen.bar.open(Prompt("Filter:", pane.narrow, pane.filter, example, changed=pane.narrow))


async def facets(screen: MainScreen) -> None:
    _to_scenarios(screen)
    pane = screen.scenarios
    choices = [
        Choice(word, word, plural(count, "scenario"))
        for word, count in facet_counts(screen.state, pane.entries).items()
    ]
    if word := await Search("Filter by", choices).answer(screen.app):
        facet = word.partition(":")[0] + ":"
        pane.narrow(" ".join([*(each for each in pane.filter.split() if not each.startswith(facet)), word]))
        screen.sync()


def search(screen: MainScreen) -> None:
    reader = screen.evidence.reader
    screen.evidence.unfolded = True
    screen.bar.open(
        Prompt("Find:", reader.search, reader.needle, "then > and < go from match to match", changed=reader.search)
    )


def match(screen: MainScreen, count: int) -> None:
    if not screen.evidence.reader.matches:
        raise RookError("There is no match to go to. Press f to search this page.")
    screen.evidence.reader.next_match(count)


def unfold(screen: MainScreen) -> None:
    screen.evidence.unfolded = not screen.evidence.unfolded


def runs(screen: MainScreen) -> None:
    screen.runs.open_tab("History")
    screen.go(screen.runs)
    if screen.state.past.runs:
        screen.status.say("Enter opens a run in these panes; = compares it with the open one.")


def compare(screen: MainScreen) -> None:
    past, item = screen.state.past, screen.runs.rows.current
    if past.shown is None or len(past.runs) < 2:
        raise RookError("A comparison needs two runs. Press r to start another.")
    shown = past.shown.run.id
    earlier = [run.id for run in past.runs if run.id < shown]
    if screen.lead is screen.runs and isinstance(item, RunSummary) and item.id != shown:
        other = item.id
    elif earlier:
        other = earlier[-1]
    else:
        raise RookError("No run came before this one. Press h, choose another, and press = there.")
    moving.show(screen, View(max(shown, other), min(shown, other)))


def agent_tab(screen: MainScreen, name: str) -> None:
    if not screen.state.cards:
        raise RookError("There is no agent yet. Type /explore to find one.")
    screen.go(screen.agents)
    screen.evidence.subject = screen.agents.subject
    screen.evidence.open_tab(name)
    screen.go(screen.evidence)


async def log(screen: MainScreen) -> None:
    entries = list(screen.status.transcript)
    if not entries:
        raise RookError("Nothing has been said yet.")
    if await Pager("Log", lambda: Group(*entries), "end").answer(screen.app):
        screen.action_press("slash")


def theme(screen: MainScreen) -> None:
    light = screen.app.current_theme.dark
    screen.app.theme = LIGHT.name if light else DARK.name
    with screen.state.home.edit("screen") as settings:
        settings["theme"] = "light" if light else "dark"
