"""What belongs to the user and never to a project: keys, variables, grants, settings, caches and logs."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from rook_tui.store.files import editing_json, explained, read_json


@dataclass(frozen=True)
class Home:
    config: Path
    state: Path
    cache: Path
    logs: Path

    @classmethod
    def find(cls) -> Self:
        if override := os.environ.get("ROOK_HOME"):
            root = Path(override).expanduser().absolute()
            return cls(root / "config", root / "state", root / "cache", root / "logs")
        from platformdirs import PlatformDirs

        dirs = PlatformDirs("rook-tui", appauthor=False)
        return cls(dirs.user_config_path, dirs.user_state_path, dirs.user_cache_path, dirs.user_log_path)

    def read(self, name: str) -> dict[str, Any]:
        """One of the user's small JSON tables, such as `grants`."""
        return read_json(self.config / f"{name}.json")

    def edit(self, name: str) -> AbstractContextManager[dict[str, Any]]:
        """Change a table under a lock. Only the user can read it."""
        with explained("write", self.config):
            self.config.mkdir(mode=0o700, parents=True, exist_ok=True)
        return editing_json(self.config / f"{name}.json", mode=0o600)
