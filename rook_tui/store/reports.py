"""report.yaml. Its rows come last, one to a line in YAML's JSON form, which is a hundred times faster each way."""

import json
from contextlib import suppress
from pathlib import Path

from rook_tui.domain.report import Report, Row
from rook_tui.store.documents import FORMAT, dump_yaml, parse_model
from rook_tui.store.files import explained, read_text, shown, write_file

_ROWS = "\nscenarios:\n- "


def write_report(path: Path, report: Report) -> None:
    head = dump_yaml({"format": FORMAT, **report.model_dump(mode="json", exclude={"scenarios"})})
    rows = [json.dumps(row.brief(), ensure_ascii=False) for row in report.scenarios]
    write_file(path, head.removesuffix("\n") + (_ROWS + "\n- ".join(rows) if rows else "\nscenarios: []") + "\n")


def read_report(path: Path) -> Report:
    text = read_text(path)
    head, found, tail = text.partition(_ROWS)
    with suppress(ValueError):
        # Any other layout of the rows is still YAML, and is read as such below.
        if found:
            rows = [Row.model_validate(row) for row in json.loads("[" + tail.replace("\n- ", ",") + "]")]
            return parse_model(Report, head + "\n", shown(path)).model_copy(update={"scenarios": rows})
    return parse_model(Report, text, shown(path))


def write_in_place(path: Path, content: str) -> None:
    """For an export, whose path may be a link, a pipe or a file that CI holds open."""
    with explained("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, "utf-8", "backslashreplace")
