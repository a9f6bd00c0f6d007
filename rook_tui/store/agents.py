"""One agent's folder."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field

from rook_tui.domain.agent import Agent, CoverageGap, Feature
from rook_tui.domain.base import Model
from rook_tui.errors import RookError, Step
from rook_tui.store.audits import Audits, AuditStore
from rook_tui.store.documents import FORMAT, editing_yaml, read_model, write_yaml, yaml_files
from rook_tui.store.profiles import ProfileStore
from rook_tui.store.recordings import RecordingStore
from rook_tui.store.rules import RuleStore
from rook_tui.store.runs import Runs, RunStore, find_among
from rook_tui.store.scenarios import ScenarioStore
from rook_tui.store.settlements import Settlements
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
    def exists(self) -> bool:
        return (self.dir / "agent.yaml").is_file()

    @property
    def scenarios(self) -> ScenarioStore:
        return ScenarioStore(self.dir / "scenarios")

    @property
    def profiles(self) -> ProfileStore:
        return ProfileStore(self.dir / "profiles")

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
        agent = read_model(Agent, self.dir / "agent.yaml")
        features = [read_model(Feature, path) for path in yaml_files(self.dir / "features")]
        agent.features = sorted(features, key=lambda feature: natural_key(feature.id))
        return agent

    def save(self, agent: Agent) -> None:
        files = {self.dir / "features" / f"{feature.id}.yaml": feature for feature in agent.features}
        for path, feature in files.items():
            _update(path, feature, feature.brief())
        for path in set(yaml_files(self.dir / "features")) - files.keys():
            path.unlink(missing_ok=True)
        data = {key: value for key, value in agent.brief().items() if key != "features"}
        _update(self.dir / "agent.yaml", agent, {"format": FORMAT, **data})

    def coverage_gaps(self) -> list[CoverageGap]:
        path = self.dir / "coverage-gaps.yaml"
        return read_model(_Gaps, path).gaps if path.exists() else []

    def save_coverage_gaps(self, gaps: list[CoverageGap]) -> None:
        write_yaml(self.dir / "coverage-gaps.yaml", _Gaps(gaps=gaps).data())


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
