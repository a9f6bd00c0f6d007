"""Each scenario's results over the runs of one profile, and what a new result changes."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self

from rook_tui.domain.report import Change, Row, SuiteTotals
from rook_tui.domain.verdict import Status
from rook_tui.store.run_index import ABSENT, CELLS, Entry, RunIndex, RunSummary

_BARS = {Status.PASS: "▁", Status.UNVERIFIED: "▄", Status.FAIL: "█"}
_SPARK = {ord(ABSENT): None} | {ord(letter): _BARS[cell.status] for letter, cell in CELLS.items()}
_UNDECIDED = ABSENT + "".join(letter for letter, cell in CELLS.items() if cell.status is Status.UNVERIFIED)
_DECIDED_SPAN = re.compile(f"[^{re.escape(_UNDECIDED)}]+")
_UNVERIFIED_CELL = re.compile(f"[{re.escape(_UNDECIDED.strip())}]")


class TrendPoint(NamedTuple):
    """The suite as one run left it."""

    run: RunSummary
    suite: SuiteTotals

    def figures(self) -> dict[str, float | None]:
        """What the charts plot. A run of part of the suite says nothing of the whole one's gap, latency or tokens.

        A replay waits for no model and spends nothing, so it has no latency or tokens either.
        """
        run, suite = self.run, self.suite
        own = {"assurance_gap": run.assurance_gap, "latency_ms": run.latency_ms, "tokens": run.tokens}
        own |= {"latency_ms": None, "tokens": None} if run.recordings == "replay" else {}
        whole = not run.halted and run.suite_size is None and run.scenarios >= suite.scenarios
        return {
            "decided_share": suite.decided / suite.scenarios if suite.scenarios else None,
            "pass_rate": suite.pass_rate,
            **(own if whole else dict.fromkeys(own)),
        }


class Point(NamedTuple):
    """One scenario in one run."""

    run: RunSummary
    status: Status
    compromised: bool
    change: Change | None
    definition: str


class History:
    """Runs are the lines of a grid and scenarios its columns, so one scenario's past is a slice of a string."""

    def __init__(self, index: RunIndex, entries: list[Entry]) -> None:
        self._index = index
        self._entries = entries = list(_with_failures_that_no_replay_clears(entries))
        self._columns = {scenario_id: at for at, scenario_id in enumerate(index.definitions)}
        self._grid = "".join(entry.cells.ljust(len(self._columns), ABSENT) for entry in entries)

    @classmethod
    def empty(cls) -> Self:
        return cls(RunIndex(), [])

    @property
    def runs(self) -> list[RunSummary]:
        """Oldest first, each with its own figures."""
        return [entry.summary for entry in self._entries]

    @cached_property
    def trend(self) -> list[TrendPoint]:
        """After each run, the suite's numbers from each scenario's latest decided result."""
        cells, revisions = [ABSENT] * len(self._columns), [ABSENT] * len(self._columns)
        points, whole_size = [], None
        for entry in self._entries:
            self._apply(entry, cells, revisions)
            run = entry.summary
            if run.suite_size is None:
                whole_size = run.scenarios
            elif whole_size is not None:
                whole_size -= len(entry.retired)
            size = (run.suite_size or 0) if whole_size is None else whole_size
            points.append(TrendPoint(run, _suite_totals("".join(cells), size)))
        return points

    def _apply(self, entry: Entry, cells: list[str], revisions: list[str]) -> None:
        """Unable to Verify replaces a decided result only if that was of another definition of the scenario."""
        for scenario_id in entry.retired:
            if (at := self._columns.get(scenario_id)) is not None:
                cells[at] = revisions[at] = ABSENT
        for match in _DECIDED_SPAN.finditer(entry.cells):
            span = slice(*match.span())
            cells[span], revisions[span] = entry.cells[span], entry.revisions[span]
        for match in _UNVERIFIED_CELL.finditer(entry.cells):
            if revisions[at := match.start()] != entry.revisions[at]:
                cells[at], revisions[at] = entry.cells[at], entry.revisions[at]

    @property
    def members(self) -> list[str]:
        """The scenarios that have a result, less those that a later run found gone from the suite."""
        retired = {scenario_id: at for at, entry in enumerate(self._entries) for scenario_id in entry.retired}
        return [name for name in self._columns if self._column(name)[retired.get(name, 0) :].strip(ABSENT)]

    def sparkline(self, scenario_id: str, width: int = 8) -> str:
        """Its last results, oldest first: low for Pass, middle for Unable to Verify, high for Fail."""
        return self._column(scenario_id).translate(_SPARK)[-width:]

    def points(self, scenario_id: str) -> list[Point]:
        """Oldest first."""
        return list(self._backwards(scenario_id, ABSENT))[::-1]

    def last(self, scenario_id: str) -> Point | None:
        return next(self._backwards(scenario_id, ABSENT), None)

    def latest(self) -> dict[str, Point]:
        """The result that stands for each scenario of the suite that has one."""
        return {scenario_id: self._standing(scenario_id) for scenario_id in self.members}

    def _standing(self, scenario_id: str) -> Point:
        """Its last result. Unable to Verify never hides a failure, and in a run that was stopped it hides nothing."""
        last = next(self._backwards(scenario_id, ABSENT))
        if not self._column(scenario_id).strip(_UNDECIDED):
            return last
        all_stopped = True
        for point in self._backwards(scenario_id, ABSENT):
            if point.definition != last.definition:
                break
            if point.status is not Status.UNVERIFIED:
                return point if all_stopped or point.status is Status.FAIL else last
            all_stopped = all_stopped and point.run.halted
        return last

    def change(self, row: Row, agent_version: str, *, replayed: bool = False) -> Change | None:
        """What a result changes, if it comes after all these runs. Unable to Verify is no flip."""
        last = self.last(row.scenario_id)
        if last and last.definition != row.definition:
            return "redefined"
        if row.repeats and 0 < row.repeats[0] < row.repeats[1]:
            return "flaky"
        if last is None or row.status in (last.status, Status.UNVERIFIED):
            return None
        earlier = self._comparable(row)
        previous = next(earlier, None)
        if previous is None or previous.status is row.status:
            return None
        if replayed and previous.status is Status.FAIL and previous.run.recordings is None:
            return None
        if _flipped_before(previous, earlier, agent_version):
            return "flaky"
        return "newly_failing" if row.status is Status.FAIL else "fixed"

    def _comparable(self, row: Row) -> Iterator[Point]:
        for point in self._backwards(row.scenario_id, _UNDECIDED):
            if point.definition != row.definition:
                return
            yield point

    def _column(self, scenario_id: str) -> str:
        at = self._columns.get(scenario_id)
        return "" if at is None else self._grid[at :: len(self._columns)]

    def _backwards(self, scenario_id: str, passing_over: str) -> Iterator[Point]:
        column = self._column(scenario_id)
        while column := column.rstrip(passing_over):
            entry = self._entries[len(column) - 1]
            definition = self._index.definition(scenario_id, entry.revisions[self._columns[scenario_id]])
            yield Point(entry.summary, *CELLS[column[-1]], definition)
            column = column[:-1]


def _with_failures_that_no_replay_clears(entries: list[Entry]) -> Iterator[Entry]:
    """A failure on the real model that was not recorded stays until the real model passes: no replay has its answers.

    So a replay's result for that scenario is left out of its history.
    """
    has_a_replay = any(entry.summary.recordings == "replay" for entry in entries)
    unrecorded_failures: dict[int, str] = {}
    for entry in entries:
        if entry.summary.recordings == "replay":
            cells = list(entry.cells)
            for at, revision in unrecorded_failures.items():
                if entry.revisions[at : at + 1] == revision:
                    cells[at] = ABSENT
            yield entry._replace(cells="".join(cells))
            continue
        for at, letter in enumerate(entry.cells if has_a_replay else ""):
            if letter not in _UNDECIDED:
                unrecorded_failures.pop(at, None)
                if CELLS[letter].status is Status.FAIL and entry.summary.recordings is None:
                    unrecorded_failures[at] = entry.revisions[at]
        yield entry


def _suite_totals(letters: str, size: int) -> SuiteTotals:
    counts = {CELLS[letter]: letters.count(letter) for letter in set(letters) - {ABSENT}}
    passed, failed = (
        sum(count for cell, count in counts.items() if cell.status is status) for status in (Status.PASS, Status.FAIL)
    )
    return SuiteTotals(
        scenarios=max(size, sum(counts.values())),
        decided=passed + failed,
        passed=passed,
        failed=failed,
        compromised=sum(count for cell, count in counts.items() if cell.compromised),
        pass_rate=passed / (passed + failed) if passed + failed else None,
    )


def _flipped_before(later: Point, earlier: Iterator[Point], agent_version: str) -> bool:
    """Whether its result has already turned since the agent became this version."""
    while later.run.agent_version == agent_version:
        point = next(earlier, None)
        if later.change == "flaky" or (point and point.status is not later.status):
            return True
        if point is None:
            break
        later = point
    return False
