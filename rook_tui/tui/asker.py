"""The engine's questions, as dialogs."""

import asyncio
from typing import Any, TypeVar

from textual.app import App
from textual.widgets import TextArea

from rook_tui.domain.questions import Answer, Question
from rook_tui.errors import RefusedError
from rook_tui.session import Control
from rook_tui.tui.dialogs.base import Dialog
from rook_tui.tui.dialogs.form import Field, Form
from rook_tui.tui.dialogs.question import TYPED_AHEAD, QuestionDialog

T = TypeVar("T")


class DialogAsker:
    interactive = True

    def __init__(self, app: App[Any], control: Control, heading: str, keyboard_free: asyncio.Event) -> None:
        self._app, self._control, self._heading = app, control, heading
        self._keyboard_free = keyboard_free

    async def ask(self, question: Question) -> Answer:
        """A command may carry on after a no, so Esc ends it instead. In the middle of a run, it refuses one call."""
        focused = self._app.focused
        field = focused if isinstance(focused, TextArea) and focused.has_class(TYPED_AHEAD) else None
        answer = await self._wait(QuestionDialog(question, field))
        if answer is None and question.kind != "tool" and not self._control.winds_down:
            self._control.stop()
            raise RefusedError("Cancelled. Nothing more was done.")
        return answer or Answer.NO

    async def read(self, prompt: str, *, secret: bool = False, multiline: bool = False) -> str | None:
        field = Field(prompt, kind="secret" if secret else "lines" if multiline else "line")
        values = await self._wait(Form(self._heading, field))
        return values[0] or None if values else None

    async def _wait(self, dialog: Dialog[T]) -> T | None:
        """Never while the user types in the bar: a `y` in a note is no answer. A stopped command waits for nobody."""
        stopped = asyncio.create_task(self._control.stopping.wait())
        free = asyncio.create_task(self._keyboard_free.wait())
        stopped.add_done_callback(lambda _: dialog.finish(None))
        try:
            await asyncio.wait((stopped, free), return_when=asyncio.FIRST_COMPLETED)
            return None if stopped.done() else await dialog.answer(self._app)
        finally:
            stopped.cancel()
            free.cancel()
