"""promptfoo's tests in a table, where each column is a variable unless its name starts with two underscores."""

import re
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.importing.files import sheets_of
from rook_tui.importing.promptfoo.assertions import is_type
from rook_tui.store.files import shown
from rook_tui.store.tables import SAMPLE_ROWS, TableRow
from rook_tui.text.json_data import Json, json_or_text

_SPECIAL = re.compile(r"__(?:expected\d*|description|prefix|suffix|metric|threshold|metadata:.+|config:.+)")
_SHORTHAND = re.compile(r"(?s)((?:trajectory:)?[a-z][a-z0-9-]*)(?:\(([\d.]+)\))?(?::(.*))?")
_OTHER_NAMES = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}


def is_special(heading: str) -> bool:
    return _SPECIAL.fullmatch(heading) is not None


def tests_in(path: Path, sheet_name: str) -> list[Json]:
    """`sheet_name` may be a sheet's number. Without one, the first sheet is read."""
    sheets = sheets_of(path, is_special)
    chosen = [sheet for number, sheet in enumerate(sheets, 1) if sheet_name in ("", sheet.name, str(number))]
    if not chosen:
        raise RookError(f"{shown(path)} has no sheet `{sheet_name}`.")
    rows = chosen[0].rows
    start = next((at for at, row in enumerate(rows[:SAMPLE_ROWS]) if any(map(is_special, row.cells))), 0)
    return [_test(rows[start].cells, row, shown(path)) for row in rows[start + 1 :]]


def _test(headings: list[str], row: TableRow, name: str) -> Json:
    if any(row.cells[len(headings) :]) or row.unread:
        cause = next(iter(row.unread.values()), "it has more cells than there are headings. Put them in double quotes")
        raise RookError(f"{name}, row {row.number}: {cause}.")
    cells = dict(zip(headings, row.cells + [""] * len(headings), strict=False))
    assertions = [
        shorthand(cell) | _settings(cells, heading)
        for heading, cell in zip(headings, row.cells, strict=False)
        if cell and re.fullmatch(r"__expected\d*", heading)
    ]
    metadata = {
        heading.removeprefix("__metadata:").removesuffix("[]"): cell.split(",") if heading.endswith("[]") else cell
        for heading, cell in cells.items()
        if cell and heading.startswith("__metadata:")
    }
    return {
        "description": cells.get("__description"),
        "vars": {heading: cell for heading, cell in cells.items() if heading and not heading.startswith("__")},
        "assert": assertions,
        "metadata": metadata,
        "options": {key: cells[f"__{key}"] for key in ("prefix", "suffix") if cells.get(f"__{key}")},
        **({"threshold": json_or_text(cells["__threshold"])} if cells.get("__threshold") else {}),
    }


def _settings(cells: dict[str, str], heading: str) -> Json:
    starts = ("__config:__expected:", f"__config:{heading}:")
    return {
        name.rpartition(":")[2]: json_or_text(cell) for name, cell in cells.items() if cell and name.startswith(starts)
    }


def shorthand(cell: str) -> Json:
    """`contains: Paris`, `similar(0.8): Hello` or `is-json`. Anything else is the whole reply."""
    if cell.startswith("file://") and cell.partition(":/")[2].split(":")[0].endswith((".py", ".js")):
        return {"type": "python" if ".py" in cell else "javascript", "value": cell}
    found = _SHORTHAND.fullmatch(cell)
    if not found or not is_type(kind := _OTHER_NAMES.get(found[1], found[1])):
        return {"type": "equals", "value": cell}
    assertion = {"type": kind, "value": (found[3] or "").strip() or None}
    return assertion | ({"threshold": json_or_text(found[2])} if found[2] else {})
