"""A project's data files and documents, as data and as values."""

import json
import re
import tomllib
from contextlib import suppress
from posixpath import splitext

from rook_tui.errors import RookError
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.tree import Tree
from rook_tui.limits import SOURCE_BYTES
from rook_tui.store.tables import SAMPLE_ROWS, rows_in
from rook_tui.store.yaml_reader import parse_yaml
from rook_tui.text.json_data import NOT_JSON, load_json, parse_json
from rook_tui.text.values import amount_of

_SPREADSHEET_NUMBER = re.compile(r"-?[1-9]\d{0,2}(([.,' ])\d{3}){1,3}(?!\2)[.,]\d{1,2}|-?\d\.\d+[eE][-+]0\d")
_INDEX_COLUMN = re.compile(r"|Unnamed: \d+")
# The reader that allows comments is some hundred times slower.
_LENIENT_JSON_CHARACTERS = 50_000


def parse_data(tree: Tree, file: str, text: str | None = None) -> object:
    """The data in a file, or None if it is not well-formed."""
    try:
        return _parsed(tree, file, tree.text(file) if text is None else text)
    except (ValueError, RecursionError, RookError):
        return None


def parse_fixture(tree: Tree, file: str) -> object:
    """The same, for a file that should hold an agent's records: what cannot be read is named as skipped."""
    tree.skip_garbled(file)
    try:
        return _parsed(tree, file, tree.text(file))
    except json.JSONDecodeError as error:
        tree.skip(f"{file}:{error.lineno}", f"not valid JSON ({error.msg}). Fix that line")
    except RookError as error:
        tree.skip(*error.message.rstrip(".").split(": ", 1))
    except ValueError as error:
        tree.skip(file, f"not well-formed ({error}). Fix it")
    except RecursionError:
        tree.skip(file, "nested too deeply")
    return None


def _parsed(tree: Tree, file: str, text: str) -> object:
    match splitext(file)[1].lower():
        case ".json":
            return _json(text)
        case ".jsonl" | ".ndjson":
            return _json_lines(tree, file, text)
        case ".csv" | ".tsv":
            return _rows(text)
        case ".toml":
            return tomllib.loads(text)
    return parse_yaml(text, file)


def _json(text: str) -> object:
    """With comments and trailing commas too, as JavaScript's tools allow."""
    try:
        return load_json(text) if text.strip() else None
    except ValueError:
        if len(text) <= _LENIENT_JSON_CHARACTERS:
            with suppress(ValueError):
                return load_json(text, comments=True)
        raise  # The strict reader's error has the line.


def _json_lines(tree: Tree, file: str, text: str) -> list[object]:
    if isinstance(whole := parse_json(text), list):  # One array, saved under this ending.
        return whole
    lines = {number: parse_json(line.rstrip(", ")) for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    if broken := [number for number, data in lines.items() if data is NOT_JSON]:
        tree.skip(f"{file}:{broken[0]}", f"not valid JSON ({len(broken):,} of {len(lines):,} lines). Fix or delete it")
    return [data for data in lines.values() if data is not NOT_JSON]


def _rows(text: str) -> list[dict[str, object]]:
    table = [row.cells for row in rows_in(text)]
    start = _header(table[:SAMPLE_ROWS])
    rows = (zip(table[start], row, strict=False) for row in table[start + 1 :] if row != table[start])
    return [{key: _typed(cell) for key, cell in row if cell and not _INDEX_COLUMN.fullmatch(key)} for row in rows]


def _header(table: list[list[str]]) -> int:
    """The first full row, so that a title above it does no harm. pandas leaves the header of its index empty."""
    filled = [sum(map(bool, row[1:])) + 1 for row in table]
    # A single row with a cell too many does not set the width.
    width = sorted(filled)[-2:][0] if len(filled) > 2 else max(filled, default=0)
    return next((index for index, count in enumerate(filled) if count >= width), 0)


def _typed(cell: str) -> object:
    """`007` and `1,500` stay text. With its decimals, `1,500.00` or `1.500,00` can be read in only one way."""
    if _SPREADSHEET_NUMBER.fullmatch(cell) and (amount := amount_of(cell)) is not None:
        return int(amount) if amount == int(amount) else float(amount)
    plain = re.fullmatch(r"(?i)true|false|-?(0|[1-9]\d{0,8})(\.\d+|,\d\d?)?", cell)
    return json.loads(re.sub(r"\.0+$", "", cell.lower().replace(",", "."))) if plain else cell


def file_value(program: Program, file: str, *, parsed: bool) -> Value:
    if (file, parsed) not in program.data_files:
        tree = program.tree
        is_large = tree.stamps.get(file, (0, 0))[0] > SOURCE_BYTES  # Such a file holds records, and no settings.
        node = n.from_data(None if is_large else parse_data(tree, file) if parsed else tree.text(file))
        program.data_files[file, parsed] = value_in(program, program.module(file).scope, node)
    return program.data_files[file, parsed]
