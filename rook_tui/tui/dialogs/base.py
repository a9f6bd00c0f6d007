"""A modal that a coroutine awaits."""

import asyncio
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from rook_tui.text.strings import one_line
from rook_tui.tui.handlers import ReportsErrors
from rook_tui.tui.widgets.line import Line, hints

T = TypeVar("T")


class Dialog(ReportsErrors, ModalScreen[None], Generic[T]):
    """Its answer is None when the user backs out."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "cancel", priority=True)]
    SCOPED_CSS = False
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 60%; }
    Dialog > .frame {
        width: 90; max-width: 94%; height: auto; max-height: 92%; padding: 0 1;
        background: $background; border: round $primary; border-title-style: bold;
    }
    Dialog .hints { margin-top: 1; dock: bottom; }
    Dialog .prose { height: auto; text-wrap: wrap; text-overflow: fold; }
    Dialog Input, Dialog TextArea { background: $surface; }
    """

    def __init__(self, heading: str, keys: tuple[tuple[str, str], ...]) -> None:
        super().__init__()
        self._heading = heading
        self._shown_in: App[Any] | None = None
        self.hints = Line(hints(keys), classes="hints")
        self._answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(classes="frame") as frame:
            frame.border_title = Text(one_line(self._heading))
            yield from self.body()
            yield self.hints

    async def answer(self, app: App[Any]) -> T | None:
        """Show it and wait. If the waiting task is cancelled, it goes away."""
        self._shown_in = app
        app.push_screen(self)
        try:
            return await asyncio.shield(self._answer)
        finally:
            self.finish(None)

    def finish(self, value: T | None) -> None:
        if not self._answer.done():
            self._answer.set_result(value)
            self._leave()

    def _leave(self) -> None:
        if self._shown_in and self._shown_in.is_running and self._shown_in.screen_stack[-1:] == [self]:
            self._shown_in.pop_screen()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        """One that ended under another dialog leaves when that one has."""
        event.refresh_styles = False  # Its widgets were styled as they were mounted.
        if self._answer.done():
            self._leave()

    def action_cancel(self) -> None:
        self.finish(None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.finish(None)

    def on_line_chosen(self, message: Line.Chosen) -> None:
        message.stop()
        self.app.simulate_key({"esc": "escape"}.get(message.choice, message.choice))
