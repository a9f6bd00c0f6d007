"""Building blocks for what commands show. Each takes outside text and keeps it text.

They import Rich when they are first called, so that help, which loads every command, starts without it.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rook_tui.text.strings import printable

if TYPE_CHECKING:
    from rich.console import Group, RenderableType
    from rich.table import Table
    from rich.text import Text

NEXT_COMMAND = "next_command"
"""The key in a style's `meta` of a suggested command, so that the app can offer a key for it."""

ENFORCEMENT_STYLES = {
    "kept by code": "not dim green",
    "kept only by the prompt": "not dim red",
    "could not tell": "not dim yellow",
}


def text(value: object, style: str = "") -> "Text":
    from rich.text import Text

    return Text(printable(str(value)), style=style)


def joined(*parts: "Text | str | tuple[str, str]", style: str = "") -> "Text":
    """One part after the other; a pair is words and their style. Pass outside text through `text` first."""
    from rich.text import Text

    return Text.assemble(*parts, style=style)


def stack(*parts: "RenderableType | None") -> "Group":
    """One part below the other; None is left out."""
    from rich.console import Group

    return Group(*(text(part) if isinstance(part, str) else part for part in parts if part is not None))


def indented(part: "RenderableType") -> "RenderableType":
    from rich.padding import Padding

    return Padding(part, (0, 0, 0, 2), expand=False)


def table(rows: Iterable[Sequence[object]], headings: Sequence[str] = ()) -> "Table":
    """Borderless columns. Without headings, the first column reads as labels."""
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, show_header=bool(headings), header_style="dim", pad_edge=False, padding=(0, 1))
    cells = [[cell if isinstance(cell, Text) else text(cell) for cell in row] for row in rows]
    for index in range(len(headings) or max(map(len, cells), default=0)):
        heading = text(headings[index] if headings else "")
        grid.add_column(heading, style="dim" if index == 0 and not headings else "", overflow="fold", no_wrap=not index)
    for row in cells:
        grid.add_row(*row)
    return grid


def next_step(command: str, why: str = "") -> "Text":
    from rich.style import Style

    marked = text(command)
    marked.stylize(Style(bold=True, meta={NEXT_COMMAND: marked.plain}))
    return joined(("Next: ", "dim"), marked, (f"  {why}" if why else "", "dim"))
