"""Between panes, rows and tabs."""

from rook_tui.domain.report import Cluster
from rook_tui.errors import RookError
from rook_tui.store.run_index import RunSummary
from rook_tui.tui.main_screen import MainScreen
from rook_tui.tui.state.past import View
from rook_tui.tui.state.suite import Card


def focus(desk: MainScreen, name: str) -> None:
    desk.go(next(pane for pane in desk.panes if pane.id == name))


def cycle(desk: MainScreen, count: int) -> None:
    desk.go(desk.panes[(desk.panes.index(desk.pane) + count) % len(desk.panes)])


def step(desk: MainScreen, count: int, pages: bool) -> None:
    desk.pane.step(count, pages)


def scroll(desk: MainScreen, lines: int) -> None:
    desk.evidence.step(lines, False)


def tab(desk: MainScreen, count: int) -> None:
    pane = desk.runs if desk.pane is desk.runs else desk.evidence
    if not pane.tabs:
        raise RookError("This page has no tabs.")
    pane.open_tab(pane.tabs[(pane.tabs.index(pane.tab) + count) % len(pane.tabs)])


def zoom(desk: MainScreen) -> None:
    desk.zoomed = not desk.zoomed
    desk.go(desk.pane)


def enter(desk: MainScreen) -> None:
    item, active = desk.lead.rows.current, desk.board.card
    if desk.pane is desk.evidence:
        raise RookError("This is open already. Esc goes back, and z zooms.")
    if isinstance(item, Card) and (active is None or item.store != active.store):
        desk.runner.type(["agent", "use", item.store.id])
    elif isinstance(item, Cluster):
        desk.scenarios.narrow(f"cluster:{item.id}")
        desk.go(desk.scenarios)
    elif isinstance(item, RunSummary):
        show(desk, View(item.id))
    elif desk.lead.subject is None:
        raise RookError("There is nothing here to open yet.")
    else:
        desk.go(desk.evidence)


def show(desk: MainScreen, view: View) -> None:
    desk.board.view = view
    desk.loader.reload("past")
    desk.runs.open_tab("Now")
    desk.go(desk.scenarios)


def back(desk: MainScreen) -> None:
    """One step at a time, innermost first."""
    if desk.evidence.reader.needle:
        desk.evidence.reader.search("")
    elif desk.zoomed:
        zoom(desk)
    elif desk.pane is desk.evidence:
        desk.go(desk.lead)
    elif desk.scenarios.picked:
        desk.scenarios.picked.clear()
    elif desk.pane is not desk.scenarios:
        desk.runs.open_tab("Now")
        desk.go(desk.scenarios)
    elif desk.scenarios.filter:
        desk.scenarios.narrow("")
    elif desk.board.view.run_id:
        show(desk, View())
    elif desk.runner.foreground:
        desk.runner.stop(desk.runner.foreground)
    else:
        raise RookError("There is nothing to go back from. Press q to quit.")
