"""An agent's runs. Each file is written whole, the moment its content is known."""

import json
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from rook_tui.domain.record import Record
from rook_tui.domain.run import Run
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import NextStep, RookError, Step
from rook_tui.store.documents import FORMAT, explain, read_model, write_yaml
from rook_tui.store.files import explained, is_locked, locked, read_json, shown, write_file
from rook_tui.store.rules import RuleStore
from rook_tui.text.strings import natural_key

_RUN_ID = re.compile(r"\d{8}-\d{6}-\d{3}[0-9a-f]{4}")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class DamagedError(RookError):
    """A file that Rook wrote is cut short or garbled. It can be made again from the run's other files."""


@contextmanager
def rebuildable(next_step: NextStep | None = None) -> Iterator[None]:
    """A file that cannot be read within is damaged, unless a newer Rook wrote it."""
    try:
        yield
    except RookError as error:
        if error.remedy == "update":
            raise
        raise DamagedError(
            f"{error.message.removesuffix(' Add it.')} The file is damaged.", next_step=next_step
        ) from error


@dataclass(frozen=True)
class RunStore:
    dir: Path

    @property
    def id(self) -> str:
        return self.dir.name

    def load(self) -> Run:
        return read_model(Run, self.dir / "run.yaml")

    def save(self, run: Run) -> None:
        write_yaml(self.dir / "run.yaml", {"format": FORMAT, **run.data()})

    @property
    def rules(self) -> RuleStore:
        """The rules that the run was judged by."""
        return RuleStore(self.dir / "rules.yaml")

    @contextmanager
    def live(self) -> Iterator[None]:
        """Mark the run as going. The mark is a lock on its folder, so it ends with this process however that ends."""
        with locked(self.dir):
            yield

    def is_live(self) -> bool:
        return is_locked(self.dir)

    def folder(self, scenario_id: str) -> Path:
        return self.dir.joinpath("scenarios", scenario_id)

    def snapshot(self, scenario_id: str) -> Scenario | None:
        """The scenario as it was run. It is saved before the first call, so it marks the attempt as begun."""
        path = self.folder(scenario_id) / "snapshot.yaml"
        return read_model(Scenario, path) if path.exists() else None

    def save_snapshot(self, scenario: Scenario) -> None:
        write_yaml(self.folder(scenario.id) / "snapshot.yaml", scenario.brief())

    def _record_path(self, scenario_id: str, attempt: int) -> Path:
        return self.dir.joinpath("scenarios", scenario_id, f"attempt-{attempt}.json")

    def has_record(self, scenario_id: str, attempt: int = 1) -> bool:
        return self._record_path(scenario_id, attempt).exists()

    def record(self, scenario_id: str, attempt: int = 1) -> Record | None:
        path = self._record_path(scenario_id, attempt)
        try:
            return Record.model_validate(read_json(path)) if path.exists() else None
        except ValidationError as error:
            raise RookError(f"{shown(path)}: {explain(error)}") from error

    def records(self, scenario_id: str) -> list[Record]:
        found: list[Record] = []
        while record := self.record(scenario_id, len(found) + 1):
            found.append(record)
        return found

    def save_record(self, record: Record) -> None:
        path = self._record_path(record.scenario_id, record.attempt)
        write_file(path, json.dumps(record.brief(), ensure_ascii=False) + "\n")

    def verdict(self, scenario_id: str) -> Verdict | None:
        path = self.folder(scenario_id) / "verdict.yaml"
        with rebuildable(Step.REBUILD_VERDICTS.on(self.id)):
            return read_model(Verdict, path) if path.exists() else None

    def verdicts(self, damaged: list[DamagedError] | None = None) -> Iterator[Verdict]:
        """A damaged verdict raises, or is added to `damaged` if that is given."""
        for name in sorted((path.parent.name for path in self.dir.glob("scenarios/*/verdict.yaml")), key=natural_key):
            try:
                verdict = self.verdict(name)
            except DamagedError as error:
                if damaged is None:
                    raise
                damaged.append(error)
            else:
                yield from filter(None, [verdict])

    def save_verdict(self, verdict: Verdict) -> None:
        write_yaml(self.folder(verdict.scenario_id) / "verdict.yaml", verdict.data())


def new_run_id() -> str:
    """Ids sort by time, and their random end keeps runs from different processes and machines apart."""
    milliseconds = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3]
    return f"{milliseconds}{secrets.token_hex(2)}"


def _is_rooks(run_file: Path) -> bool:
    """TestMu keeps its runs in the same folder. Rook's have its kind of id, or else state their format."""
    if _RUN_ID.fullmatch(run_file.parent.name):
        return True
    with explained("read", run_file):
        return re.search(rb"(?m)^format: ", run_file.read_bytes()) is not None


@dataclass(frozen=True)
class Runs:
    """The runs of the suite. Audits are kept apart, so that nothing here counts them."""

    dir: Path

    def new(self) -> RunStore:
        return RunStore(self.dir / new_run_id())

    def all(self) -> list[RunStore]:
        """Oldest first."""
        return [RunStore(path.parent) for path in sorted(self.dir.glob("*/run.yaml")) if _is_rooks(path)]

    def find(self, reference: str | None = None) -> RunStore:
        if reference and (self.dir.with_name("audits") / reference / "run.yaml").is_file() and "/" not in reference:
            raise RookError(f"{reference} is an audit, and this needs a run that called the agent.")
        return find_among(self.all(), reference)


def find_among(runs: Sequence[RunStore], reference: str | None) -> RunStore:
    """A run by its id, a unique start or end of its id, or its name. By default, the last one."""
    if not runs:
        raise RookError("There is no run yet.", next_step=Step.START_RUN)
    if reference is None or reference == "last":
        return runs[-1]
    matching = [run for run in runs if run.id.startswith(reference) or run.id.endswith(reference)]
    if len(matching) == 1:
        return matching[0]
    if named := next((run for run in reversed(runs) if run.load().name == reference), None):
        return named
    latest = ", ".join(run.id for run in (matching or runs)[-3:])
    cause = f"Several runs match `{reference}`" if matching else f"There is no run `{reference}`"
    raise RookError(f"{cause}. The latest: {latest}.")
