"""report.yaml. Its rows come last, one to a line in YAML's JSON form, which is a hundred times faster each way."""

import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from rook_tui.domain.report import Report, Row
from rook_tui.domain.verdict import Status
from rook_tui.store.documents import FORMAT, parse_model
from rook_tui.store.files import explained, read_text, shown, write_file
from rook_tui.store.runs import DamagedError, rebuildable
from rook_tui.store.yaml_writer import dump_yaml

_ROWS = "\nscenarios:\n- "


def write_report(path: Path, report: Report) -> None:
    head = dump_yaml({"format": FORMAT, **report.model_dump(mode="json", exclude={"scenarios"})})
    rows = [json.dumps(row.brief(), ensure_ascii=False) for row in report.scenarios]
    write_file(path, head.removesuffix("\n") + (_ROWS + "\n- ".join(rows) if rows else "\nscenarios: []") + "\n")


def read_report(path: Path) -> Report:
    with rebuildable():
        report = _parse(read_text(path), path)
        _check_whole(path, report, [row.status for row in report.scenarios])
    return report


def _check_whole(path: Path, report: Report, statuses: list[str]) -> None:
    """A report that was cut at the end of a line is still YAML, but it lacks rows that its totals count."""
    totals = report.totals
    counted = Counter({Status.PASS: totals.passed, Status.FAIL: totals.failed, Status.UNVERIFIED: totals.unverifiable})
    if Counter(statuses) != counted or not (statuses or "scenarios" in report.model_fields_set):
        raise DamagedError(f"{shown(path)} does not list every scenario that it counts.")


def _parse(text: str, path: Path) -> Report:
    with suppress(ValueError):
        head, rows = _split(text)
        return parse_model(Report, head, shown(path)).model_copy(update={"scenarios": [*map(Row.model_validate, rows)]})
    # Any other layout of the rows is still YAML.
    return parse_model(Report, text, shown(path))


def skim_report(path: Path) -> tuple[Report, list[dict[str, Any]]]:
    """A report's totals and metrics, and its rows as unchecked data: for reading hundreds of them."""
    with suppress(ValueError, LookupError, TypeError), rebuildable():
        head, rows = _split(read_text(path))
        report = parse_model(
            Report, without_keys(head, "changes|clusters|unverified|left_out|rules|review|changed_writes"), shown(path)
        )
        _check_whole(path, report, [row["status"] for row in rows])
        return report, rows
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
