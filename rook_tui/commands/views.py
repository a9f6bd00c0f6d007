"""Building blocks for what commands show. Each takes outside text and keeps it text."""

from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from rook_tui.text.strings import printable


def text(value: object, style: str = "") -> Text:
    return Text(printable(str(value)), style=style)


def stack(*parts: RenderableType | None) -> Group:
    """One part below the other; None is left out."""
    return Group(*(text(part) if isinstance(part, str) else part for part in parts if part is not None))


def table(rows: Iterable[Sequence[object]], headings: Sequence[str] = ()) -> Table:
    """Borderless columns. Without headings, the first column reads as labels."""
    grid = Table(box=None, show_header=bool(headings), header_style="dim", pad_edge=False, padding=(0, 1))
    cells = [[cell if isinstance(cell, Text) else text(cell) for cell in row] for row in rows]
    for index in range(len(headings) or max(map(len, cells), default=0)):
        heading = text(headings[index] if headings else "")
        grid.add_column(heading, style="dim" if index == 0 and not headings else "", overflow="fold", no_wrap=not index)
    for row in cells:
        grid.add_row(*row)
    return grid


def next_step(command: str, why: str = "") -> Text:
    return Text.assemble(("Next: ", "dim"), text(command, "bold"), (f"  {why}" if why else "", "dim"))
