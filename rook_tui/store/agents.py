"""One agent's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from rook_tui.domain.agent import Agent, CoverageGap, Feature
from rook_tui.domain.base import Model
from rook_tui.errors import RookError, Step
from rook_tui.store.audits import Audits, AuditStore
from rook_tui.store.documents import (
    FORMAT,
    editing_yaml,
    parse_mapping,
    parse_model,
    read_model,
    write_yaml,
    yaml_files,
)
from rook_tui.store.files import read_text, shown
from rook_tui.store.profiles import ProfileStore
from rook_tui.store.recordings import RecordingStore
from rook_tui.store.rules import RuleStore
from rook_tui.store.runs import Runs, RunStore, find_among
from rook_tui.store.scenarios import ScenarioStore
from rook_tui.store.settlements import Settlements
from rook_tui.store.testmu import agents as testmu
from rook_tui.store.wordings import WordingStore
from rook_tui.text.strings import natural_key


class _Gaps(Model):
    gaps: list[CoverageGap] = Field(default_factory=list)


@dataclass(frozen=True)
class AgentStore:
    dir: Path
    root: Path | None = field(default=None, compare=False)
    """The folder that the agent's source is named from, where its workspace has said so."""

    @property
    def id(self) -> str:
        return self.dir.name

    @property
    def file(self) -> Path:
        return self.dir / "agent.yaml"

    @property
    def exists(self) -> bool:
        return self.file.is_file()

    @property
    def scenarios(self) -> ScenarioStore:
        return ScenarioStore(self.dir / "scenarios")

    @property
    def profiles(self) -> ProfileStore:
        return ProfileStore(self.dir / "profiles", self.root)

    @property
    def rules(self) -> RuleStore:
        return RuleStore(self.dir / "rules.yaml")

    @property
    def wordings(self) -> WordingStore:
        return WordingStore(self.dir / "wordings.yaml")

    @property
    def recordings(self) -> RecordingStore:
        return RecordingStore(self.dir / "recordings")

    @property
    def settlements(self) -> Settlements:
        return Settlements(self.dir / "settled")

    @property
    def runs(self) -> Runs:
        return Runs(self.dir / "runs")

    @property
    def audits(self) -> Audits:
        return Audits(self.dir / "audits")

    def runs_and_audits(self) -> list[RunStore]:
        """Oldest first."""
        return sorted([*self.runs.all(), *self.audits.all()], key=lambda run: run.id)

    def run_or_audit(self, run_id: str) -> RunStore:
        """By its whole id."""
        audit = AuditStore(self.audits.dir / run_id)
        return audit if audit.dir.is_dir() else RunStore(self.runs.dir / run_id)

    def find_run_or_audit(self, reference: str | None = None) -> RunStore:
        """As `Runs.find`, where `last` is the latest of either kind. `last-run` and `last-audit` say which."""
        runs = self.runs_and_audits()
        if reference not in ("last-run", "last-audit") or any(run.load().name == reference for run in runs):
            return find_among(runs, reference)
        if reference == "last-run":
            return self.runs.find()
        if not (audits := self.audits.all()):
            raise RookError("There is no audit yet.", next_step=Step.START_AUDIT)
        return audits[-1]

    def load(self) -> Agent:
        text, name = read_text(self.file), shown(self.file)
        if is_testmu := testmu.is_testmu_file(text):
            agent = testmu.parse_agent(text, name, self.id, self._file_from_root)
        else:
            agent = parse_model(Agent, text, name)
            agent.features = []
        filed = [_read_feature(path, is_testmu) for path in yaml_files(self.dir / "features")]
        inline = [feature for feature in agent.features if all(feature.id != other.id for other in filed)]
        agent.features = sorted([*filed, *inline], key=lambda feature: natural_key(feature.id))
        return agent

    def save(self, agent: Agent) -> None:
        folder, is_testmu = self.dir / "features", testmu.is_testmu_folder(self.dir)
        files = {folder / f"{feature.id}.yaml": feature for feature in agent.features if not feature.is_testmu}
        kept = {path for path in yaml_files(folder) if _read_feature(path, is_testmu).is_testmu}
        for path in files.keys() - kept:
            _update(path, files[path], files[path].brief())
        for path in set(yaml_files(folder)) - files.keys() - kept:
            path.unlink(missing_ok=True)
        if not is_testmu:
            data = {key: value for key, value in agent.brief().items() if key != "features"}
            _update(self.file, agent, {"format": FORMAT, **data})
            return
        with editing_yaml(self.file) as document:
            document[testmu.OWN_KEY] = testmu.findings(agent, read_text(self.file), self._file_from_root)

    @contextmanager
    def editing(self) -> Iterator[Any]:
        """Change Rook's keys in agent.yaml in place. `tools` is among them, in the order that `load` gives."""
        tools = [tool.brief() for tool in self.load().tools] if testmu.is_testmu_folder(self.dir) else None
        with editing_yaml(self.file) as document:
            if tools is not None:
                document[testmu.OWN_KEY] = {**(document.get(testmu.OWN_KEY) or {}), "tools": tools}
            yield document if tools is None else document[testmu.OWN_KEY]

    @property
    def _file_from_root(self) -> str:
        """That is always `.testmuai/rook/projects/PROJECT/agents/AGENT/agent.yaml`."""
        return "/".join(self.file.parts[-7:])

    @property
    def gaps_file(self) -> Path:
        """TestMu may have a file of the usual name, in a shape of its own."""
        return self.dir / ("rook-coverage-gaps.yaml" if testmu.is_testmu_folder(self.dir) else "coverage-gaps.yaml")

    def coverage_gaps(self) -> list[CoverageGap]:
        path = self.gaps_file
        return read_model(_Gaps, path).gaps if path.exists() else []

    def save_coverage_gaps(self, gaps: list[CoverageGap]) -> None:
        write_yaml(self.gaps_file, _Gaps(gaps=gaps).data())


def _read_feature(path: Path, of_testmu: bool) -> Feature:
    """Beside TestMu's features lie those that Rook has added, each of which has a fingerprint."""
    text, name = read_text(path), shown(path)
    if of_testmu or testmu.is_testmu_file(text):
        data = parse_mapping(Feature, text, name)
        if (of_testmu and "local_id" in data) or not data.keys() >= {"id", "title", "fingerprint"}:
            return testmu.feature_from(data, path.stem)
    return parse_model(Feature, text, name)


def _update(path: Path, model: Model, data: dict[str, object]) -> None:
    """Write what changed, around any comments and keys that a person added."""
    if not path.exists():
        write_yaml(path, data)
        return
    stored = read_model(type(model), path).brief()
    changed = [key for key in type(model).model_fields if stored.get(key) != data.get(key)]
    if changed:
        with editing_yaml(path) as document:
            for key in changed:
                if key in data:
                    document[key] = data[key]
                else:
                    document.pop(key, None)
