"""An agent's recordings: one file for each scenario."""

from dataclasses import dataclass
from pathlib import Path

from rook_tui.domain.recording import REVISION, Recording
from rook_tui.errors import RookError, Step
from rook_tui.store.documents import FORMAT, read_model, write_yaml
from rook_tui.store.files import shown
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import fingerprint


@dataclass(frozen=True)
class RecordingStore:
    dir: Path

    def path(self, scenario_id: str) -> Path:
        return self.dir / f"{scenario_id}.yaml"

    def load(self, scenario_id: str) -> Recording | None:
        """A file that lost its end is often valid YAML still, and would replay an answer that no model gave."""
        path = self.path(scenario_id)
        if not path.is_file():
            return None
        recording = read_model(Recording, path)
        if recording.revision > REVISION:
            raise RookError(with_step(f"{shown(path)} was recorded by a later release of Rook.", Step.UPDATE), "update")
        written = recording.model_dump(mode="json", exclude_unset=True, exclude={"checksum"})
        if recording.checksum not in (None, fingerprint(written)):
            raise RookError(
                f"{shown(path)} was cut short, merged or edited after it was recorded. "
                "To keep an edit of your own, delete its `checksum` line."
            )
        return recording

    def save(self, recording: Recording) -> None:
        content = recording.model_copy(update={"checksum": None}).brief()
        write_yaml(self.path(recording.scenario_id), {"format": FORMAT, "checksum": fingerprint(content), **content})
