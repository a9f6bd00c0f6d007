"""Two runs side by side."""

from collections.abc import Callable
from typing import NamedTuple

from rook_tui.domain.record import Record
from rook_tui.domain.report import Report, Row
from rook_tui.domain.verdict import Status
from rook_tui.judge.calls import calls_of
from rook_tui.store.runs import RunStore
from rook_tui.text.strings import as_text, natural_key

_ORDER = ("newly failing", "fixed", "changed", "redefined", "added", "removed", "same")


class Pair(NamedTuple):
    scenario_id: str
    before: Row | None
    after: Row | None

    @property
    def difference(self) -> str:
        """`changed` is to or from Unable to Verify."""
        if self.before is None or self.after is None:
            return "added" if self.after else "removed"
        if self.before.definition != self.after.definition:
            return "redefined"
        if self.before.status is self.after.status:
            return "same"
        if Status.UNVERIFIED in (self.before.status, self.after.status):
            return "changed"
        return "newly failing" if self.after.status is Status.FAIL else "fixed"


class Section(NamedTuple):
    """Lines of outside text, as they were recorded."""

    name: str
    before: list[str]
    after: list[str]


def compare(before: Report, after: Report) -> list[Pair]:
    """Every scenario of either run, the differences first."""
    old, new = ({row.scenario_id: row for row in report.scenarios} for report in (before, after))
    pairs = [Pair(scenario_id, old.get(scenario_id), new.get(scenario_id)) for scenario_id in old | new]
    return sorted(pairs, key=lambda pair: (_ORDER.index(pair.difference), natural_key(pair.scenario_id)))


def diff(before: RunStore, after: RunStore, scenario_id: str) -> list[Section]:
    """The replies, the calls and the effects of one scenario in each run."""
    old, new = judged_record(before, scenario_id), judged_record(after, scenario_id)
    readers: dict[str, Callable[[Record], list[str]]] = {"Reply": _replies, "Calls": _calls, "Effects": effect_lines}
    return [Section(name, read(old) if old else [], read(new) if new else []) for name, read in readers.items()]


def judged_record(run_store: RunStore, scenario_id: str) -> Record | None:
    """The attempt that the verdict is about. None if it was left out when the run was shared."""
    verdict = run_store.verdict(scenario_id)
    return run_store.record(scenario_id, verdict.attempt if verdict else 1)


def _replies(record: Record) -> list[str]:
    replies = (turn.reply or (f"({turn.failure.message})" if turn.failure else "") for turn in record.turns)
    return [line for reply in replies for line in reply.split("\n")]


def _calls(record: Record) -> list[str]:
    return [call.quote + ("" if call.status == "executed" else f" [{call.status}]") for call in calls_of(record)]


def effect_lines(record: Record) -> list[str]:
    lines = []
    for probe in record.probes:
        readings = (reading.error or as_text(reading.value) for reading in (probe.before, probe.after) if reading)
        lines.append(f"{probe.probe} {as_text(probe.with_)}: " + " → ".join(readings))
    for change in record.files:
        lines += [f"{change.path} {change.change}", *change.diff.splitlines()]
    return lines + [as_text(effect) for effect in record.effects]
