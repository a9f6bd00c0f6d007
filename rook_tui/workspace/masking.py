"""Masking for text that the user may hand to somebody else."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.llm.settings import secrets
from rook_tui.store.home import Home
from rook_tui.store.variables import stored_variables
from rook_tui.targets.env_files import env_files
from rook_tui.text.secret_shapes import hide_by_shape
from rook_tui.text.secrets import Masker


def masker_for(home: Home, root: Path) -> Callable[[str], str]:
    """Hides every secret that Rook knows, in any workspace, and whatever else has the shape of one."""
    masker = Masker()
    for environment in (os.environ, *env_files(root)):
        masker.add_environment(environment)
    with suppress(RookError):
        for key in secrets(home):
            masker.add(key)
    with suppress(RookError):
        for scope in (None, root, *map(Path, home.read("variables"))):
            values = stored_variables(home, scope)
            masker.add_variables([f"${{{name}}}" for name in values], values)
            masker.add_environment(values)
    return lambda text: hide_by_shape(masker(text), "***", eager=True)
