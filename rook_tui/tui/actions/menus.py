"""Finding a key or a command."""

from collections.abc import Iterable

from rook_tui.commands.catalog import COMMANDS
from rook_tui.commands.spec import Command
from rook_tui.tui.actions import running
from rook_tui.tui.dialogs.picker import Choice, Menu, Search
from rook_tui.tui.keys import KEYS, Key, works_in
from rook_tui.tui.main_screen import MainScreen


async def offer(screen: MainScreen, heading: str, offered: Iterable[Key]) -> None:
    choices = [Choice(key, key.shown, key.help, keys=key.keys) for key in offered]
    if key := await Menu(heading, choices).answer(screen.app):
        screen.act(key)


async def keys(screen: MainScreen) -> None:
    pane = screen.pane.id or ""
    await offer(screen, f"Keys of the {pane} pane", (key for key in KEYS if works_in(key, pane)))


async def palette(screen: MainScreen) -> None:
    choices: list[Choice[Key | Command]] = [Choice(key, key.label, key.help, key.shown) for key in KEYS]
    choices += [Choice(each, f"/{each.name}", each.summary) for each in COMMANDS.values() if each.slash]
    found = await Search("Keys and commands", choices).answer(screen.app)
    if isinstance(found, Key):
        if not works_in(found, screen.pane.id or ""):
            screen.go(next(pane for pane in screen.panes if pane.id == found.panes[0]))
        screen.act(found)
    elif found:
        running.command(screen, f"{found.name} ")
