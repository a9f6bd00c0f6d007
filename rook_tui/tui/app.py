"""The app: two themes and the main screen. An error in a key's action becomes a message on screen."""

import asyncio
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from textual.actions import ActionParseResult
from textual.app import App
from textual.dom import DOMNode

from rook_tui.commands.parse import Invocation
from rook_tui.domain.options import Options
from rook_tui.errors import RookError
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace
from rook_tui.tui.handlers import ReportsErrors
from rook_tui.tui.main_screen import MainScreen
from rook_tui.tui.messages import Failed
from rook_tui.tui.theme import DARK, LIGHT
from rook_tui.tui.workers import saves_done


class RookApp(ReportsErrors, App[None], inherit_bindings=False):
    TITLE = "Rook"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self,
        options: Options | None = None,
        invocation: Invocation | None = None,
        clock: Callable[[], float] = time.monotonic,
        *,
        first_run: bool = True,
    ) -> None:
        super().__init__()
        self.started_in, self._home = Workspace.find(Path.cwd()), Home.find()
        self._options, self._invocation, self._clock = options or Options(), invocation, clock
        self._offers_first_run = first_run
        self.ansi_theme_dark, self.ansi_theme_light = DARK.tones, LIGHT.tones
        for palette in (DARK, LIGHT):
            self.register_theme(palette.theme)
        light = False
        with suppress(RookError):
            light = self._home.read("screen").get("theme") == "light"
        self.theme = LIGHT.name if light else DARK.name

    def get_default_screen(self) -> MainScreen:
        self.main_screen = MainScreen(self.started_in, self._home, self._options, self._clock)
        return self.main_screen

    def on_ready(self) -> None:
        if not self.is_headless:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        if self._invocation:
            self.main_screen.runner.start(self._invocation)
        elif self._offers_first_run and self._is_new_here():
            self.main_screen.open_first_run()

    def on_failed(self, message: Failed) -> None:
        """From a dialog, or from the app itself."""
        self.main_screen.post_message(Failed(message.error))

    def _is_new_here(self) -> bool:
        """A home folder is no repository, and whoever has a blocked call waiting has come to answer that."""
        root = self.started_in.root
        if self.started_in.dir.exists() or Path.home().resolve().is_relative_to(root):
            return False
        from rook_tui.guard import approvals

        return not approvals.pending(approvals.folder(self._home), root)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        if self.screen is self.main_screen:
            await saves_done(self)
            self.main_screen.status.clear()
        try:
            handled = await super().run_action(action, default_namespace, namespaces)
        except Exception as error:
            self.screen.post_message(Failed(error))
            return True
        # A worker that the key started takes its first step now, so a dialog that it opens gets the next key.
        await asyncio.sleep(0)
        return handled

    def action_switch_theme(self) -> None:
        light = self.current_theme.dark
        self.theme = LIGHT.name if light else DARK.name
        self.main_screen.mutate_reactive(MainScreen.state)  # The panes' titles hold the theme's colours.
        with self._home.edit("screen") as settings:
            settings["theme"] = "light" if light else "dark"
