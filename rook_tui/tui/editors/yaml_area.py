"""Highlighted YAML whose faulty lines are marked, and handing it to the user's own editor."""

import asyncio
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import App, SuspendNotSupported
from textual.widgets.text_area import TextAreaTheme

from rook_tui.errors import RookError
from rook_tui.store.files import write_file
from rook_tui.tui import theme
from rook_tui.tui.editors.fields import PlainArea
from rook_tui.workspace.editing.documents import Problem, text_of

_TONES = {
    "yaml.field": theme.ACCENT,
    "comment": f"italic {theme.MUTED}",
    "number": theme.CODE,
    "boolean": theme.SPECIAL,
    "constant.builtin": theme.SPECIAL,
    "type": theme.SPECIAL,
    "punctuation.delimiter": theme.MUTED,
    "punctuation.bracket": theme.MUTED,
}
_TAKE_GOTO = {"code", "codium", "cursor"}
_TAKE_COLON = {"subl", "zed", "hx"}
_RETURN_AT_ONCE = {*_TAKE_GOTO, "subl", "zed"}


class YamlArea(PlainArea):
    DEFAULT_CSS = "YamlArea, YamlArea:focus { padding: 0; background: $background; }"

    def __init__(self) -> None:
        self._faults: dict[int, Problem] = {}
        super().__init__(language="yaml", compact=True, show_line_numbers=True)
        self.register_theme(TextAreaTheme("rook", syntax_styles={k: Style.parse(v) for k, v in _TONES.items()}))
        self.theme = "rook"

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if problem := self._faults.get(line_index):
            tone = theme.BAD if problem.blocks else theme.UNSURE
            line.stylize(f"bold underline {tone}", len(line.plain) - len(line.plain.lstrip()))
        return line

    def show_problems(self, problems: Sequence[Problem]) -> None:
        faults = {self._row(problem.line): problem for problem in reversed(problems)}
        if faults != self._faults:
            self._faults = faults
            self.notify_style_update()  # It drops the lines that are already drawn.
            self.refresh()

    def _row(self, line: int) -> int:
        return max(0, min(line, self.document.line_count) - 1)

    def go_to(self, line: int) -> None:
        row = self._row(line)
        self.move_cursor((row, len(self.document.get_line(row))), center=True)

    async def on_key(self, event: events.Key) -> None:
        """A new line keeps the indentation, and lines up under the keys of a list's item."""
        if event.key == "enter":
            event.stop()
            event.prevent_default()
            row, column = self.cursor_location
            before = self.document.get_line(row)[:column]
            indent = re.match(r" *(- (?=[\w-]+:))?", before)
            width = (indent.end() if indent else 0) + (2 if before.rstrip().endswith(":") else 0)
            self.replace("\n" + " " * width, *self.selection, maintain_selection_offset=False)


def chosen_editor() -> list[str]:
    """Empty if the user has named none."""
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


async def open_outside(app: App[Any], editor: list[str], path: Path, line: int | None = None) -> None:
    """Nothing is drawn meanwhile, but the event loop goes on, and so does a run."""
    if shutil.which(editor[0]) is None:
        raise RookError(f"The editor `{editor[0]}` was not found. Set $EDITOR to one that is installed.")
    argv = editor_argv(editor, path, line)
    try:
        with app.batch_update(), app.suspend():
            await asyncio.to_thread(subprocess.run, argv, check=False)
    except SuspendNotSupported:
        await asyncio.to_thread(subprocess.run, argv, check=False, stdin=subprocess.DEVNULL)
    app.screen.refresh(layout=True)


async def edited_outside(app: App[Any], text: str, name: str, line: int | None) -> str:
    """The editor gets a copy, so that a typo there never breaks the stored file."""
    editor = chosen_editor() or [program for program in ("nano", "vi") if shutil.which(program)][:1]
    if not editor:
        raise RookError("Set $EDITOR to the editor that you want.")
    if Path(editor[0]).name in _RETURN_AT_ONCE and not {"-w", "--wait"} & set(editor):
        editor.append("--wait")
    with TemporaryDirectory(prefix="rook-edit-") as folder:
        path = Path(folder) / f"{name}.yaml"
        write_file(path, text, mode=0o600)
        await open_outside(app, editor, path, line)
        return text_of(path, 8 * len(text) + 2**23)
