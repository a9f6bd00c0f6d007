"""The sample agents that ship with Rook."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def shipped_folder(name: str) -> Path:
    """A wheel holds the samples and the manual inside the package, a checkout beside it."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


def samples() -> dict[str, Path]:
    """Each sample's folder, by name."""
    profiles = sorted(shipped_folder("samples").glob("*/profiles/demo.yaml"))
    return {path.parent.parent.name: path.parent.parent for path in profiles}
