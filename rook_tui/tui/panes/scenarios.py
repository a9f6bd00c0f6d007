"""Pane 2: the scenarios, each with its last result."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult

from rook_tui.commands.views import text
from rook_tui.text.strings import one_line
from rook_tui.tui import theme
from rook_tui.tui.pages import parts
from rook_tui.tui.pages.parts import muted
from rook_tui.tui.panes.base import ListPane
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.filters import narrowed
from rook_tui.tui.state.suite import Entry
from rook_tui.tui.widgets.rows import Rows, spread

_ROOMY = 52
_REFILTER_SECONDS = 0.5


class ScenariosPane(ListPane):
    HEADING = "2 Scenarios"
    DEFAULT_CSS = "ScenariosPane { height: 1fr; }"

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "scenarios")
        self.rows: Rows[Entry] = Rows(self._draw, state=self._state)
        self.filter = ""
        self.picked: set[str] = set()
        self.entries: Sequence[Entry] = []
        self._sources: tuple[object, ...] = (None, None, None, None)
        self._filtered_at = 0.0
        self._view = state.past.view

    def compose(self) -> ComposeResult:
        yield self.rows

    def narrow(self, query: str) -> None:
        self.filter = query.strip()
        self._fill()

    def go_to(self, scenario_id: str) -> bool:
        index = next((at for at, entry in enumerate(self.rows.items) if entry.id == scenario_id), None)
        if index is not None:
            self.rows.go(index)
        return index is not None

    def sync(self) -> None:
        state = self.state
        sources = (state.suite, state.past, state.marks, state.cards)
        if any(new is not old for new, old in zip(sources, self._sources, strict=True)) or not self.entries:
            self._sources, self.entries = sources, state.entries()
            self.picked &= {entry.id for entry in self.entries} if self.picked else set()
            self._fill()
        elif ":" in self.filter and state.live and state.clock() - self._filtered_at > _REFILTER_SECONDS:
            self._fill()
        self.rows.update()
        total = len(self.rows.items)
        place = f"{self.rows.index + 1:,} of {total:,}" if total else ""
        self.frame(
            [text(self.filter, theme.UNSURE)], f"{len(self.picked):,} marked · {place}" if self.picked else place
        )

    def _fill(self) -> None:
        state, current = self.state, self.rows.current
        self._filtered_at = state.clock()
        shown = narrowed(state, self.entries, self.filter)
        index = next((at for at, entry in enumerate(shown) if entry.id == current.id), None) if current else 0
        if state.past.view != self._view:
            self._view, index = state.past.view, 0 if state.past.view.against else index
        if self.entries:
            empty = ["Nothing matches.", "Esc clears the filter."]
        elif state.cards is None or (state.card and state.suite is None):
            empty = ["Reading…"]
        else:
            empty = ["None yet.", "/generate writes them."]
        self.rows.show(shown, index=index, empty=[muted(line) for line in empty])

    def _state(self, entry: Entry) -> object:
        """What can change in a row between one reading of the disk and the next."""
        state, name = self.state, entry.id
        running = state.live is not None and state.live.lane_of(name) is not None
        return state.finding(name), state.is_waiting(name), running, name in self.picked

    def _draw(self, entry: Entry, width: int) -> Text:
        state, roomy = self.state, width >= _ROOMY
        picked = entry.id in self.picked
        spark = state.past.history.sparkline(entry.id, room := min(len(state.past.history.runs[:6]), 6 if roomy else 3))
        line = Text.assemble(
            ("■ ", theme.SPECIAL) if picked else "",
            self._glyph(entry),
            (f" {one_line(entry.id, 24)} ", theme.SPECIAL if picked else theme.MUTED),
            parts.sparkline(f"{spark:>{room}} ") if room > 1 else "",
            (one_line(entry.label, max(8, width)), theme.MUTED if entry.left_out else ""),
        )
        return spread(line, self._aside(entry, roomy), width)

    def _glyph(self, entry: Entry) -> Text:
        state = self.state
        finding, live = state.finding(entry.id), state.streaming
        if entry.problem:
            return text("!", f"bold {theme.BAD}")
        if live and state.is_waiting(entry.id):
            return text("●", theme.ACCENT) if live.lane_of(entry.id) else muted("◌")
        if state.past.view.against:
            before, after = state.past.before.get(entry.id), finding.row if finding else None
            return muted("→").join(parts.glyph(row.status) if row else muted("–") for row in (before, after))
        if entry.left_out and not state.past.view.run_id:
            return muted("–")
        return parts.glyph(finding.row.status) if finding else muted("·")

    def _aside(self, entry: Entry, roomy: bool) -> Text:
        """The one thing most worth knowing beside the status."""
        state = self.state
        finding, held = state.finding(entry.id), state.standing(entry.id)
        if difference := state.past.differences.get(entry.id):
            return parts.change(difference, short=not roomy)
        if state.is_waiting(entry.id):
            return Text()
        if entry.left_out:
            return muted(entry.left_out.partition(":")[0] if roomy else "")
        if state.staleness(entry):
            return text("stale", theme.UNSURE)
        if held and held.state:
            return text(held.state if roomy else f"[{held.state[0]}]", theme.SPECIAL)
        if finding and (change := finding.row.change):
            return parts.change(change, short=not roomy)
        if finding and finding.row.compromised:
            return text("compromised" if roomy else "!!", f"bold {theme.BAD}")
        return Text()
