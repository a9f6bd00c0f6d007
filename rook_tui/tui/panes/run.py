"""Pane 3: the workers while a run goes on, its failures by cause afterwards, and the earlier runs."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from rook_tui.commands.views import text
from rook_tui.domain.report import Cluster
from rook_tui.store.run_index import RunSummary
from rook_tui.text.strings import one_line
from rook_tui.tui import theme
from rook_tui.tui.pages.parts import muted
from rook_tui.tui.panes import run_lines
from rook_tui.tui.panes.base import ListPane, RunRef
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.live import Lane
from rook_tui.tui.widgets.line import Line, tabs
from rook_tui.tui.widgets.rows import Rows

Item = Lane | Cluster | RunSummary


class RunPane(ListPane):
    SCOPED_CSS = False
    HEADING = "3 Run"
    tabs = ("Now", "History")
    DEFAULT_CSS = """
    RunPane { height: 7; }
    .-tall RunPane { height: 11; }
    RunPane.crowded:focus { height: 45%; }
    RunPane > Line { height: auto; padding: 0 1; }
    """

    def __init__(self, state: AppState, picked: set[str], mode: Callable[[], str]) -> None:
        """`mode` says whether the run is paused, stopping or watching."""
        super().__init__(state, "run")
        self.rows: Rows[Item] = Rows(self._draw)
        self.head = Line()
        self.tab = "Now"
        self.leads = False
        self._picked, self._mode = picked, mode
        self._past: object = None
        self._summary: list[Text] = []

    def compose(self) -> ComposeResult:
        yield self.head
        yield self.rows

    def open_tab(self, name: str) -> None:
        self.tab = name
        self.rows.go(0)

    @property
    def subject(self) -> object:
        state, item = self.state, self.rows.current
        if isinstance(item, Lane):
            return state.suite.entries.get(item.scenario_id or "") if state.suite else None
        if isinstance(item, RunSummary):
            return RunRef(item.id)
        return item or (RunRef(state.past.shown.run.id) if state.past.shown else None)

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("choice"):
            self.open_tab(name)
            self.post_message(Rows.Clicked(self.rows, double=False))

    def on_resize(self) -> None:
        self._past = None
        self.sync()

    def sync(self) -> None:
        state, live = self.state, self.state.streaming
        items: Sequence[Item]
        if self.tab == "History":
            head, items, empty = [], state.past.runs[::-1], "No run yet. Press r to start one."
        elif live:
            head = [run_lines.headline(live.compromised), run_lines.progress(live, self.size.width - 2)]
            items, empty = [] if live.over else live.lanes, "Summing up…"
        elif state.past.shown:
            head, items = self._summed_up(), state.past.clusters
            empty = "No failures." if state.past.shown.report.totals.decided else "This run decided nothing."
        else:
            head, items, empty = [], [], "No run yet. Press r to start one."
        if state.step and not live and self.tab == "Now":
            head, items, empty = [text(one_line(state.step), theme.ACCENT)], [], "Esc stops it."
        lines = Text("\n").join(line for line in head if line)
        self.head.display = bool(lines)
        self.head.show(lines, layout=lines.plain.count("\n") != self.head.text.plain.count("\n"))
        self.rows.cursor = self.leads
        self.set_class(len(items) > (6 if self.screen.has_class("-tall") else 3), "crowded")
        self.rows.show(items, empty=[muted(empty)], afresh=False)
        self.frame(self._title(), tabs(self.tabs, self.tab))

    def _summed_up(self) -> list[Text]:
        past = self.state.past
        if past is not self._past:
            compromised = [name for name, finding in past.findings.items() if finding.row.compromised]
            self._past = past
            self._summary = [
                run_lines.totals(past, self.size.width - 2),
                run_lines.scope(past),
                run_lines.headline(compromised),
                run_lines.changes(past),
            ]
        return self._summary

    def _title(self) -> list[Text]:
        past, live = self.state.past, self.state.streaming
        mode = text(self._mode(), theme.UNSURE)
        if live:
            name = f"{past.name_of(live.run.id).split()[0]} {live.run.name or ''}".strip()
            return [text(one_line(name, 30)), muted(f"via {one_line(live.run.profile_id, 20)}"), mode]
        if not past.shown:
            return [mode]
        run = past.shown.run
        name = f"{past.name_of(past.view.against)} → " if past.view.against else ""
        ending = (
            "Esc goes back"
            if past.view.run_id
            else "stopped"
            if run.halted
            else ""
            if run.finished_at
            else "unfinished"
        )
        return [
            text(one_line(name + past.name_of(run.id), 40)),
            muted(f"via {one_line(run.profile_id, 20)}"),
            mode or text(ending, theme.UNSURE),
        ]

    def _draw(self, item: Item, width: int) -> Text:
        if isinstance(item, Lane):
            return run_lines.lane(item, self.state.clock(), width)
        if isinstance(item, Cluster):
            return run_lines.cluster(item, self.state, self._picked, width)
        return run_lines.run(item, self.state.past, width)
