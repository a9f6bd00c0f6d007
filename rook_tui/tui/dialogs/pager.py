"""What a command answered, to be read and closed."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from rook_tui.tui.dialogs.base import Dialog
from rook_tui.tui.keys import step_bindings
from rook_tui.tui.widgets.reader import Page, Place, Reader


class Pager(Dialog[bool]):
    """Answers True when the user goes straight on to another command."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *step_bindings(),
        Binding("q,enter", "cancel", priority=True),
        Binding("slash,/", "command", priority=True),
    ]
    DEFAULT_CSS = "Pager > .frame { width: 124; max-width: 100%; max-height: 100%; padding: 0 0 0 1; }"

    def __init__(self, heading: str, page: Page, place: Place = "top") -> None:
        super().__init__(heading, (("j", "down"), ("k", "up"), ("/", "command"), ("esc", "close")))
        self.reader = Reader()
        self.reader.on_drawn = self.on_resize
        self.reader.show(page, place)

    def body(self) -> ComposeResult:
        yield self.reader

    def on_resize(self) -> None:
        if self.reader.lines:
            self.reader.styles.height = max(1, min(len(self.reader.lines), self.app.size.height - 4))

    def action_step(self, count: int, pages: bool) -> None:
        self.reader.step(count, pages)

    def action_command(self) -> None:
        self.finish(True)
