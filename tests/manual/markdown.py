"""The little Markdown that the generated parts need."""

import re
from collections.abc import Iterable, Sequence


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_row(headings), "|" + "---|" * len(headings), *map(_row, rows)]
    return "\n".join(lines)


def code(words: Iterable[object], between: str = ", ") -> str:
    return between.join(f"`{word}`" for word in words)


def prose(text: str) -> str:
    """Text that was written for a terminal, with its flags and placeholders marked as code."""
    parts = re.split(r"(`[^`]*`)", text)
    bare = r"(?<![\w-])--[a-z][a-z-]*|\{\{\w+\}\}|\$\{\w+\}|[\w.]+\*"
    return "".join(part if part.startswith("`") else re.sub(bare, r"`\g<0>`", part) for part in parts)


def _row(cells: Sequence[str]) -> str:
    return "|" + "".join(f" {cell} |".replace("  |", " |") for cell in (cell.replace("|", "\\|") for cell in cells))
