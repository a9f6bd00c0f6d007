"""Values for `${VAR}`: the environment's, and those that `rook env` keeps in the user's home."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.store.home import Home

_TABLE = "variables"
_EVERYWHERE = "*"


def _scope(root: Path | None) -> str:
    return _EVERYWHERE if root is None else str(root)


def stored_variables(home: Home, root: Path | None) -> dict[str, str]:
    """What is kept for one workspace, or with None for all of them."""
    values = home.read(_TABLE).get(_scope(root))
    return {name: str(value) for name, value in values.items()} if isinstance(values, dict) else {}


def load_variables(home: Home, root: Path) -> Mapping[str, str]:
    """The environment wins, so that CI or one command can override what is kept."""
    exported = {name: value for name, value in os.environ.items() if value}
    return {**os.environ, **stored_variables(home, None), **stored_variables(home, root), **exported}


def set_variables(home: Home, root: Path | None, values: Mapping[str, str]) -> None:
    for name, value in values.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise RookError("A variable's name is letters, digits and `_`, and does not start with a digit.")
        if "\0" in value:
            raise RookError(f"The value of {name} holds a NUL, which no variable can. Remove it.")
    if values:
        with home.edit(_TABLE) as table:
            table.setdefault(_scope(root), {}).update(values)


def remove_variable(home: Home, root: Path | None, name: str) -> bool:
    """Whether it was there."""
    with home.edit(_TABLE) as table:
        return table.get(_scope(root), {}).pop(name, None) is not None
