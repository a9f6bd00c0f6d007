"""The app: two themes, the main screen, and the actions that its keys lead to."""

import asyncio
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from textual.app import App

from rook_tui.commands.parse import Invocation
from rook_tui.domain.options import Options
from rook_tui.errors import RookError
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace
from rook_tui.tui.keys import Key
from rook_tui.tui.main_screen import MainScreen
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.theme import DARK, LIGHT


def find_action(key: Key) -> Callable[..., object]:
    """Each module of actions is loaded at its first use, which keeps it out of the app's start-up."""
    module, name = key.action.split(":")
    action: Callable[..., object] = getattr(import_module(f"rook_tui.tui.actions.{module}"), name)
    return action


def _paste(screen: MainScreen, text: str) -> object:
    from rook_tui.tui.actions.profiles import pasted

    return pasted(screen, text)


class RookApp(App[None], inherit_bindings=False):
    TITLE = "Rook"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self,
        options: Options | None = None,
        invocation: Invocation | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__()
        self.state = AppState(Workspace.find(Path.cwd()), Home.find(), clock)
        self._options, self._invocation = options or Options(), invocation
        self.ansi_theme_dark, self.ansi_theme_light = DARK.tones, LIGHT.tones
        for palette in (DARK, LIGHT):
            self.register_theme(palette.theme)
        light = False
        with suppress(RookError):
            light = self.state.home.read("screen").get("theme") == "light"
        self.theme = LIGHT.name if light else DARK.name

    def get_default_screen(self) -> MainScreen:
        self.main_screen = MainScreen(self.state, self._options, find_action, _paste)
        return self.main_screen

    def on_ready(self) -> None:
        if not self.is_headless:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        if self._invocation:
            self.main_screen.attempt(partial(self.main_screen.runner.start, self._invocation))
