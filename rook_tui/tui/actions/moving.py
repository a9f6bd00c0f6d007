"""Between panes, rows and tabs."""

from rook_tui.domain.report import Cluster
from rook_tui.errors import RookError
from rook_tui.store.run_index import RunSummary
from rook_tui.tui.main_screen import MainScreen
from rook_tui.tui.state.past import View
from rook_tui.tui.state.suite import Card


def focus(screen: MainScreen, name: str) -> None:
    screen.go(next(pane for pane in screen.panes if pane.id == name))


def cycle(screen: MainScreen, count: int) -> None:
    screen.go(screen.panes[(screen.panes.index(screen.pane) + count) % len(screen.panes)])


def step(screen: MainScreen, count: int, pages: bool) -> None:
    screen.pane.step(count, pages)


def scroll(screen: MainScreen, lines: int) -> None:
    screen.evidence.step(lines, False)


def tab(screen: MainScreen, count: int) -> None:
    pane = screen.runs if screen.pane is screen.runs else screen.evidence
    if not pane.tabs:
        raise RookError("This page has no tabs.")
    pane.open_tab(pane.tabs[(pane.tabs.index(pane.tab) + count) % len(pane.tabs)])


def zoom(screen: MainScreen) -> None:
    screen.zoomed = not screen.zoomed
    screen.go(screen.pane)


def enter(screen: MainScreen) -> None:
    item, active = screen.lead.rows.current, screen.state.card
    if screen.pane is screen.evidence:
        raise RookError("This is open already. Esc goes back, and z zooms.")
    if isinstance(item, Card) and (active is None or item.store != active.store):
        screen.runner.type(["agent", "use", item.store.id])
    elif isinstance(item, Cluster):
        screen.scenarios.narrow(f"cluster:{item.id}")
        screen.go(screen.scenarios)
    elif isinstance(item, RunSummary):
        show(screen, View(item.id))
    elif screen.lead.subject is None:
        raise RookError("There is nothing here to open yet.")
    else:
        screen.go(screen.evidence)


def show(screen: MainScreen, view: View) -> None:
    screen.state.view = view
    screen.loader.reload("past")
    screen.runs.open_tab("Now")
    screen.go(screen.scenarios)


def back(screen: MainScreen) -> None:
    """One step at a time, innermost first."""
    if screen.evidence.reader.needle:
        screen.evidence.reader.search("")
    elif screen.zoomed:
        zoom(screen)
    elif screen.pane is screen.evidence:
        screen.go(screen.lead)
    elif screen.scenarios.picked:
        screen.scenarios.picked.clear()
    elif screen.pane is not screen.scenarios:
        screen.runs.open_tab("Now")
        screen.go(screen.scenarios)
    elif screen.scenarios.filter:
        screen.scenarios.narrow("")
    elif screen.state.view.run_id:
        show(screen, View())
    elif screen.runner.foreground:
        screen.runner.stop(screen.runner.foreground)
    else:
        raise RookError("There is nothing to go back from. Press q to quit.")
