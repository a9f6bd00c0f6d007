"""Pane 1: the agents of the project."""

from rich.text import Text
from textual.app import ComposeResult

from rook_tui.text.strings import one_line, plural
from rook_tui.tui import theme
from rook_tui.tui.pages.parts import muted
from rook_tui.tui.panes.base import ListPane
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.suite import Card
from rook_tui.tui.widgets.rows import Rows, spread


class AgentsPane(ListPane):
    HEADING = "1 Agents"
    DEFAULT_CSS = "AgentsPane { height: 4; max-height: 30%; }"

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "agents")
        self.rows: Rows[Card] = Rows(self._draw, tall=2)
        self._shown: object = ()

    def compose(self) -> ComposeResult:
        yield self.rows

    def sync(self) -> None:
        self.frame()
        cards, active = self.state.cards, self.state.card
        if cards is self._shown:
            return
        self._shown = cards
        chosen = self.rows.current if self.has_focus else active
        index = next((at for at, card in enumerate(cards or []) if chosen and card.store == chosen.store), 0)
        empty = [muted("Reading…")] if cards is None else [muted("None yet."), muted("/explore finds them.")]
        self.rows.show(cards or [], index=index, empty=empty)
        self.styles.height = 2 + 2 * max(1, len(cards or []))

    def _draw(self, card: Card, width: int) -> Text:
        active = self.state.card is not None and card.store == self.state.card.store
        name = Text.assemble(
            ("● " if active else "  ", theme.GOOD), (one_line(card.store.id), "bold" if active else "")
        )
        warning = ("broken", theme.BAD) if card.problem else ("stale", theme.UNSURE) if card.stale else ""
        tools = f"  {plural(len(card.agent.tools), 'tool')}, {len(card.agent.write_tools)} write"
        profile = muted(one_line(card.profile or "no profile"))
        below = spread(muted(tools), profile, width) if len(tools) + profile.cell_len < width else muted(tools)
        return Text.assemble(spread(name, Text.assemble(warning), width), "\n", below)
