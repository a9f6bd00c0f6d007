"""A page to be read and closed."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from rook_tui.tui.dialogs.base import Dialog
from rook_tui.tui.keys import step_bindings
from rook_tui.tui.widgets.reader import Page, Place, Reader


class Pager(Dialog[str]):
    """A key named in `passed_on` closes it, and is its answer."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *step_bindings(),
        Binding("space", "step(1, True)", priority=True),
        Binding("q,enter,question_mark", "cancel", priority=True),
    ]
    DEFAULT_CSS = "Pager > .frame { width: 124; max-width: 100%; max-height: 100%; padding: 0 0 0 1; }"

    def __init__(self, heading: str, page: Page, place: Place = "top", passed_on: Sequence[str] = ()) -> None:
        command = [("/", "command")] if "slash" in passed_on else []
        super().__init__(heading, (("j", "down"), ("k", "up"), ("space", "next page"), *command, ("esc", "close")))
        self.reader = Reader()
        self.reader.show(page, place)
        self._passed_on = passed_on

    def body(self) -> ComposeResult:
        yield self.reader

    def on_reader_drawn(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        if self.reader.lines:
            self.reader.styles.height = max(1, min(len(self.reader.lines), self.app.size.height - 4))

    def action_step(self, count: int, pages: bool) -> None:
        self.reader.step(count, pages)

    def on_key(self, event: events.Key) -> None:
        if (name := "slash" if event.key == "/" else event.key) in self._passed_on:
            event.stop()
            self.finish(name)
