"""Pane 3: the workers while a run goes on, its numbers afterwards, and the earlier runs and audits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.reactive import var

from rook_tui.commands.views import text
from rook_tui.domain.verdict import Status
from rook_tui.store.run_index import RunSummary
from rook_tui.text.strings import one_line, plural
from rook_tui.tui import parts, theme
from rook_tui.tui.actions.subject import SubjectKeys
from rook_tui.tui.handlers import reports_errors
from rook_tui.tui.keys import MOVE, key
from rook_tui.tui.pane import ListPane, RunRef
from rook_tui.tui.panes import run_lines
from rook_tui.tui.parts import muted
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.live import Lane, Progress
from rook_tui.tui.state.past import Finding, View
from rook_tui.tui.widgets.line import Line
from rook_tui.tui.widgets.rows import Rows

Item = Lane | Finding | RunSummary

_MOST_ROWS = 8
_MOST_FAILURES = 100
_STOPWATCH_SECONDS = 0.2


@dataclass
class ViewRequested(Message):
    view: View


class RunPane(SubjectKeys, ListPane):
    HEADING = "3 Run"
    BINDINGS: ClassVar[list[BindingType]] = [key("enter", "enter", "open", "Open the run in these panes", MOVE)]
    DEFAULT_CSS = "RunPane { height: auto; } RunPane > Line { height: auto; padding: 0 1; }"

    alone: var[bool] = var(False, init=False)
    """It fills the screen, so the failures are listed under the lanes."""

    def __init__(self, clock: Callable[[], float]) -> None:
        super().__init__("run")
        self.rows: Rows[Item] = Rows(self._draw, state=self._appearance)
        self._head = Line()
        self._clock = clock
        self._summary: tuple[object, list[Text]] = (None, [])

    @property
    def tabs(self) -> tuple[str, ...]:
        return "Now", "History"

    def compose(self) -> ComposeResult:
        yield self._head
        yield self.rows

    @property
    def uses_enter(self) -> bool:
        return isinstance(self.rows.current, RunSummary)

    def footer_keys(self) -> Sequence[str]:
        if self.tab == "History":
            return ["enter", "equals_sign"] if self.rows.items else []
        return ["enter", *super().footer_keys()] if self.state.streaming else ["h"]

    def action_enter(self) -> None:
        if isinstance(self.rows.current, RunSummary):
            self.post_message(ViewRequested(View(self.rows.current.id)))

    def cursor_moved(self) -> None:
        item, shown = self.rows.current, self.state.past.shown
        if isinstance(item, Lane):
            self.subject = self.state.entry(item.attempt.scenario_id) if item.attempt else None
        elif isinstance(item, Finding):
            self.subject = self.state.entry(item.row.scenario_id)
        else:
            self.subject = RunRef(item.id) if item else RunRef(shown.run.id) if shown else None

    def watch_state(self, before: AppState, state: AppState) -> None:
        if (state.live is None) != (before.live is None):
            self.auto_refresh = _STOPWATCH_SECONDS if state.live else None
        self._show()

    @reports_errors
    def automatic_refresh(self) -> None:
        """Each lane has a stopwatch."""
        self.rows.update()

    def watch_tab(self) -> None:
        self.rows.go(0)
        self._show()

    def watch_alone(self) -> None:
        self._show()

    def on_resize(self) -> None:
        self._show()

    def _show(self) -> None:
        head, items = self._contents()
        lines = Text("\n").join(head)
        self._head.display = bool(lines)
        self._head.show(lines, layout=lines.plain.count("\n") != self._head.text.plain.count("\n"))
        self.rows.display = bool(items)
        self.rows.styles.height = "1fr" if self.alone else min(len(items), _MOST_ROWS)
        self.rows.show(items, afresh=False)
        self.cursor_moved()
        self.frame(self._title())

    def _contents(self) -> tuple[list[Text], Sequence[Item]]:
        state, width = self.state, self.size.width - 2
        past, live = state.past, state.streaming
        if self.tab == "History" and past.runs:
            return [], past.runs[::-1]
        if live:
            return [run_lines.progress(live, width)], [*live.lanes, *(self._failures(live) if self.alone else ())]
        if state.audit:
            return [run_lines.auditing(state.audit, width)], []
        if state.activity.step:
            return [Text.assemble(text(one_line(state.activity.step), theme.ACCENT), muted("  Esc stops it."))], []
        if past.shown is None:
            return [muted("No run yet. Press r to start one.")], []
        if self._summary[0] != (past, width):
            self._summary = (past, width), run_lines.summary(past, past.shown, width)
        return self._summary[1], []

    @staticmethod
    def _failures(live: Progress) -> list[Finding]:
        """In the order that they came, so that the cursor keeps its place."""
        failed = filter(live.judged.with_status[Status.FAIL].__contains__, live.judged.by_id)
        return [live.judged.by_id[name] for name in islice(failed, _MOST_FAILURES)]

    def _title(self) -> list[Text]:
        state = self.state
        past, live, mode = state.past, state.streaming, state.activity.mode
        remark = text("" if mode == "running" else mode, theme.UNSURE)
        if live:
            return [text(run_lines.how_far(live), "bold"), text(one_line(live.run.name or "", 30)), remark]
        if state.audit:
            return [text(f"auditing: {plural(state.audit.judged, 'conversation')}", "bold")]
        if not past.shown:
            return [remark]
        run = past.shown.run
        compared = f"{past.name_of(past.view.against)} → " if past.view.against else ""
        ending = "stopped" if run.halted else "" if run.finished_at else "unfinished"
        return [
            text(one_line(compared + past.name_of(run.id), 40)),
            muted("" if past.is_audit else f"via {one_line(run.profile_id, 20)}"),
            remark or text("Esc goes back" if state.opened else ending, theme.UNSURE),
        ]

    def _appearance(self, item: Item) -> object:
        """Cheaper than drawing it, to tell whether a row has changed."""
        if isinstance(item, Lane):
            return item, self.state.suite, round(self._clock(), 1) if item.attempt else None
        return item, self.state.past

    def _draw(self, item: Item, width: int) -> Text:
        if isinstance(item, Lane):
            title = self.state.entry(item.attempt.scenario_id).label if item.attempt else ""
            return run_lines.lane(item, title, self._clock(), width)
        if isinstance(item, Finding):
            row = item.row
            return Text.assemble(
                parts.glyph(row.status),
                muted(f" {one_line(row.scenario_id, 24)} "),
                one_line(row.summary, 200),
                muted(f"  {one_line(row.title)}"),
            )
        return run_lines.run(item, self.state.past, width)
