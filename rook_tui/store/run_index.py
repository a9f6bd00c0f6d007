"""Every run of an agent in one small file of the user's cache.

The runs on disk are the truth. Each load compares the index with them and reads only those that are new or changed,
so runs may arrive by git or be deleted, and so may the index.
"""

import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from rook_tui.domain.report import CHANGES, Change, Report, Totals
from rook_tui.domain.run import RecordingMode, Run
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.store.documents import parse_model
from rook_tui.store.files import read_text, shown, write_file
from rook_tui.store.home import Home
from rook_tui.store.reports import skim_report, without_keys
from rook_tui.store.runs import DamagedError, Runs, RunStore
from rook_tui.text.strings import fingerprint

_LAYOUT = 3


class Cell(NamedTuple):
    status: Status
    compromised: bool
    change: Change | None


ABSENT = " "
CELLS = {chr(48 + n): Cell(*values) for n, values in enumerate(product(Status, (False, True), (None, *CHANGES)))}
_LETTERS: dict[tuple[str, bool, str | None], str] = {cell: letter for letter, cell in CELLS.items()}
_FIRST_DEFINITION = ord("0")


class RunSummary(NamedTuple):
    id: str
    name: str | None
    profile_id: str
    agent_version: str
    started_at: str
    test: bool
    resumed_from: str | None
    halted: bool
    finished: bool
    """Whether it has a report. If not, it is under way or was killed, and the figures below are not known."""
    passed: int = 0
    failed: int = 0
    unverifiable: int = 0
    compromised: int = 0
    pass_rate: float | None = None
    assurance_gap: float | None = None
    latency_ms: float | None = None
    """The median."""
    tokens: float | None = None
    """The mean for a scenario."""
    scenarios: int = 0
    """How many it set out to decide."""
    suite_size: int | None = None
    """For a run of part of the suite, how many scenarios the whole had. None for a run of the whole."""
    kind: str = "run"
    """An `audit` is never in the index. Only a list that shows both kinds has one."""
    recordings: RecordingMode | None = None


class Entry(NamedTuple):
    stamp: str
    summary: RunSummary
    cells: str = ""
    """A letter of `CELLS` for each scenario, in the order of `RunIndex.definitions`."""
    revisions: str = ""
    """Likewise, a character that says which of the scenario's definitions was run."""
    retired: Sequence[str] = ()
    """The scenarios that left the suite before this run."""


@dataclass
class RunIndex:
    definitions: dict[str, list[str]] = field(default_factory=dict)
    """Each scenario that ever had a verdict, and the definitions that it has had."""
    entries: dict[str, Entry] = field(default_factory=dict)
    """By run id, oldest first."""

    def definition(self, scenario_id: str, revision: str) -> str:
        return self.definitions[scenario_id][ord(revision) - _FIRST_DEFINITION]

    def add(self, run_store: RunStore, stamp: str) -> None:
        path = run_store.dir / "run.yaml"
        run = parse_model(Run, without_keys(read_text(path), "planned|left_out"), shown(path))
        facts = (run.name, run.profile_id, run.agent_version, run.started_at, run.test, run.resumed_from)
        path = run_store.dir / "report.yaml"
        summary = RunSummary(
            run_store.id, *facts, halted=run.halted is not None, finished=path.exists(), recordings=run.recordings
        )
        if summary.finished:
            try:
                report, rows = skim_report(path)
            except DamagedError:
                report, rows = _from_verdicts(run_store)
            summary = summary._replace(
                **_figures(report), suite_size=run.suite_size if report.totals.unselected else None
            )
            self.entries[run_store.id] = Entry(stamp, summary, *self._encode(rows), run.retired)
        else:
            self.entries[run_store.id] = Entry(stamp, summary)

    def _encode(self, rows: list[dict[str, Any]]) -> tuple[str, str]:
        cells, revisions = {}, {}
        for row in rows:
            scenario_id, definition = row["scenario_id"], row.get("definition", "")
            known = self.definitions.setdefault(scenario_id, [])
            if definition not in known:
                known.append(definition)
            cells[scenario_id] = _LETTERS[row["status"], row.get("compromised", False), row.get("change")]
            revisions[scenario_id] = chr(_FIRST_DEFINITION + known.index(definition))
        return self._line(cells), self._line(revisions)

    def _line(self, letters: dict[str, str]) -> str:
        return "".join([letters.get(scenario_id, ABSENT) for scenario_id in self.definitions]).rstrip(ABSENT)


def _from_verdicts(run_store: RunStore) -> tuple[Report, list[dict[str, Any]]]:
    """What history needs of a run whose report is damaged, so that its failures stay known."""
    run, fields = run_store.load(), {"scenario_id", "status", "compromised", "definition"}
    rows = [verdict.model_dump(include=fields) for verdict in run_store.verdicts(damaged=[])]
    counts = Counter(row["status"] for row in rows)
    passed, failed = counts[Status.PASS], counts[Status.FAIL]
    totals = Totals(
        planned=len(run.planned),
        passed=passed,
        failed=failed,
        unverifiable=counts[Status.UNVERIFIED],
        unselected=run.unselected,
        compromised=sum(row["compromised"] for row in rows),
        pass_rate=passed / (passed + failed) if passed + failed else None,
    )
    return Report(run_id=run.id, totals=totals), rows


def _figures(report: Report) -> dict[str, Any]:
    names = {"passed", "failed", "unverifiable", "compromised", "pass_rate", "assurance_gap"}
    return {
        **report.totals.model_dump(include=names),
        "scenarios": report.totals.scenarios,
        "latency_ms": (report.metrics.get("latency_ms") or {}).get("p50"),
        "tokens": (report.metrics.get("tokens") or {}).get("mean"),
    }


def load_index(runs: Runs) -> RunIndex:
    path = Home.find().cache / "history" / f"{fingerprint(str(runs.dir.absolute()))}.json"
    index, stamps = _cached(path), _stamps(runs.dir)
    before = {run_id: entry.stamp for run_id, entry in index.entries.items()}
    for run_id, stamp in stamps.items():
        if before.get(run_id) != stamp:
            index.entries.pop(run_id, None)
            # A run that cannot be read says why when it is opened. It must not stop every later one.
            with suppress(RookError, KeyError, TypeError):
                index.add(RunStore(runs.dir / run_id), stamp)
    index.entries = {run_id: index.entries[run_id] for run_id in stamps if run_id in index.entries}
    # A lone run is read as fast as its index, and one in a temporary folder must leave nothing in the user's home.
    if len(stamps) > 1 and before != {run_id: entry.stamp for run_id, entry in index.entries.items()}:
        with suppress(RookError):
            write_file(path, json.dumps([_LAYOUT, index.definitions, list(index.entries.values())]))
    return index


def _cached(path: Path) -> RunIndex:
    with suppress(OSError, ValueError, TypeError):
        layout, definitions, entries = json.loads(path.read_bytes())
        if layout == _LAYOUT:
            read = [Entry(stamp, RunSummary(*summary), *lines) for stamp, summary, *lines in entries]
            return RunIndex(definitions, {entry.summary.id: entry for entry in read})
    return RunIndex()


def _stamps(folder: Path) -> dict[str, str]:
    """What changes when a run's report does, or until it has one, its run.yaml. Plain strings: this is the hot loop."""
    stamps = {}
    for run_id in sorted(os.listdir(folder)) if folder.is_dir() else ():  # noqa: PTH208
        for name in ("report.yaml", "run.yaml"):
            try:
                stat = os.stat(f"{folder}/{run_id}/{name}")  # noqa: PTH116
            except OSError:
                continue
            stamps[run_id] = f"{name} {stat.st_ino} {stat.st_mtime_ns} {stat.st_size}"
            break
    return stamps
