"""Someone at the keyboard, who sees only the screen."""

import asyncio
import os
import re
import time
from contextlib import asynccontextmanager

from pytest_textual_snapshot import normalize_svg
from textual import events
from textual._context import visible_screen_stack
from textual.keys import _character_to_key

from rook_tui.domain.options import Options
from rook_tui.tui.app import RookApp

_PATIENCE = float(os.environ.get("ROOK_TEST_PATIENCE", 90))
_BRIEF_WORK = {"load", "replies", "page", "saving", "rules"}
_NAMED = {"enter": "\r", "escape": "\x1b", "tab": "\t", "space": " "}


class Person:
    """What can be done in any app. `User` adds what is known of Rook's main screen."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def screen(self):
        # As Textual does before it paints. A dialog drawn without this would keep a blank background in its cache.
        visible_screen_stack.set(self.app._background_screens)
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"It never happened. The screen:\n{self.screen}"
            await asyncio.sleep(0.025)

    async def sees(self, *texts):
        await self.until(lambda: (screen := self.screen) and all(text in screen for text in texts))

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen)

    def hit(self, key):
        """As the terminal's driver does, with no waiting."""
        single = len(key) == 1
        self.app.post_message(events.Key(_character_to_key(key) if single else key, key if single else _NAMED.get(key)))

    def leaves(self):
        """`run_test` removes the screens while the app still takes keys, so one that is on its way would crash it."""
        self.app.disable_messages(events.Key)

    async def type(self, text):
        for character in text:
            self.hit(character)
        await self.pilot.pause(0.005)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause(0.005)


class User(Person):
    def __init__(self, app, pilot):
        super().__init__(app, pilot)
        self.main_screen = app.main_screen
        self.keys = 0

    def picture(self, title="Rook"):
        """The screen as an SVG that is the same each time and fetches no font."""
        self.app.screen.refresh()
        svg = normalize_svg(self.app.export_screenshot(title=title, simplify=True))
        return re.sub(r"(?s)\s*@font-face \{.*?\}", "", svg)

    @property
    def state(self):
        return self.main_screen.state

    @property
    def rows(self):
        """The ids in pane 2, from top to bottom."""
        return [item.id for item in self.main_screen.panes.scenarios.rows.items if hasattr(item, "id")]

    async def settle(self):
        """Until nothing is being read, written or drawn."""

        def busy():
            return any(worker.group in _BRIEF_WORK and not worker.is_finished for worker in self.app.workers)

        quiet = 0
        while quiet < 2:
            await self.until(lambda: not busy())
            await self.pilot.pause(0.01)
            quiet = 0 if busy() else quiet + 1

    async def press(self, *keys):
        for key in keys:
            self.keys += 1
            self.hit(key)
            await self.pilot.pause(0.005)

    async def command(self, line):
        await self.type(f"/{line}")
        await self.press("enter")

    async def waits_for_the_end(self):
        await self.until(lambda: not self.main_screen.runner.jobs and self.state.live is None)
        await self.settle()


@asynccontextmanager
async def opened(size=(120, 36), *, yes=False, invocation=None, clock=lambda: 0.0, first_run=False):
    app = RookApp(Options(yes=yes), invocation, clock=clock, first_run=first_run)
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        await user.until(lambda: user.state.cards is not None)
        await user.settle()
        yield user
        user.leaves()
