"""The files that an import reads."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.store.files import read_text, shown
from rook_tui.store.tables import BrokenRowError, rows_in
from rook_tui.store.workbooks import Sheet, read_workbook
from rook_tui.store.yaml_reader import parse_yaml
from rook_tui.text.json_data import NOT_JSON, load_json, parse_json
from rook_tui.text.strings import map_strings, storable

WORKBOOKS = (".xlsx", ".xlsm")
TABLES = (".csv", ".tsv", ".txt", ".tab", *WORKBOOKS)
DATA = (".yaml", ".yml", ".json", ".jsonl")


def text_of(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise RookError(f"{shown(path)} is not a file. Name the file that holds the cases.")
    return read_text(path, limits.IMPORT_BYTES)


def sheets_of(path: Path, is_heading: Callable[[str], bool]) -> list[Sheet]:
    if path.suffix.lower() in WORKBOOKS and path.is_file():
        return read_workbook(path)
    try:
        return [Sheet("", rows_in(text_of(path), is_heading))]
    except BrokenRowError as error:
        raise RookError(f"{shown(path)}:{error.line}: {error}.") from error


def data_of(path: Path) -> Any:
    text, name, suffix = text_of(path), shown(path), path.suffix.lower()
    if suffix == ".jsonl":
        return [_json(line, name, number) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    return _json(text, name, 1) if suffix == ".json" else parse_yaml(text, name)


def _json(text: str, name: str, first_line: int) -> Any:
    if (data := parse_json(text)) is not NOT_JSON:
        return map_strings(data, storable)
    try:
        load_json(text)
    except json.JSONDecodeError as error:
        raise RookError(f"{name}:{first_line + error.lineno - 1}: not valid JSON ({error.msg}). Fix it.") from error
    except ValueError:
        pass
    raise RookError(f"{name}: nested deeper than the limit of {limits.NESTING}.")
