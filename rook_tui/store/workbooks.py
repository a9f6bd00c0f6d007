"""The sheets of an .xlsx file, as the rows of text that a person saw."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.store.cell_formats import as_shown, plainly
from rook_tui.store.files import explained, shown
from rook_tui.store.tables import TableRow, clean_cell

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


@dataclass
class Sheet:
    name: str
    rows: list[TableRow]
    is_hidden: bool = False


def read_workbook(path: Path) -> list[Sheet]:
    name, most = shown(path), f"the limit of {limits.IMPORT_BYTES // limits.MIB} MiB"
    with explained("read", path):
        if path.stat().st_size > limits.IMPORT_BYTES:
            raise RookError(f"{name}: larger than {most}. Split it.")
        data = path.read_bytes()
    try:
        with ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            # A member is never read past the size that it declares.
            if sum(member.file_size for member in archive.infolist()) > limits.IMPORT_BYTES:
                raise RookError(f"{name}: unpacked, it is larger than {most}. Copy the cases to a new workbook.")
            return list(_sheets(data, archive, name))
    except RookError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged part.
        raise RookError(
            f"{name}: not an .xlsx workbook, or one that is damaged or has a password. Save it again as .xlsx or CSV."
        ) from error


def _sheets(data: bytes, archive: ZipFile, name: str) -> Iterator[Sheet]:
    """openpyxl gives either a formula or its result, so the workbook is opened both ways."""
    with (
        closing(load_workbook(BytesIO(data), read_only=True, data_only=True)) as results,
        closing(load_workbook(BytesIO(data), read_only=True)) as formulas,
    ):
        room = limits.TABLE_CELLS
        pairs: Iterator[tuple[Any, Any]] = zip(results.worksheets, formulas.worksheets, strict=True)
        for sheet, twin in pairs:
            sheet.reset_dimensions()  # Some programs declare too few rows, and some all that there could be.
            twin.reset_dimensions()
            rows = []
            for number, (cells, typed) in enumerate(zip(sheet.rows, twin.rows, strict=True), 1):
                if (room := room - max(len(cells), 1)) < 0:
                    raise RookError(
                        f"{name}: spans more than the limit of {limits.TABLE_CELLS:,} cells, empty ones included. "
                        "Copy the cases to a new workbook."
                    )
                row = _row(number, cells, typed)
                rows += [row] if any(row.cells) or row.unread else []
            _fill_down(rows, archive.read(sheet._worksheet_path))
            yield Sheet(sheet.title, rows, sheet.sheet_state != "visible")


def _row(number: int, cells: Any, typed: Any) -> TableRow:
    row = TableRow(number, [""] * len(cells))
    for column, (cell, source) in enumerate(zip(cells, typed, strict=True)):
        if cell.data_type == "e":
            row.unread[column] = f"{cell.coordinate} shows {cell.value}. Fix it, or format it as text"
        elif cell.value is None:
            if source.data_type == "f" and cell.data_type != "str":
                cause = "is a formula whose result the file does not hold. Open it in a spreadsheet and save it"
                row.unread[column] = f"{source.coordinate} {cause}"
        elif (text := as_shown(cell.value, cell.number_format)) is None:
            row.cells[column] = plainly(cell.value)
            row.doubts[column] = (
                f"{cell.coordinate} is read as {row.cells[column]}, since the file does not settle how it was shown. "
                "For another spelling, format the cell as text"
            )
        else:
            row.cells[column] = clean_cell(unescape(text).replace("\r\n", "\n"))
    return row


def _fill_down(rows: list[TableRow], sheet_xml: bytes) -> None:
    """A cell that is merged with those below it speaks for each of their rows."""
    ends: dict[int | None, dict[int, int]] = {}
    for span in _MERGED.findall(sheet_xml):
        column, first, _, last = range_boundaries(span.decode())
        ends.setdefault(first, {})[(column or 1) - 1] = last or 0
    spanning: dict[int, tuple[str, int]] = {}
    for row in rows:
        spanning = {column: (text, last) for column, (text, last) in spanning.items() if last >= row.number}
        for column, (text, _) in spanning.items():
            row.cells += [""] * (column + 1 - len(row.cells))
            row.cells[column] = text
        starting = ends.get(row.number, {}).items()
        spanning |= {column: (row.cells[column], last) for column, last in starting if column < len(row.cells)}
