"""Someone at the keyboard, who sees only the screen."""

import asyncio
import re
import time
from contextlib import asynccontextmanager

from pytest_textual_snapshot import normalize_svg
from textual import events
from textual.keys import _character_to_key

from rook_tui.domain.options import Options
from rook_tui.tui.app import RookApp
from rook_tui.tui.widgets.reader import Reader

_PATIENCE = 90
_NAMED = {"enter": "\r", "escape": "\x1b", "tab": "\t"}


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.main_screen = app, pilot, app.main_screen
        self.keys = 0

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    def picture(self, title="Rook"):
        """The screen as an SVG that is the same each time and fetches no font."""
        self.app.screen.refresh()
        svg = normalize_svg(self.app.export_screenshot(title=title, simplify=True))
        return re.sub(r"(?s)\s*@font-face \{.*?\}", "", svg)

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"It never happened. The screen:\n{self.screen}"
            await asyncio.sleep(0.01)

    async def sees(self, *texts):
        await self.until(lambda: (screen := self.screen) and all(text in screen for text in texts))

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen)

    async def settle(self):
        """Until nothing is being read or drawn."""

        def busy():
            return self.main_screen.loader.busy or any(reader.busy for reader in self.app.screen.query(Reader))

        for _ in range(2):
            await self.until(lambda: not busy())
            self.main_screen.sync()
            await self.pilot.pause(0.02)

    def hit(self, key):
        """As the terminal's driver does, with no waiting."""
        single = len(key) == 1
        self.app.post_message(events.Key(_character_to_key(key) if single else key, key if single else _NAMED.get(key)))

    async def press(self, *keys):
        for key in keys:
            self.keys += 1
            self.hit(key)
            await self.pilot.pause(0.005)

    async def type(self, text):
        for character in text:
            self.hit(character)
        await self.pilot.pause(0.005)

    async def command(self, line):
        await self.type(f"/{line}")
        await self.press("enter")

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause(0.005)

    async def waits_for_the_end(self):
        await self.until(lambda: not self.main_screen.runner.jobs and self.app.state.live is None)
        await self.settle()


@asynccontextmanager
async def opened(size=(120, 36), *, yes=False, invocation=None):
    app = RookApp(Options(yes=yes), invocation, clock=lambda: 0.0)
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        await user.until(lambda: app.state.cards is not None)
        await user.settle()
        yield user
