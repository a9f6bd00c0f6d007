"""The user's own editor and clipboard."""

import asyncio
import os
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from rook_tui.errors import RookError

_TAKE_GOTO = {"code", "codium", "cursor"}
_TAKE_COLON = {"subl", "zed", "hx"}
_TAKE_WAIT = {*_TAKE_GOTO, "subl", "zed"}
_COPIERS = (("pbcopy", None), ("wl-copy", "WAYLAND_DISPLAY"), ("xclip -selection clipboard", "DISPLAY"))


def chosen_editor() -> list[str]:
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


async def edit(app: App[Any], path: Path, line: int | None = None, *, wait: bool = False) -> None:
    """The editor has the terminal until it ends. Nothing is drawn meanwhile, but a run goes on.

    With `wait`, an editor that has a window of its own is asked not to end until the file is closed.
    """
    editor = chosen_editor() or [name for name in ("nano", "vi") if shutil.which(name)][:1]
    if not editor:
        raise RookError("Set $EDITOR to the editor that you want.")
    if shutil.which(editor[0]) is None:
        raise RookError(f"The editor `{editor[0]}` was not found. Set $EDITOR to one that is installed.")
    if wait and Path(editor[0]).name in _TAKE_WAIT and not {"-w", "--wait"} & set(editor):
        editor.append("--wait")
    argv = editor_argv(editor, path, line)
    try:
        with app.batch_update(), app.suspend():
            await asyncio.to_thread(subprocess.run, argv, check=False)
    except SuspendNotSupported:
        await asyncio.to_thread(subprocess.run, argv, check=False, stdin=subprocess.DEVNULL)
    app.screen.refresh(layout=True)


async def copy(app: App[Any], content: str) -> None:
    """Through the terminal, which works over SSH, and through the desktop, for terminals that ignore that."""
    app.copy_to_clipboard(content)
    for command, needs in () if app.is_headless else _COPIERS:
        if shutil.which(command.split()[0]) and (needs is None or needs in os.environ):
            with suppress(OSError, subprocess.SubprocessError):
                quiet = subprocess.DEVNULL
                await asyncio.to_thread(
                    subprocess.run, command.split(), input=content.encode(), stdout=quiet, stderr=quiet, timeout=2
                )
            break
