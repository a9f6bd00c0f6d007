"""Highlighted YAML whose faulty lines are marked, and handing it to the user's own editor."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App
from textual.geometry import Offset
from textual.strip import Strip
from textual.widgets.text_area import TextAreaTheme

from rook_tui import limits
from rook_tui.store.files import write_file
from rook_tui.tui import desktop, theme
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


class YamlArea(PlainArea):
    DEFAULT_CSS = "YamlArea, YamlArea:focus { padding: 0; background: $background; }"

    def __init__(self) -> None:
        self._faults: dict[int, Problem] = {}
        super().__init__(language="yaml", compact=True, show_line_numbers=True)
        self.register_theme(TextAreaTheme("rook", syntax_styles={k: Style.parse(v) for k, v in _TONES.items()}))
        self.theme = "rook"

    def render_line(self, y: int) -> Strip:
        """A faulty line has its sign beside its number."""
        line, at = super().render_line(y), y + self.scroll_offset.y
        if not self._faults or at >= self.wrapped_document.height:
            return line
        if (problem := self._faults.get(self.wrapped_document.offset_to_location(Offset(0, at))[0])) is None:
            return line
        sign, style = ("✗", theme.ALARM) if problem.blocks else ("!", theme.QUOTE)
        number = line.text[: self.gutter_width - 2]
        return Strip.join([Strip([Segment(number + sign, Style.parse(style))]), line.crop(self.gutter_width - 1)])

    def show_problems(self, problems: Sequence[Problem]) -> None:
        self._faults = {self._row(problem.line): problem for problem in reversed(problems)}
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


async def edited_outside(app: App[Any], text: str, name: str, line: int | None) -> str:
    """The editor gets a copy, so that a typo there never breaks the stored file."""
    with TemporaryDirectory(prefix="rook-edit-") as folder:
        path = Path(folder) / f"{name}.yaml"
        write_file(path, text, mode=0o600)
        await desktop.edit(app, path, line, wait=True)
        return text_of(path, 8 * limits.DEFINITION_BYTES)
