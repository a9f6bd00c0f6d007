"""What the four panes have in common."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual.containers import Vertical

from rook_tui.tui.state.board import Board
from rook_tui.tui.widgets.rows import Rows


class RunRef(NamedTuple):
    id: str


class Pane(Vertical, can_focus=True):
    DEFAULT_CSS = """
    Pane {
        border: round $border-blurred;
        border-title-color: $foreground;
        border-subtitle-color: $text-muted;
    }
    Pane:focus { border: round $primary; border-title-color: $primary; border-title-style: bold; }
    """
    HEADING: ClassVar[str]

    def __init__(self, board: Board, name: str) -> None:
        super().__init__(id=name)
        self.board = board
        self._framed: object = None

    def frame(self, title: Sequence[Text | str] = (), subtitle: Text | str = "") -> None:
        texts = (
            Text("  ").join([Text(self.HEADING), *(Text.assemble(part) for part in title if part)]),
            Text.assemble(subtitle),
        )
        if (texts, self.app.theme) != self._framed:
            self._framed = (texts, self.app.theme)
            self.border_title, self.border_subtitle = texts[0], texts[1] or None

    def sync(self) -> None:
        """Show the board as it is now. This is called often, so it does little when little has changed."""
        raise NotImplementedError

    def step(self, count: int, pages: bool) -> None:
        raise NotImplementedError


class ListPane(Pane):
    DEFAULT_CSS = "ListPane:blur .rows--cursor { background: $surface; }"
    rows: Rows[Any]

    @property
    def subject(self) -> object:
        """What the fourth pane shows while this one leads."""
        return self.rows.current

    def step(self, count: int, pages: bool) -> None:
        self.rows.step(count, pages)
