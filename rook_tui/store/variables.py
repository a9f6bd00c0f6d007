"""Values for `${VAR}`: the environment's, and those that `rook env` keeps in the user's home."""

import json
import os
import re
from collections.abc import Mapping
from io import StringIO
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.store.home import Home
from rook_tui.text.strings import as_text, one_line

_TABLE = "variables"
_EVERYWHERE = "*"
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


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


def parse_variables(text: str, name: str) -> dict[str, str]:
    """The values in a .env file, or in a JSON object. A message never quotes the file, which may hold secrets."""
    values = _in_json(text, name) if text.lstrip().startswith("{") else _in_dotenv(text, name)
    if not values:
        raise RookError(f"{name} holds no variable. Write one a line, as NAME=value.")
    return values


def _in_json(text: str, name: str) -> dict[str, str]:
    try:
        data = json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise RookError(f"{name}:{error.lineno}: not valid JSON ({error.msg}).") from error
    except RecursionError as error:
        raise RookError(f"{name}: nested too deeply. Give each name one piece of text.") from error
    if wrong := next((key for key, value in data.items() if not isinstance(value, str | bool)), None):
        raise RookError(f"{name}: the value of {one_line(wrong, 60)} is not text or a number.")
    return {key: as_text(value) for key, value in data.items()}


def _in_dotenv(text: str, name: str) -> dict[str, str]:
    from dotenv.parser import parse_stream

    values = {}
    for entry in parse_stream(StringIO(text)):
        if entry.key and entry.value is not None and _NAME.fullmatch(entry.key):
            values[entry.key] = entry.value
        elif entry.key or entry.error:
            # An entry begins with the empty lines that come before it.
            written = entry.original.string
            line = entry.original.line + written.removesuffix(written.lstrip()).count("\n")
            raise RookError(f"{name}:{line}: expected NAME=value. Fix that line; nothing was kept.")
    return values


def set_variables(home: Home, root: Path | None, values: Mapping[str, str]) -> None:
    for name, value in values.items():
        if not _NAME.fullmatch(name):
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
