"""Keeping secrets and this machine's paths out of a recording, and putting this machine's back into a replay."""

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from rook_tui.domain.recording import REVISION
from rook_tui.domain.stand_in import Surroundings
from rook_tui.runner.replay.moments import is_moment
from rook_tui.text.secret_shapes import holds_a_secret, secrets_by_shape
from rook_tui.text.strings import map_strings, storable

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_NAMED_VALUE = re.compile(
    r"""(?<![\w-])([A-Za-z][\w-]{1,60})(?:\\*["'])? *[=:] *(\\*["'])?(Bearer |Basic )?"""
    r"""((?(2)[^\s"'\\]{8,}|[^\s"'\\,;&<>(){}\[\]]{7,}[\w=!]))"""
)
_PASSWORD = re.compile(
    r"""(?i)(?:pass_?(?:word|wd|phrase)|(?<![a-z])pwd)(?:\\*["'])?"""
    r"""(?: *[=:] *\\*["']([^"'\\\n]{8,200})\\*["']|=([^\W\d]{8,})(?![\w(]|\.\w))"""
)
_TELLS_OF_A_PASSWORD = re.compile(r"[a-z]+ed|(?i:(?:in)?correct|optional|mismatch|\W?redacted\W?|[*•x]+)|[/~$].*")
_LETTERS_AND_DIGITS = re.compile(r"(?=.*[A-Za-z]).*\d")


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
        for key in (*secrets_by_shape(masked), *(_named_secrets(masked) if self.revision > 1 else ())):
            if len(key) >= 8 and not re.search(r"\$\{|\*\*\*|<secret-", key):
                masked = masked.replace(key, self._keys.setdefault(key, f"<secret-{len(self._keys) + 1}>"))
        return masked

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
            text = text.replace(key, name)
        return storable(text)

    def data(self, value: Any) -> Any:
        return map_strings(value, self.text)

    def restored(self, value: Any) -> Any:
        def restore(text: str) -> str:
            for real, name in (*self._places, *self._keys.items()):
                text = text.replace(name, real)
            return _VARIABLE.sub(lambda found: self._told.get(found[1], found[0]), text)

        return map_strings(value, restore)


def _named_secrets(text: str) -> Iterator[str]:
    """Values under a name such as `password`, which a tool may read from anywhere.

    One secret matches any other in a replay, so a word is left alone, as in `"authorization": "declined"`, and so is
    whatever is under a name as loose as `key`. People do choose words for a password, so only one that tells of its
    state, such as `expired`, is left there.
    """
    passwords = (quoted or assigned for quoted, assigned in _PASSWORD.findall(text))
    yield from (value for value in passwords if not _TELLS_OF_A_PASSWORD.fullmatch(value))
    for name, _, scheme, value in _NAMED_VALUE.findall(text):
        if (scheme or _LETTERS_AND_DIGITS.match(value)) and holds_a_secret(name, "") and not is_moment(value):
            yield value
