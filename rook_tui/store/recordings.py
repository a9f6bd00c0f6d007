"""An agent's recordings: one file for each scenario."""

from dataclasses import dataclass
from pathlib import Path

from rook_tui.domain.recording import Recording
from rook_tui.store.documents import FORMAT, read_model, write_yaml


@dataclass(frozen=True)
class RecordingStore:
    dir: Path

    def path(self, scenario_id: str) -> Path:
        return self.dir / f"{scenario_id}.yaml"

    def load(self, scenario_id: str) -> Recording | None:
        path = self.path(scenario_id)
        return read_model(Recording, path) if path.is_file() else None

    def save(self, recording: Recording) -> None:
        write_yaml(self.path(recording.scenario_id), {"format": FORMAT, **recording.brief()})
