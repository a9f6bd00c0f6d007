"""An editor that is closed while it is working."""

import asyncio

import pytest
from textual.widget import Widget

from rook_tui.tui.editors.base import EditorScreen
from tests.tui.editors.host import editing


class Part(Widget):
    is_removed = False

    def on_unmount(self):
        self.is_removed = True


class BusyEditor(EditorScreen):
    """Its work never ends, and starts again when it is stopped."""

    def __init__(self, session):
        super().__init__(session, "Busy")
        self.part, self.starts, self.stopped_with_its_widgets = Part(), 0, []

    def body(self):
        yield self.part

    def keys(self):
        return []

    def on_mount(self):
        self.work(self.wait, "wait")

    async def wait(self):
        self.starts += 1
        try:
            await asyncio.Event().wait()
        finally:
            self.stopped_with_its_widgets.append(not self.part.is_removed)
            self.work(self.wait, "again")


@pytest.mark.parametrize("closed_by", ["escape", "quitting"])
async def test_work_ends_before_the_widgets_that_it_uses_are_removed(session, closed_by):
    editor = BusyEditor(session)
    async with editing(editor) as user:
        await user.until(lambda: editor.starts)
        if closed_by == "escape":
            await user.press("escape")
            await user.until(lambda: editor.part.is_removed)
    assert (editor.starts, editor.stopped_with_its_widgets) == (1, [True])
