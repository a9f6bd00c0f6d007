"""Pane 1: the agents of the project, and how the active one's suite stands."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from rook_tui.text.strings import one_line, plural
from rook_tui.tui import theme
from rook_tui.tui.actions.edit_keys import editors
from rook_tui.tui.keys import MOVE, RUN, key
from rook_tui.tui.pane import ListPane
from rook_tui.tui.panes.run_lines import suite_counts
from rook_tui.tui.parts import muted
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.suite import Card
from rook_tui.tui.widgets.rows import Rows, spread


class AgentsPane(ListPane):
    HEADING = "1 Agents"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "enter", "use", "Make the agent the active one", MOVE),
        key("e", "edit_profile", "edit profile", "In pane 1, edit the active profile and test it", RUN),
    ]
    DEFAULT_CSS = "AgentsPane { height: auto; max-height: 30%; } AgentsPane > Rows { height: 2; max-height: 100%; }"

    def __init__(self) -> None:
        super().__init__("agents")
        self.rows: Rows[Card] = Rows(self._draw, tall=2)
        self._counts = Text()

    def compose(self) -> ComposeResult:
        yield self.rows

    @property
    def uses_enter(self) -> bool:
        return isinstance(self.subject, Card) and not self._is_active(self.subject)

    def footer_keys(self) -> Sequence[str]:
        return ["enter", "i", "e", "W", "P", "m", "v"] if self.subject else []

    def action_enter(self) -> None:
        if isinstance(self.subject, Card):
            self.request("agent", "use", self.subject.store.id)

    async def action_edit_profile(self) -> None:
        await editors(self, self.state).profile()

    def watch_state(self, before: AppState, state: AppState) -> None:
        self.frame()
        if state.current is not before.current or state.suite is not before.suite:
            self._counts = suite_counts(state)
            self.rows.update()
        if state.cards is not before.cards or state.cards is None:
            cards = state.cards or []
            chosen = self.rows.current if self.has_focus else state.card
            index = next((at for at, card in enumerate(cards) if chosen and card.store == chosen.store), 0)
            empty = ["Reading…"] if state.cards is None else ["None yet.", "Press r to find one and test it."]
            self.rows.show(cards, index=index, empty=[*map(muted, empty)])
            self.rows.styles.height = 2 * max(1, len(cards))
            self.cursor_moved()

    def _is_active(self, card: Card) -> bool:
        return card.store == self.state.store_if_any

    def _draw(self, card: Card, width: int) -> Text:
        active = self._is_active(card)
        name = Text.assemble(
            (one_line(card.store.id), "bold" if active else theme.MUTED),
            muted(f"  via {one_line(card.profile)}" if card.profile else "  no profile"),
        )
        warning = ("broken", theme.BAD) if card.problem else ("stale", theme.UNSURE) if card.stale else ""
        below = self._counts if active else muted(f"{plural(len(card.agent.tools), 'tool')}; Enter uses it")
        return Text.assemble(spread(name, Text.assemble(warning), width), "\n", below)
