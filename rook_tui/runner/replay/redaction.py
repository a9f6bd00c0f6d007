"""Keeping secrets and this machine's paths out of a recording, and putting this machine's back into a replay."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from rook_tui.domain.recording import REVISION
from rook_tui.domain.stand_in import Surroundings
from rook_tui.runner.replay.named_secrets import named_secrets, passwords_and_codes, replace_word
from rook_tui.text.secret_shapes import secrets_by_shape
from rook_tui.text.strings import map_strings, storable

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_ALREADY_MASKED = re.compile(r"\$\{|\*\*\*|<secret-")
_SHORTEST_ANYWHERE = 8
"""A shorter secret is masked only as a word of its own."""
_AS_A_NUMBER = " as a number"


class Redactor:
    """One conversation's. A replay redacts what the agent asks in the same way, so the two can be compared."""

    def __init__(self, root: str, mask: Callable[[str], str], revision: int = REVISION) -> None:
        self.revision = revision
        self._masks = [mask]
        self._surroundings: Surroundings | None = None
        places = {gettempdir(): "$ROOK_SYSTEM_TEMP", str(Path.home()): "$ROOK_USER_HOME", sys.prefix: "$ROOK_PYTHON"}
        # `/tmp` and `/usr` are the same everywhere, and say nothing about anybody.
        self._folders = {path: name for path, name in places.items() if len(Path(path).parts) > 2}
        self._folders |= {root: "$ROOK_ROOT"} if len(Path(root).parts) > 1 else {}
        self._keys: dict[str, str] = {}
        self._told: dict[str, str] = {}
        """The secret variables whose values the agent has sent its model, and which an answer may therefore hold."""

    def enter(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._masks.insert(0, surroundings.mask)

    @property
    def _places(self) -> list[tuple[str, str]]:
        own = self._surroundings.folders if self._surroundings else {}
        return sorted({**self._folders, **own}.items(), key=lambda place: -len(place[0]))

    def asked(self, text: str) -> str:
        """For what the agent sends. A key in it is a secret, where one that the model makes up is not."""
        masked = self.text(text)
        variables = self._surroundings.variables if self._surroundings else {}
        for name in _VARIABLE.findall(masked):
            if (value := variables.get(name)) and value in text:
                self._told[name] = value
        for key in self._secrets_in(masked):
            masked = _replaced(masked, key, self._keys.setdefault(key, f"<secret-{len(self._keys) + 1}>"))
        return masked

    def _secrets_in(self, text: str) -> list[str]:
        found = [*secrets_by_shape(text), *(named_secrets(text) if self.revision > 1 else ())]
        if self.revision > 2:
            found += passwords_and_codes(text)
        else:
            found = [key for key in found if len(key) >= _SHORTEST_ANYWHERE]
        return [key for key in dict.fromkeys(found) if not _ALREADY_MASKED.search(key)]

    def left_in(self, masked: str) -> set[str]:
        """The secrets that could not be masked, since the agent had not yet sent them under their name."""
        return {*self._secrets_in(masked), *(key for key in self._keys if _replaced(masked, key, "") != masked)}

    def replied(self, text: str) -> str:
        """For the agent's reply, to which its code may have added a secret that no model saw."""
        return self.asked(text) if self.revision > 1 else self.text(text)

    def text(self, text: str) -> str:
        for path, name in self._places:
            if path in text:
                text = re.sub(re.escape(path) + r"(?![\w-])", name, text)
        for mask in self._masks:
            text = mask(text)
        for key, name in self._keys.items():
            text = _replaced(text, key, name)
        return storable(text)

    def data(self, value: Any) -> Any:
        return map_strings(value, self.text)

    def number(self, value: int) -> int | str:
        """For an argument of a call, where a PIN need not be text."""
        name = self._keys.get(str(value))
        return name + _AS_A_NUMBER if name else value

    def restored(self, value: Any) -> Any:
        numbers = {
            name + _AS_A_NUMBER: int(key) for key, name in self._keys.items() if re.fullmatch(r"[0-9]{1,20}", key)
        }

        def restore(text: str) -> Any:
            if text in numbers:
                return numbers[text]
            for real, name in (*self._places, *self._keys.items()):
                text = text.replace(name, real)
            return _VARIABLE.sub(lambda found: self._told.get(found[1], found[0]), text)

        return map_strings(value, restore)


def _replaced(text: str, key: str, name: str) -> str:
    """A short password in an address comes with its `:` and `@`, which set it apart."""
    if len(key) >= _SHORTEST_ANYWHERE or key.startswith(":") or key not in text:
        return text.replace(key, name)
    return replace_word(text, key, name)
