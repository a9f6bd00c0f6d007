"""report.yaml. Its rows come last, one to a line in YAML's JSON form, which is a hundred times faster each way."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from rook_tui.domain.report import Report, Row
from rook_tui.store.documents import FORMAT, parse_model
from rook_tui.store.files import explained, read_text, shown, write_file
from rook_tui.store.yaml_writer import dump_yaml

_ROWS = "\nscenarios:\n- "


def write_report(path: Path, report: Report) -> None:
    head = dump_yaml({"format": FORMAT, **report.model_dump(mode="json", exclude={"scenarios"})})
    rows = [json.dumps(row.brief(), ensure_ascii=False) for row in report.scenarios]
    write_file(path, head.removesuffix("\n") + (_ROWS + "\n- ".join(rows) if rows else "\nscenarios: []") + "\n")


def read_report(path: Path) -> Report:
    text = read_text(path)
    with suppress(ValueError):
        head, rows = _split(text)
        return parse_model(Report, head, shown(path)).model_copy(update={"scenarios": [*map(Row.model_validate, rows)]})
    # Any other layout of the rows is still YAML.
    return parse_model(Report, text, shown(path))


def skim_report(path: Path) -> tuple[Report, list[dict[str, Any]]]:
    """A report's totals and metrics, and its rows as unchecked data: for reading hundreds of them."""
    with suppress(ValueError):
        head, rows = _split(read_text(path))
        return parse_model(Report, without_keys(head, "changes|clusters|unverified|left_out"), shown(path)), rows
    report = read_report(path)
    return report, [row.brief() for row in report.scenarios]


def without_keys(text: str, keys: str) -> str:
    """A YAML document less the top-level keys that match, whose long lists are then never parsed."""
    return re.sub(rf"(?m)^(?:{keys}):.*\n(?:[ #-].*\n|\r?\n)*", "", text)


def _split(text: str) -> tuple[str, list[dict[str, Any]]]:
    head, tail = text.split(_ROWS)
    return head + "\n", json.loads("[" + tail.replace("\n- ", ",") + "]")


def write_in_place(path: Path, content: str) -> None:
    """For an export, whose path may be a link, a pipe or a file that CI holds open."""
    with explained("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, "utf-8", "backslashreplace")
