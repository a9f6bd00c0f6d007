"""The secrets that Rook can know of on this machine."""

import os
from contextlib import suppress
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.llm.settings import secrets
from rook_tui.store.home import Home
from rook_tui.store.variables import stored_variables
from rook_tui.targets.env_files import env_files
from rook_tui.text.secrets import Masker


def known_secrets(home: Home, root: Path) -> Masker:
    """Those of the environment, the project's `.env` files, the models, and the variables of any workspace."""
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
    return masker
