"""Delimited text as people and spreadsheets save it, as rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from rook_tui import limits

SAMPLE_ROWS = 30
"""How far down a header may be."""

_SAMPLE_CHARACTERS = 20_000
_SHORTEN = "Shorten the cell, or close its quotes"
_PAIR_QUOTES = 'A cell that starts with " must end with one, and a " inside it is written twice'
_NO_BREAK_SPACE = re.compile("[\u00a0\u202f]")
_EXCEL_HINT = re.compile(r'(?i)"?sep=([^\r\n"])"?[,;\t ]*(?=\r|\n)')


@dataclass
class TableRow:
    number: int
    """The line on which it starts, or its number in a sheet."""
    cells: list[str]
    unread: dict[int, str] = field(default_factory=dict)
    """By column, why a cell's text is not known, and the fix."""
    doubts: dict[int, str] = field(default_factory=dict)
    """By column, why a cell's text may not be what the spreadsheet showed."""


class BrokenRowError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def rows_in(text: str, is_heading: Callable[[str], bool] | None = None) -> list[TableRow]:
    """The rows that are not empty. With `is_heading`, quotes must pair and the cells are bounded."""
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(",;\t|", key=lambda mark: _fitness(text[:_SAMPLE_CHARACTERS], mark, is_heading))
    return list(_rows(text, delimiter, strict=is_heading is not None))


def clean_cell(text: str) -> str:
    return _NO_BREAK_SPACE.sub(" ", text).strip()


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[TableRow]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line, count = 1, 0
    try:
        for row in reader:
            if strict and (count := count + (len(row) or 1)) > limits.TABLE_CELLS:
                raise BrokenRowError(line, f"the table passes the limit of {limits.TABLE_CELLS:,} cells. Split it")
            if any(cells := [clean_cell(cell) for cell in row]):
                yield TableRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        fix = _SHORTEN if "field limit" in str(error) else _PAIR_QUOTES
        raise BrokenRowError(line, f"this row cannot be read ({error}). {fix}" if strict else str(error)) from error


def _fitness(text: str, delimiter: str, is_heading: Callable[[str], bool] | None) -> tuple[int, int, int]:
    """How many headings the delimiter sets apart, how many rows it splits alike, and into how many cells.

    Commas in free text fall unevenly.
    """
    rows = [row.cells for row in islice(_rows(text, delimiter), SAMPLE_ROWS)]
    headings = max((sum(map(is_heading, row)) for row in rows), default=0) if is_heading else 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return headings, *max(((count, width) for width, count in widths.items()), default=(0, 0))
