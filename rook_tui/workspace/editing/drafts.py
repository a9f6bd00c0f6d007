"""What was typed and not saved. It may hold a secret, so it is kept in the user's home, where only they can read it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rook_tui.errors import RookError
from rook_tui.store.files import explained, read_json, write_json
from rook_tui.store.home import Home
from rook_tui.text.strings import fingerprint


@dataclass(frozen=True)
class Draft:
    home: Home
    key: str

    @property
    def path(self) -> Path:
        return self.home.state / "drafts" / f"{fingerprint(self.key)}.json"

    def load(self) -> dict[str, Any]:
        """Empty if there is none. A damaged one must not keep its editor from opening."""
        with suppress(RookError):
            return read_json(self.path)
        return {}

    def keep(self, data: dict[str, Any]) -> None:
        """Keeping nothing drops the draft."""
        if data:
            write_json(self.path, data, mode=0o600)
        else:
            with explained("delete", self.path):
                self.path.unlink(missing_ok=True)
