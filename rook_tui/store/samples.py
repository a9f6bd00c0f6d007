"""The sample agents that ship with Rook."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def samples() -> dict[str, Path]:
    """Each sample's folder, by name. A wheel holds them inside the package, a checkout beside it."""
    folder = _PACKAGE / "samples" if (_PACKAGE / "samples").is_dir() else _PACKAGE.parent / "samples"
    return {path.parent.parent.name: path.parent.parent for path in sorted(folder.glob("*/profiles/demo.yaml"))}
