"""What people decided where Rook could not verify. Each decision has its own file, so that they never conflict."""

from dataclasses import dataclass
from pathlib import Path

from rook_tui.domain.verdict import Settlement
from rook_tui.store.documents import FORMAT, read_model, write_yaml
from rook_tui.store.files import explained


@dataclass(frozen=True)
class Settlements:
    dir: Path

    @property
    def exist(self) -> bool:
        return self.dir.is_dir()

    def get(self, key: str) -> Settlement | None:
        path = self.dir / f"{key}.yaml"
        return read_model(Settlement, path) if path.exists() else None

    def save(self, key: str, settlement: Settlement) -> None:
        write_yaml(self.dir / f"{key}.yaml", {"format": FORMAT, **settlement.brief()})

    def remove(self, key: str) -> None:
        with explained("remove", self.dir):
            (self.dir / f"{key}.yaml").unlink(missing_ok=True)
