"""A project's data files and documents, as data and as values."""

import csv
import io
import json
import re
import tomllib

from rook_tui.errors import RookError
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.tree import Tree
from rook_tui.store.yaml_reader import parse_yaml


def parse_data(tree: Tree, file: str, text: str | None = None) -> object:
    """The data in a file, or None if it is not well-formed."""
    text = tree.text(file) if text is None else text
    try:
        if file.endswith(".json"):
            return json.loads(text)
        if file.endswith(".jsonl"):
            return [json.loads(line) for line in text.split("\n") if line.strip()]
        if file.endswith(".csv"):
            return _rows(text)
        return tomllib.loads(text) if file.endswith(".toml") else parse_yaml(text, file)
    except (ValueError, RecursionError, csv.Error, RookError):
        return None


def _rows(text: str) -> list[dict[str, object]]:
    """The header is the first full row, so a title above it does no harm."""
    delimiter = max(",;\t|", key=text[:2000].count)
    table = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text), delimiter=delimiter)]
    filled = [sum(map(bool, row)) for row in table]
    start = filled.index(max(filled[:10], default=0))
    rows = (zip(table[start], row, strict=False) for row in table[start + 1 :] if any(row))
    return [{key: _typed(cell) for key, cell in row if key and cell} for row in rows]


def _typed(cell: str) -> object:
    """`007` and `1,500` stay text."""
    plain = re.fullmatch(r"(?i)true|false|-?(0|[1-9]\d{0,8})(\.\d+|,\d\d?)?", cell)
    return json.loads(re.sub(r"\.0+$", "", cell.lower().replace(",", "."))) if plain else cell


def file_value(program: Program, file: str, *, parsed: bool) -> Value:
    if (file, parsed) not in program.data_files:
        tree = program.tree
        node = n.from_data(parse_data(tree, file) if parsed else tree.text(file))
        program.data_files[file, parsed] = value_in(program, program.module(file).scope, node)
    return program.data_files[file, parsed]
