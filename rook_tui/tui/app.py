"""The app: two themes and one desk."""

import asyncio
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual.app import App

from rook_tui.commands.parse import Invocation
from rook_tui.domain.options import Options
from rook_tui.errors import RookError
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace
from rook_tui.tui.main_screen import MainScreen
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.theme import DARK, LIGHT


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
        self.board = AppState(Workspace.find(Path.cwd()), Home.find(), clock)
        self._options, self._invocation = options or Options(), invocation
        self.ansi_theme_dark, self.ansi_theme_light = DARK.tones, LIGHT.tones
        for palette in (DARK, LIGHT):
            self.register_theme(palette.theme)
        light = False
        with suppress(RookError):
            light = self.board.home.read("screen").get("theme") == "light"
        self.theme = LIGHT.name if light else DARK.name

    def get_default_screen(self) -> MainScreen:
        self.desk = MainScreen(self.board, self._options)
        return self.desk

    def on_ready(self) -> None:
        if not self.is_headless:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        if self._invocation:
            self.desk.attempt(partial(self.desk.runner.start, self._invocation))
