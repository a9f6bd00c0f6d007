"""Each scenario's results over the runs of one profile, and what a new result changes."""

from collections.abc import Iterator
from typing import NamedTuple, Self

from rook_tui.domain.report import Change, Row
from rook_tui.domain.verdict import Status
from rook_tui.store.run_index import ABSENT, CELLS, Entry, RunIndex, RunSummary

_BARS = {Status.PASS: "▁", Status.UNVERIFIED: "▄", Status.FAIL: "█"}
_SPARK = {ord(ABSENT): None} | {ord(letter): _BARS[cell.status] for letter, cell in CELLS.items()}
_UNDECIDED = ABSENT + "".join(letter for letter, cell in CELLS.items() if cell.status is Status.UNVERIFIED)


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
        self._entries = entries
        self._columns = {scenario_id: at for at, scenario_id in enumerate(index.definitions)}
        self._grid = "".join(entry.cells.ljust(len(self._columns), ABSENT) for entry in entries)

    @classmethod
    def empty(cls) -> Self:
        return cls(RunIndex(), [])

    @property
    def runs(self) -> list[RunSummary]:
        """Oldest first. Their figures are the agent's trends."""
        return [entry.summary for entry in self._entries]

    def sparkline(self, scenario_id: str, width: int = 8) -> str:
        """Its last results, oldest first: low for Pass, middle for Unable to Verify, high for Fail."""
        return self._column(scenario_id).translate(_SPARK)[-width:]

    def points(self, scenario_id: str) -> list[Point]:
        """Oldest first."""
        return list(self._backwards(scenario_id, ABSENT))[::-1]

    def last(self, scenario_id: str) -> Point | None:
        return next(self._backwards(scenario_id, ABSENT), None)

    def latest(self) -> dict[str, Point]:
        """The last result of every scenario that has one."""
        return {scenario_id: point for scenario_id in self._columns if (point := self.last(scenario_id))}

    def change(self, row: Row, agent_version: str) -> Change | None:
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
