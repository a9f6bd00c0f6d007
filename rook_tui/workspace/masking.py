"""Masking for text that the user may hand to somebody else."""

from collections.abc import Callable
from pathlib import Path

from rook_tui.runner.known_secrets import known_secrets
from rook_tui.store.home import Home
from rook_tui.text.secret_shapes import hide_by_shape


def masker_for(home: Home, root: Path) -> Callable[[str], str]:
    """Hides every secret that Rook knows, in any workspace, and whatever else has the shape of one."""
    masker = known_secrets(home, root)
    return lambda text: hide_by_shape(masker(text), "***", eager=True)
