"""A conversation with the agent, typed by hand."""

import asyncio
from collections.abc import Iterator
from typing import ClassVar

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from rook_tui.commands.views import text
from rook_tui.domain.record import Record
from rook_tui.tui import theme
from rook_tui.tui.dialogs.base import Dialog
from rook_tui.tui.keys import step_bindings
from rook_tui.tui.pages.parts import muted
from rook_tui.tui.pages.record import conversation
from rook_tui.tui.widgets.reader import Reader


class ScratchDialog(Dialog[bool]):
    """Answers True when the conversation is to be saved."""

    BINDINGS: ClassVar[list[BindingType]] = [*step_bindings(letters=False), Binding("ctrl+s", "save", priority=True)]
    DEFAULT_CSS = "ScratchDialog > .frame { width: 110; height: 92%; }"

    def __init__(self, heading: str) -> None:
        super().__init__(heading, (("enter", "send"), ("ctrl+s", "save as a scenario"), ("esc", "close")))
        self.reader = Reader()
        self.messages: asyncio.Queue[str] = asyncio.Queue()
        self.record: Record | None = None
        self.draw(muted("Type a message. The agent is really called, and nothing is saved unless you ask."))

    def body(self) -> ComposeResult:
        field = Input(placeholder="A message for the agent", compact=True)
        field.cursor_blink = False
        yield from (self.reader, field)

    def draw(self, last: RenderableType = "") -> None:
        record = self.record

        def page() -> Iterator[RenderableType]:
            yield from conversation(record, (), False) if record else ()
            yield last

        self.reader.show(lambda: Group(*page()), "end")

    async def listen(self) -> str:
        message = await self.messages.get()
        self.draw(muted(f"Sending: {message}"))
        return message

    def heard(self, record: Record) -> None:
        self.record = record
        self.draw()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip():
            self.messages.put_nowait(event.value)
            event.input.clear()

    def action_step(self, count: int, pages: bool) -> None:
        self.reader.step(count, pages)

    def action_save(self) -> None:
        if self.record:
            self.finish(True)
        else:
            self.draw(text("Send a message first.", theme.UNSURE))
