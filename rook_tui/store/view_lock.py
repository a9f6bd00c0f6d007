"""Whether `rook ui` is up. Each server holds a lock, which ends with its process however that ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rook_tui.store.files import is_locked, locked
from rook_tui.store.home import Home
from rook_tui.text.strings import fingerprint


def _folder(home: Home, root: Path) -> Path:
    return home.state / "ui" / fingerprint(str(root))


def address(home: Home, root: Path) -> str | None:
    """Where a view of this workspace is being served, without its token."""
    ports = (path.name for path in _folder(home, root).glob("[0-9]*") if is_locked(path))
    return next((f"http://127.0.0.1:{port}" for port in ports), None)


@contextmanager
def announced(home: Home, root: Path, port: int) -> Iterator[None]:
    marker = _folder(home, root) / str(port)
    try:
        with locked(marker):
            yield
    finally:
        with suppress(OSError):
            marker.rmdir()
