"""A run as a CSV file that a spreadsheet opens as it is, with a row for each scenario or conversation."""

import csv
import io
import re
from collections.abc import Iterator

from rook_tui.domain.report import Row
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.report.check_words import finding_of
from rook_tui.report.results import Results
from rook_tui.text.strings import clip, printable

COLUMNS = (
    "id title status summary failed not_verified evidence message reply category latency_ms tokens change triage run_id"
).split()

_LONGEST_CELL = 32_000
"""Excel holds 32,767 characters in a cell, and spills the rest into the next row."""
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# A spreadsheet would drop the zeros of 007 or 1.50, round a long id, and take 3-4 for a date or 12e3 for 12000.
_VALUE_LIKE = re.compile(r"(?i)(?=.*\d)[\W\d]+(?:[ap]m)?|[\d.,]+e[+-]?\d+|true|false")
_SMALL_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")


def table(results: Results) -> str:
    stream = io.StringIO()
    stream.write("\ufeff")  # Without it, Excel does not read the file as UTF-8.
    writer = csv.DictWriter(stream, COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for cells in (*(_judged(results, row) for row in results.report.scenarios), *_unjudged(results)):
        texts = {name: _as_text(cell) for name, cell in cells.items() if isinstance(cell, str) and name != "run_id"}
        writer.writerow(cells | texts)
    return stream.getvalue()


def _as_text(cell: str) -> str:
    shown = printable(clip(cell, _LONGEST_CELL))
    is_changed = _FORMULA.match(cell) or (_VALUE_LIKE.fullmatch(shown) and not _SMALL_NUMBER.fullmatch(shown))
    # Excel counts a character outside the basic plane as two.
    fitted = shown.encode("utf-16-le")[: _LONGEST_CELL * 2].decode("utf-16-le", "ignore")
    return f"'{fitted}" if is_changed else fitted


def _judged(results: Results, row: Row) -> dict[str, object]:
    run, standing = results.store_of(row.scenario_id), results.standings.get(row.scenario_id)
    cells: dict[str, object] = {
        "id": row.scenario_id,
        "title": row.title,
        "status": row.status.value,
        "summary": row.summary,
        "category": row.category,
        "latency_ms": round(row.latency_ms),
        "change": row.change or "",
        "triage": standing.label if standing else "",
        "run_id": run.id,
    }
    if (verdict := results.verdict(row.scenario_id)) is None:
        return cells
    failures = [result for result in verdict.criteria if result.status is Status.FAIL]
    cells |= {
        "failed": "\n".join(map(finding_of, failures)),
        "not_verified": "\n".join(verdict.gaps),
        "evidence": "\n".join(dict.fromkeys(result.evidence for result in failures if result.evidence)),
        "tokens": verdict.usage.total_tokens if verdict.usage else "",
    }
    try:
        record = run.record(row.scenario_id, verdict.attempt)
    except RookError:
        return cells  # The verdict stands without its record.
    if record and record.turns:
        cells |= {"message": "\n".join(turn.user for turn in record.turns), "reply": record.reply}
    return cells


def _unjudged(results: Results) -> Iterator[dict[str, object]]:
    report, run_id = results.report, results.run.id
    judged = {row.scenario_id for row in report.scenarios}
    for scenario_id in (planned for planned in results.run.planned if planned not in judged):
        why = "It was in flight when the run ended." if scenario_id in report.in_flight else results.halt_reason or ""
        yield {"id": scenario_id, "status": "Not run", "summary": why, "run_id": run_id}
    for entry in report.left_out:
        yield {"id": entry.scenario_id, "status": entry.kind.capitalize(), "summary": entry.reason, "run_id": run_id}
