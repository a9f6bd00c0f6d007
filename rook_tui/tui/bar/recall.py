"""The commands typed before, kept from one start to the next."""

from contextlib import suppress

from rook_tui.errors import RookError
from rook_tui.store.files import read_text, write_file
from rook_tui.store.home import Home

_KEPT = 200
_MAY_HOLD_A_SECRET = ("env ", "login", "profile add", "mcp add", "curl")


class Recall:
    def __init__(self, home: Home) -> None:
        self._path = home.state / "command-history"
        self._lines: list[str] = []
        with suppress(RookError):
            self._lines = read_text(self._path).splitlines()
        self.rewind()

    def rewind(self) -> None:
        self._at, self._draft = len(self._lines), ""

    def step(self, count: int, typed: str) -> str:
        """An earlier or a later line. Past the last one comes what was being typed."""
        if self._at == len(self._lines):
            self._draft = typed
        self._at = max(0, min(self._at + count, len(self._lines)))
        return self._lines[self._at] if self._at < len(self._lines) else self._draft

    def add(self, line: str) -> None:
        self._lines = [*(kept for kept in self._lines if kept != line), line][-_KEPT:]
        self.rewind()
        safe = [kept for kept in self._lines if not any(part in " ".join(kept.split()) for part in _MAY_HOLD_A_SECRET)]
        with suppress(RookError):
            write_file(self._path, "".join(f"{kept}\n" for kept in safe), mode=0o600)
