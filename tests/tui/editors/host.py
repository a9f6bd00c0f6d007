"""An app that holds nothing but one editor, and someone typing in it."""

from contextlib import asynccontextmanager

from textual.app import App

from rook_tui.tui.theme import DARK, LIGHT
from tests.tui.user import Person


class Host(App):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self):
        super().__init__()
        self.ansi_theme_dark, self.ansi_theme_light = DARK.tones, LIGHT.tones
        self.register_theme(DARK.theme)
        self.theme = DARK.name


class Typist(Person):
    def __init__(self, app, pilot):
        super().__init__(app, pilot)
        self.results = []

    async def open(self, screen):
        await self.app.push_screen(screen, self.results.append)
        await self.pilot.pause(0.01)

    async def result(self):
        await self.until(lambda: self.results)
        return self.results.pop()

    async def press(self, *keys):
        for key in keys:
            self.hit(key)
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
        typist.leaves()
