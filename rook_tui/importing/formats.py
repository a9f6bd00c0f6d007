"""Telling which format a file is in, and reading it."""

from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.importing import adk
from rook_tui.importing.cases import CaseFile
from rook_tui.importing.files import DATA, TABLES, data_of, sheets_of
from rook_tui.importing.promptfoo import config, sheet_tests
from rook_tui.importing.table import read_table
from rook_tui.importing.table_columns import column_of
from rook_tui.store.files import shown
from rook_tui.store.tables import SAMPLE_ROWS

_FORMATS = "Rook imports a table (.csv, .tsv or .xlsx), a promptfoo configuration or an ADK evaluation set."


def read_cases(path: Path, root: Path) -> CaseFile:
    """`root` is the workspace, within which a configuration may name other files."""
    name, suffix = shown(path), path.suffix.lower()
    if not path.is_file():
        raise RookError(f"{name} is not a file. {_FORMATS}" if path.exists() else f"There is no {name}.")
    if suffix in TABLES:
        sheets = sheets_of(path, lambda cell: column_of(cell) is not None or sheet_tests.is_special(cell))
        cells = (cell for sheet in sheets[:1] for row in sheet.rows[:SAMPLE_ROWS] for cell in row.cells)
        if any(map(sheet_tests.is_special, cells)):
            return config.read_config({"tests": path.name}, path, root)
        return read_table(sheets, name)
    if suffix not in DATA:
        raise RookError(f"{_FORMATS} Save {name} as one of these.")
    data = data_of(path)
    if adk.is_evaluation_set(data):
        return adk.read_evaluation_set(data, path)
    if config.is_config(data):
        return config.read_config(data, path, root)
    raise RookError(f"{name} has neither promptfoo's `tests` nor ADK's `eval_cases`. {_FORMATS}")
