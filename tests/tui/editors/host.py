"""An app that holds nothing but one editor, and someone typing in it."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from textual import events
from textual.app import App
from textual.keys import _character_to_key

from rook_tui.tui.theme import DARK, LIGHT

_PATIENCE = float(os.environ.get("ROOK_TEST_PATIENCE", 90))
_CHARACTERS = {"enter": "\r", "escape": "\x1b", "tab": "\t", "space": " "}


class Host(App):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self):
        super().__init__()
        self.ansi_theme_dark, self.ansi_theme_light = DARK.tones, LIGHT.tones
        self.register_theme(DARK.theme)
        self.theme = DARK.name


class Typist:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.results = app, pilot, []

    async def open(self, screen):
        await self.app.push_screen(screen, self.results.append)
        await self.pilot.pause(0.01)

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"It never happened. The screen:\n{self.screen}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: (screen := self.screen) and all(text in screen for text in texts))

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen)

    async def result(self):
        await self.until(lambda: self.results)
        return self.results.pop()

    def _hit(self, key):
        single = len(key) == 1
        self.app.post_message(
            events.Key(_character_to_key(key) if single else key, key if single else _CHARACTERS.get(key))
        )

    async def press(self, *keys):
        for key in keys:
            self._hit(key)
        await self.pilot.pause(0.005)

    async def type(self, text):
        for character in text:
            self._hit(character)
        await self.pilot.pause(0.005)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause(0.005)

    async def fill(self, field, text):
        """Replaces what the field holds."""
        self.app.screen.form.go_to(field)
        await self.press("f7", "backspace")
        await self.paste(text)


@asynccontextmanager
async def editing(screen, size=(80, 24)):
    app = Host()
    async with app.run_test(size=size) as pilot:
        typist = Typist(app, pilot)
        await typist.open(screen)
        yield typist
