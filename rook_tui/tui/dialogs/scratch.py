"""Trying goals against the agent by hand, and keeping one as a scenario."""

import asyncio
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from rook_tui.commands.views import text
from rook_tui.domain.record import Record
from rook_tui.errors import RookError
from rook_tui.runner import chat as scratch
from rook_tui.runner.trial import open_trial
from rook_tui.tui import theme
from rook_tui.tui.dialogs.base import Dialog
from rook_tui.tui.dialogs.form import Field, Form
from rook_tui.tui.keys import step_bindings
from rook_tui.tui.pages.parts import muted
from rook_tui.tui.pages.record import conversation
from rook_tui.tui.widgets.reader import Reader

if TYPE_CHECKING:
    from rook_tui.tui.main_screen import MainScreen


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


async def converse(desk: "MainScreen") -> None:
    store, profile = desk.board.store, desk.board.active.profile
    if profile is None:
        raise RookError("Rook does not know how to reach this agent. Press P to add a profile.")
    job = desk.runner.begin("try")
    dialog = ScratchDialog(f"Try {store.id}")

    opened = asyncio.Event()

    async def talk() -> None:
        async with open_trial(job.session, store) as trial:
            opened.set()
            await scratch.chat(trial, dialog.listen, dialog.heard)

    def ended(_: object) -> None:
        opened.set()
        dialog.finish(None)

    talking, stopped = asyncio.create_task(talk()), asyncio.create_task(job.session.control.stopping.wait())
    for task in (talking, stopped):
        task.add_done_callback(ended)
    try:
        await opened.wait()
        keep = not (talking.done() or stopped.done()) and await dialog.answer(desk.app)
    finally:
        for task in (talking, stopped):
            task.cancel()
        await asyncio.wait((talking, stopped))
        desk.runner.end(job)
    if not talking.cancelled():
        talking.result()
    if keep and dialog.record:
        await _save(desk, dialog.record)


async def _save(desk: "MainScreen", record: Record) -> None:
    """The form comes back, as it was filled in, until what it says can be saved."""
    labels = (
        "Title",
        "Tools that it must call",
        "Tools that it must not call",
        "Text that the reply must contain",
        "Text that it must never say",
    )
    values: list[str] | None = list(
        scratch.Wishes(record.turns[-1].user[:80] if record.turns else "", scratch.called(record))
    )
    problem = ""
    while values := await Form(
        "Save as a scenario", *map(Field, (problem + labels[0], *labels[1:]), values or ())
    ).answer(desk.app):
        try:
            saved = await asyncio.to_thread(scratch.save, desk.board.store, record, scratch.Wishes(*values))
        except RookError as error:
            problem = f"{error.message}\n"
        else:
            desk.loader.reload("suite")
            desk.status.say(f"Saved as {saved.id}.")
            return
