"""The rows that SQL statements seed a database with."""

import re
from collections.abc import Iterator
from typing import Any

from rook_tui.explore.code.literals import data_of, text_of
from rook_tui.explore.code.nodes import Module
from rook_tui.explore.code.program import Program, value_in

_INTO = r"(?is)INSERT\s+(?:OR\s+\w+\s+)?INTO\s+\W?(\w+)\W?\s*(?:\(([^)]*)\))?\s*VALUES\s*"
_INSERT = re.compile(_INTO + r"(\(.*?\))\s*(?:;|\"|`|\Z)")
_VALUE = r"'(?:[^']|'')*'|[\w.+-]+"
_CONSTRAINTS = ("PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "CONSTRAINT")


def inserted(text: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for table, columns, rows in _INSERT.findall(text):
        cells = [re.findall(_VALUE, row) for row in re.findall(r"\(((?:'(?:[^']|'')*'|[^()'])*)\)", rows)]
        if not re.search(r"[(,]\s*(\?|[:$@%]\w)", rows):
            yield table, _named(_columns(table, columns, text), [list(map(_value, row)) for row in cells])


def bound_rows(program: Program, module: Module) -> Iterator[tuple[str, list[dict[str, Any]], int]]:
    """`executemany("INSERT INTO … VALUES (?, ?)", rows)`."""
    for call, scope in module.calls.get("executemany", ()):
        given = [value_in(program, scope, each) for each in call.args]
        if len(given) == 2 and (into := re.search(_INTO, text_of(given[0]))):
            names = _columns(into[1], into[2] or "", program.tree.text(module.file))
            rows = data_of(given[1])
            yield into[1], _named(names, rows if isinstance(rows, list) else []), 1


def _named(names: list[str], rows: list[Any]) -> list[dict[str, Any]]:
    return [dict(zip(names, row, strict=True)) for row in rows if isinstance(row, list) and len(row) == len(names)]


def _columns(table: str, listed: str, text: str) -> list[str]:
    """Those that the statement lists, or else those that the table is created with."""
    created = re.search(rf"(?i)CREATE\s+TABLE[\w\s]*?\W{table}\W?\s*\(((?:[^()]|\([^()]*\))*)\)", text)
    if listed or not created:
        return re.findall(r"\w+", listed)
    names = re.findall(r"(?:^|,)\W*(\w+)", re.sub(r"\([^()]*\)", "", created[1]))
    return [name for name in names if name.upper() not in _CONSTRAINTS]


def _value(cell: str) -> str | float:
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", cell):
        return float(cell) if "." in cell else int(cell)
    return cell[1:-1].replace("''", "'") if cell[0] == "'" else cell
