"""Masking for text that the user may hand to somebody else."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.llm.settings import secrets
from rook_tui.store.home import Home
from rook_tui.store.variables import stored_variables
from rook_tui.text.secrets import Masker, is_secret_name, is_secret_value, secrets_in_url


def masker_for(home: Home, root: Path) -> Callable[[str], str]:
    """Hides every secret that Rook knows, in any workspace, and whatever else has the shape of one."""
    masker = Masker()
    masker.add_environment(os.environ)
    with suppress(RookError):
        for key in secrets(home):
            masker.add(key)
    with suppress(RookError):
        for scope in (None, root, *map(Path, home.read("variables"))):
            values = stored_variables(home, scope)
            masker.add_variables([f"${{{name}}}" for name in values], values)
    return lambda text: _by_shape(masker(text))


def _by_shape(text: str) -> str:
    text = re.sub(r"://[^\s\"'`]+", _address, text)
    text = re.sub(r"(?i)\b(Bearer|Basic) +(?!\$\{)[\w.~+/=-]{8,}", r"\1 ***", text)
    text = re.sub(r"""(?<![\w-])([\w-]{1,60})(=|\\?['"]: ?\\?['"])([^\s'"&\\$]{6,})""", _named, text)
    return re.sub(r"[\w.-]{16,}", lambda found: "***" if is_secret_value(found[0].rstrip(".")) else found[0], text)


def _address(found: re.Match[str]) -> str:
    url = found[0]
    for secret in secrets_in_url(found[0]):
        url = url if secret.startswith("${") else url.replace(secret, "***")
    return url


def _named(found: re.Match[str]) -> str:
    return f"{found[1]}{found[2]}***" if is_secret_name(found[1]) else found[0]
