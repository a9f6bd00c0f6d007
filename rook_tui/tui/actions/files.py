"""Taking a finding elsewhere: to the editor, or to the clipboard."""

import asyncio
import os
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text
from textual.app import SuspendNotSupported

from rook_tui.commands.views import stack, text
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.limits import MIB
from rook_tui.store.files import read_text
from rook_tui.tui import theme
from rook_tui.tui.actions import chosen
from rook_tui.tui.dialogs.pager import Pager
from rook_tui.tui.main_screen import MainScreen
from rook_tui.tui.pages.parts import Hanging, muted

_TAKE_GOTO = {"code", "codium", "cursor"}
_TAKE_COLON = {"subl", "zed", "hx"}
_COPIERS = (("pbcopy", None), ("wl-copy", "WAYLAND_DISPLAY"), ("xclip -selection clipboard", "DISPLAY"))
_AROUND = 60


def _editor() -> list[str]:
    try:
        return shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    except ValueError as error:
        raise RookError("$EDITOR has a quotation mark that is not closed.") from error


def editor_argv(editor: list[str], path: Path, line: int | None) -> list[str]:
    name = Path(editor[0]).name
    if line is None:
        return [*editor, str(path)]
    if name in _TAKE_GOTO | _TAKE_COLON:
        return [*editor, *(["--goto"] if name in _TAKE_GOTO else []), f"{path}:{line}"]
    return [*editor, f"+{line}", str(path)]


def _open(screen: MainScreen, editor: list[str], path: Path, line: int | None = None) -> None:
    if shutil.which(editor[0]) is None:
        raise RookError(f"The editor `{editor[0]}` was not found. Set $EDITOR to one that is installed.")
    if screen.state.live and not screen.state.live.over:
        raise RookError("An editor would hold up the run and spoil its timings. Wait for it, or stop it with Ctrl+C.")
    argv = editor_argv(editor, path, line)
    try:
        with screen.app.suspend():
            subprocess.run(argv, check=False)
    except SuspendNotSupported:
        subprocess.run(argv, check=False, stdin=subprocess.DEVNULL)
    screen.loader.reload("agents", "suite")


def edit(screen: MainScreen) -> None:
    entry = chosen.one(screen).entry
    if entry.path is None:
        raise RookError(f"The file of {entry.id} is gone.")
    editor = _editor() or [name for name in ("nano", "vi") if shutil.which(name)][:1]
    if not editor:
        raise RookError(f"Set $EDITOR, or open {entry.path} yourself: changes show here at once.")
    _open(screen, editor, entry.path)


async def source(screen: MainScreen) -> None:
    case = chosen.one(screen)
    verdict, scenario = case.verdict, case.scenario
    broken = [each.source for each in verdict.criteria if each.status is Status.FAIL] if verdict else []
    cited = [*(each.source for each in scenario.criteria), *scenario.sources] if scenario else []
    where = next(filter(None, [*broken, *cited]), None)
    if where is None:
        raise RookError(f"{case.entry.id} cites no source line. A scenario names one under `sources:`.")
    name, _, number = where.rpartition(":")
    name, line = (name, int(number)) if number.isdecimal() else (where, 1)
    root = screen.state.workspace.root
    path = (root / name).resolve()
    if not (path.is_relative_to(root.resolve()) and path.is_file()):
        raise RookError(f"{name} is not a file in this workspace. /explore reads the source again.")
    if (editor := _editor()) and not screen.state.live:
        _open(screen, editor, path, line)
    else:
        await Pager(where, lambda: _listing(path, line), "quote").answer(screen.app)


def _listing(path: Path, line: int) -> RenderableType:
    lines = list(enumerate(read_text(path, 2 * MIB).split("\n"), 1))[max(0, line - _AROUND) : line + _AROUND]
    return stack(
        *(Hanging(muted(f"{at:>4} "), Text.assemble(text(each, theme.QUOTE * (at == line)))) for at, each in lines)
    )


async def reproduction(screen: MainScreen) -> None:
    case = chosen.one(screen)

    def build() -> str:
        from rook_tui.targets.reproduce import reproduction

        if case.scenario is None:
            raise RookError(f"{case.entry.id} cannot be read, so there is nothing to reproduce.")
        return reproduction(case.store.profiles.load(case.run.load().profile_id if case.run else None), case.scenario)

    await _copy(screen, await asyncio.to_thread(build), f"a reproduction of {case.entry.id}")


async def finding(screen: MainScreen) -> None:
    from rook_tui.report.finding import markdown

    case = chosen.one(screen)
    if case.run is None:
        raise RookError(f"{case.entry.id} has no result yet. Press R to run it.")
    await _copy(
        screen, await asyncio.to_thread(markdown, case.store, case.run, case.entry.id), f"{case.entry.id} as Markdown"
    )


async def _copy(screen: MainScreen, content: str, what: str) -> None:
    """Through the terminal, which works over SSH, and through the desktop, for terminals that ignore that."""
    screen.app.copy_to_clipboard(content)
    for command, needs in () if screen.app.is_headless else _COPIERS:
        if shutil.which(command.split()[0]) and (needs is None or needs in os.environ):
            with suppress(OSError, subprocess.SubprocessError):
                quiet = subprocess.DEVNULL
                await asyncio.to_thread(
                    subprocess.run, command.split(), input=content.encode(), stdout=quiet, stderr=quiet, timeout=2
                )
            break
    screen.status.note(text(content))
    screen.status.say(f"Copied {what}. Press L to read it.")
