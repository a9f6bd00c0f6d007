"""Cases in a table: a row for each, under headings that say what to send and what to check."""

import re
from collections.abc import Iterator

from rook_tui.errors import RookError
from rook_tui.importing.cases import Assertion, Case, CaseFile, check_count, judged
from rook_tui.importing.table_columns import (
    CHECK_COLUMNS,
    column_of,
    demands_something,
    is_blank,
    is_own_name,
    values_in,
)
from rook_tui.store.tables import SAMPLE_ROWS, TableRow
from rook_tui.store.workbooks import Sheet
from rook_tui.text.json_data import Json
from rook_tui.text.strings import listed, one_line

_ORDER = {column: place for place, column in enumerate(CHECK_COLUMNS)}
_COMMAS = "A value with a comma in it is looked for as one text. Put a semicolon between several values."


def read_table(sheets: list[Sheet], name: str) -> CaseFile:
    """Delimited text is one sheet with no name."""
    found = CaseFile("table")
    check_count(sum(len(sheet.rows) - 1 for sheet in sheets if _header(sheet) and not sheet.is_hidden), name)
    has_header = False
    for sheet in (sheet for sheet in sheets if sheet.rows):
        if sheet.is_hidden:
            found.note("A hidden sheet is not read.", sheet.name)
        elif header := _header(sheet):
            has_header = True
            found.cases += _SheetReader(sheet, header, found, name, is_alone=len(sheets) == 1).cases()
        else:
            found.note("A sheet with no `goal` column is not read.", sheet.name)
    if not has_header:
        rows = [row.cells for sheet in sheets for row in sheet.rows[:SAMPLE_ROWS]]
        widest: list[str] = max(rows, key=len, default=[])
        seen = f" It has: {one_line(', '.join(cell for cell in widest if cell))}." if rows else " It is empty."
        raise RookError(f"{name} has no `goal` column.{seen} Put `goal` above the messages to send.")
    return found


def _header(sheet: Sheet) -> TableRow | None:
    """Of the first rows that have a heading for the goal, the one with the most headings. A title has fewer."""
    rows = [row for row in sheet.rows[:SAMPLE_ROWS] if "goal" in map(column_of, row.cells)]
    return max(rows, key=lambda row: sum(column_of(cell) is not None for cell in row.cells), default=None)


class _SheetReader:
    def __init__(self, sheet: Sheet, header: TableRow, found: CaseFile, name: str, *, is_alone: bool) -> None:
        self._sheet, self._header, self._found, self._name = sheet, header, found, name
        self._prefix = "row" if is_alone else f"{sheet.name} row"
        self._columns = {at: column for at, cell in enumerate(header.cells) if (column := column_of(cell))}
        for column in ("goal", "id", "title"):
            self._keep_one(column)

    def _keep_one(self, column: str) -> None:
        headings = self._header.cells
        places = [at for at, meant in self._columns.items() if meant == column]
        best = [at for at in places if is_own_name(headings[at])] or places
        if len(best) > 1 and column == "goal":
            names = listed([f"`{headings[at]}`" for at in best])
            raise RookError(f"{self._name}: {names} could each hold the message. Name that one `goal`, and no other.")
        for at in set(places) - set(best[:1]):
            del self._columns[at]

    def cases(self) -> Iterator[Case]:
        for row in self._sheet.rows:
            if row.number > self._header.number and row.cells != self._header.cells and (case := self._case(row)):
                yield case

    def _case(self, row: TableRow) -> Case | None:
        where = f"{self._prefix} {row.number}"
        if not self._sheet.name and any(row.cells[len(self._header.cells) :]):
            raise RookError(
                f"{self._name}:{row.number}: this row has more cells than there are headings. "
                "Put a cell that holds the separator in double quotes."
            )
        cells = {column: row.cells[at] for at, column in self._columns.items() if at < len(row.cells)}
        if unread := [cause for at, cause in row.unread.items() if self._columns.get(at) == "goal"]:
            raise RookError(f"{self._name}, {where}: {unread[0]}.")
        if not cells.get("goal"):
            self._found.note("A row with no goal is not imported.", where)
            return None
        # In an order of Rook's own, so that moving a column redefines no scenario.
        places = sorted(range(len(row.cells)), key=lambda at: _ORDER.get(self._columns.get(at, ""), len(_ORDER)))
        assertions = [assertion.vetted() for at in places for assertion in self._cell(row, at, where)]
        if not assertions:
            self._found.note("A row with no check is not imported.", where)
            return None
        tags = [row.cells[at] for at, column in self._columns.items() if column == "tags" and at < len(row.cells)]
        return Case(
            where,
            [cells["goal"]],
            assertions,
            given_id=cells.get("id", ""),
            title=cells.get("title", ""),
            tags=[tag for cell in tags if not is_blank(cell) for tag in values_in(cell, at_every_comma=True)],
        )

    def _cell(self, row: TableRow, at: int, where: str) -> Iterator[Assertion]:
        cell, column = row.cells[at], self._columns.get(at)
        heading = self._header.cells[at] if at < len(self._header.cells) else ""
        is_check = column in CHECK_COLUMNS or (column is None and demands_something(heading))
        if column and at in row.doubts:
            self._found.note(f"{row.doubts[at]}.", where)
        if is_check and at in row.unread:
            yield Assertion.not_carried(heading, "", row.unread[at])
        elif is_blank(cell):
            if is_check and cell[:1].isalpha():
                self._found.note(f"`{cell}` is read as an empty cell. To look for that text, put it in quotes.", where)
        elif column is None and is_check:
            yield Assertion.not_carried(heading, cell, f"the columns for checks are {listed(list(CHECK_COLUMNS))}")
        elif column is None:
            self._found.note("An unknown column is not read.", f"`{heading}`" if heading else f"column {at + 1}")
        elif is_check:
            for assertion in _assertions(column, cell):
                if column in ("contains", "not_contains", "forbidden") and ", " in assertion.text and '"' not in cell:
                    self._found.note(_COMMAS, where)
                yield assertion


def _assertions(column: str, cell: str) -> Iterator[Assertion]:
    if column == "statement":
        yield Assertion(column, cell, [judged(cell)])
    elif column == "expected":
        yield Assertion(column, cell, [judged(f"The reply agrees in substance with what is expected: {cell}")])
    else:
        for value in values_in(cell, at_every_comma=column == "tool"):
            is_quoted = f'"{value}"' in cell or f"“{value}”" in cell
            either = [value] if is_quoted else [part.strip() for part in value.split("|") if part.strip()]
            if column == "tool":
                yield Assertion(column, value, [{"check": "call", "tool": "|".join(either).removesuffix("()")}])
            elif column == "contains":
                yield Assertion(column, value, [_contains(either or [value])])
            elif column == "not_contains":
                yield Assertion(column, value, [{"check": column, "value": part} for part in either or [value]])
            else:
                yield Assertion(column, value, forbidden=either or [value])


def _contains(either: list[str]) -> Json:
    if len(either) == 1:
        return {"check": "contains", "value": either[0]}
    return {"check": "regex", "value": "(?i)" + "|".join(map(re.escape, either))}
