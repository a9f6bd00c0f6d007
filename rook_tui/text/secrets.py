"""The one masker, which keeps the values of secrets out of whatever is saved or shown."""

import json
import re
from base64 import b64encode
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from rook_tui.text import secret_shapes as shapes
from rook_tui.text.template import variables_in

_SHORTEST = 4
_SHORTEST_GUESSED = 8
_COOKIES_KEPT = 48
_WORD_OR_NUMBER = re.compile(r"[A-Z]?[a-z]{1,10}|[A-Z]{1,10}|[\d.]{1,7}")
_PLACEHOLDER = re.compile(r"\$\{\w+(?::-[^}]*)?\}|\{\{\s*\w+\s*\}\}")
_FILE_PATH = re.compile(r"[~.]{0,2}(?:/[\w.-]+)+\.[a-z]\w{1,4}")
_OTHER_SPELLINGS = {
    " ": r"\+",
    "\n": r"\\{1,8}n|\r\n| ",
    "\r": r"\\{1,8}r",
    "\t": r"\\{1,8}t",
    "'": r"'\\{1,8}''|'\\*\"'\\*\"'|''",
    '"': '""',
}


def is_secret_name(name: str) -> bool:
    """`X-Api-Key` and `PGPASSWORD` are; `max_tokens`, `TOKEN_URL` and `Idempotency-Key` are not."""
    return shapes.has_secret_word(name) and not shapes.names_a_setting(name)


def is_secret_value(value: str) -> bool:
    """Whether it has the shape of a well-known provider's key."""
    return shapes.KEY_AS_VALUE.fullmatch(value) is not None


@dataclass
class _Secret:
    value: str
    label: str
    written: str
    """The value itself, or its Base64."""
    after: str = ""
    """A pattern for what must come before it, if the value is also an ordinary word."""

    @property
    def anchor(self) -> str:
        """Its longest run of letters and digits. No escaping changes that, so text without it needs no search."""
        return max(re.findall(r"[A-Za-z0-9]+", self.written), key=len, default="")

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        body = "".join(map(_any_spelling, re.findall(r"(?s)[A-Za-z0-9]+|\\+|.", self.written)))
        if self.written != self.value:
            body += r"[A-Za-z0-9+/]{0,4}=*"
        elif self.after or len(self.value) < _SHORTEST_GUESSED:
            # A short one, such as `test`, is not looked for inside words.
            body = rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}})){body}(?![A-Za-z0-9])"
        return re.compile(f"({self.after}){body}" if self.after else body)


def _any_spelling(piece: str) -> str:
    """A pattern for a character as JSON, a URL, HTML, Markdown, a shell or a program's own quoting may write it."""
    if piece.isascii() and piece.isalnum():
        return piece
    if piece[0] == "\\":
        return r"(?:\\|%(?:25)?5[Cc]|&#92;)+"
    code, encoded = ord(piece), piece.encode("utf-8", "surrogatepass")
    units = piece.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    coded = (
        "".join(rf"\\{{1,8}}u{unit}" for unit in units),
        "".join(rf"(?:%(?:25)?|\\{{1,8}}x){byte:02x}" for byte in encoded),
        rf"&(?:amp;)?(?:#0*{code}|#x0*{code:x}|[a-z]{{2,8}});",
    )
    others = [_OTHER_SPELLINGS[piece]] if piece in _OTHER_SPELLINGS else []
    return "(?:" + "|".join([f"(?i:{'|'.join(coded)})", *others, r"\\{0,8}" + re.escape(piece)]) + ")"


class Masker:
    """Replaces each secret that it was told of, however it is escaped, with a name for it."""

    def __init__(self, root: Path | None = None) -> None:
        self._secrets: dict[tuple[str, str], _Secret] = {}
        self._longest_first: list[tuple[str, _Secret]] | None = None
        self._spellings: dict[str, None] = {}
        """What a stream may have stopped in the middle of."""
        self._spared: Sequence[str] = ()
        self._cookies: deque[str] = deque(maxlen=_COOKIES_KEPT)
        self._root = str(root) if root and len(root.parts) > 2 else None

    @property
    def knows_a_secret(self) -> bool:
        return bool(self._secrets)

    def add(self, value: str, label: str = "***") -> None:
        value = value.strip()
        if len(value) < _SHORTEST or _PLACEHOLDER.search(value):
            return
        raw = value.encode("utf-8", "surrogatepass")
        # The last characters of Base64 depend on what follows the value, such as a line break.
        encoded = b64encode(raw[: len(raw) // 3 * 3] if len(raw) >= 12 else raw).decode().rstrip("=")
        for plain in (value, unquote(value)):
            self._keep(_Secret(plain, label, plain))
        self._keep(_Secret(value, label, encoded))

    def _keep(self, secret: _Secret) -> None:
        self._secrets.setdefault((secret.written, secret.after), secret)
        if not secret.after:
            self._spellings |= dict.fromkeys((secret.written, json.dumps(secret.written)[1:-1]))
        self._longest_first = None

    def add_credential(self, value: str, label: str = "***") -> None:
        """A header's value. A target may echo only a part: the token after `Bearer`, or one cookie."""
        scheme = re.fullmatch(r"[A-Za-z-]+ +(\S{8,})", value) or re.fullmatch(r"(?i)(?:bearer|token) +(\S+)", value)
        self.add(scheme[1] if scheme else value, label)
        for name, part in re.findall(r"(?:^|;\s*)([^=;\s]+)=([^;]+)", value):
            if _is_secret_cookie(name, part):
                self.add(part.strip('"'), label)

    def add_url(self, url: str) -> None:
        for secret in shapes.secret_parts_of_url(url):
            self.add(secret)

    def add_variables(self, definition: Any, variables: Mapping[str, str]) -> None:
        """The secrets among the `${VAR}`s that a profile or a server's definition uses."""
        for name in variables_in(definition):
            value, label = variables.get(name, ""), f"${{{name}}}"
            opaque = len(value) >= _SHORTEST_GUESSED and " " not in re.sub(r"(?i)^(?:bearer|basic) |; ", "", value)
            if is_secret_name(name) or is_secret_value(value) or (opaque and not shapes.names_a_setting(name)):
                self.add_credential(value, label)
            self.add_url(value)

    def add_environment(self, environment: Mapping[str, str]) -> None:
        """The secrets that a program can read, known by the variable's name or by the shape of its value."""
        for name, value in environment.items():
            value, label = value.strip(), f"${{{name}}}"
            if len(value) < _SHORTEST:
                continue
            if shapes.holds_a_secret(name, value) and not _FILE_PATH.fullmatch(value):
                self._add_guess(value, label, name)
                for item in re.findall(r"""[^\s,;"'\[\]]{8,}""", value):
                    # One key of a list, or one line of a private key.
                    if re.search(r"\d|[a-z][A-Z]|[a-z][-_][a-z]", item) and not value.startswith("{"):
                        self.add(item, label)
            elif is_secret_value(value) or shapes.is_webhook(value, name):
                self.add(value, label)
            for part in shapes.secret_parts(value, name):
                # In postgres://postgres:postgres@db, the password is an ordinary word of the agent's world.
                if len(part) >= _SHORTEST_GUESSED and "://" in value and value.count(part) == 1 and part != "password":
                    self.add(part)
                else:
                    self._add_guess(part, "***", name)

    def _add_guess(self, value: str, label: str, name: str) -> None:
        """A password such as `postgres` is masked only where it is called one, or it would spoil ordinary replies."""
        if not _WORD_OR_NUMBER.fullmatch(value) or (len(value) >= _SHORTEST_GUESSED and not value.islower()):
            self.add(value, label)
        elif len(value) >= _SHORTEST:
            called = rf"(?i:{re.escape(name)}|passw(?:or)?d|passphrase|pwd)(?:\\*[\"'`*]*[ \t]*[=:]| is )[\\\"'`* \t]*"
            self._keep(_Secret(value, label, value, rf"{called}|://[^/:@\s]*:"))

    def add_cookie(self, name: str, value: str) -> None:
        """One that the target set. Each attempt gets new ones, so only the latest are kept."""
        if _is_secret_cookie(name, value) and value not in self._cookies:
            self._cookies.append(value)

    def spare(self, values: Sequence[str]) -> None:
        """Until the next call, leave these readable. A scenario's file holds them already."""
        self._spared = values

    def unfinished(self, text: str) -> str:
        """Masked, and without an end that could grow into a secret."""
        text = self(text)
        for secret in (*self._spellings, *self._cookies):
            at = text.find(secret[0], max(len(text) - len(secret), 0))
            while at >= 0 and not secret.startswith(text[at:]):
                at = text.find(secret[0], at + 1)
            text = text[:at] if at >= 0 else text
        return text

    def _hide(self, secret: _Secret, text: str) -> str:
        lower = secret.value.lower()
        if any(lower in value.lower() for value in self._spared):
            return text
        label = "".join(f"{value}…" for value in self._spared if value.lower() in lower) + secret.label
        return secret.pattern.sub(lambda found: found[1] + label if secret.after else label, text)

    def __call__(self, text: str) -> str:
        if self._longest_first is None:
            ordered = sorted(self._secrets.values(), key=lambda secret: -len(secret.written))
            self._longest_first = [(secret.anchor, secret) for secret in ordered]
        for anchor, secret in self._longest_first:
            if anchor in text:
                text = self._hide(secret, text)
        for cookie in self._cookies:
            text = text.replace(cookie, "***")
        if self._root and self._root in text:
            text = re.sub(re.escape(self._root) + r"(?![\w-])", ".", text)
        return text


def _is_secret_cookie(name: str, value: str) -> bool:
    """`theme=dark` is not: masking it would change replies."""
    named = is_secret_name(name) or re.search(r"sess|sid\b", name, re.IGNORECASE)
    return len(value) >= (6 if named else 12)
