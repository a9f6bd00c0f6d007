"""Telling secrets from settings, and keeping their values out of whatever is saved or shown."""

import json
import re
from base64 import b64encode
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, quote_plus, unquote

from rook_tui.text.template import variables_in

_SECRET_WORDS = frozenset(
    "key apikey token secret password passwd pass pwd auth authorization credential credentials cookie signature sig "
    "jwt bearer csrf xsrf csrftoken csrfmiddlewaretoken authtoken accesstoken pat".split()
)
_SETTING_WORDS = frozenset(
    "url uri endpoint base host port model dir path file root home pwd region env tenant user username name id "
    "version sock mode type count limit".split()
)


class _KeyShape(NamedTuple):
    """Patterns for one kind of well-known key."""

    prefix: str
    rest: str
    """Strict enough to search source and prose with, where a name may begin with the prefix too."""
    rest_of_value: str | None = None
    """A looser pattern that is enough when the key is the whole of a value."""


_HAS_DIGIT = r"(?=[\w-]*\d)"
_KEY_SHAPES = (
    _KeyShape("[spr]k[-_]", _HAS_DIGIT + r"[\w-]{16,}", r"[\w-]{16,}"),
    _KeyShape("gk[-_]", _HAS_DIGIT + r"[\w-]{16,}"),
    _KeyShape("gh[pousr]_", r"\w{20,}", r"[\w-]{12,}"),
    _KeyShape("github_pat_", r"\w{20,}"),
    _KeyShape("glpat-", r"[\w-]{16,}"),
    _KeyShape("xox[a-z]-", r"[\w-]{10,}"),
    _KeyShape("AKIA", "[A-Z0-9]{16}", r"[\w-]{12,}"),
    _KeyShape("ASIA", "[A-Z0-9]{16}"),
    _KeyShape("AIza", r"[\w-]{30,}", r"[\w-]{12,}"),
    _KeyShape("(?:hf|lsv2)_", _HAS_DIGIT + r"[\w-]{20,}", r"[\w-]{12,}"),
    _KeyShape("(?:hf|gsk|npm|tvly|pplx|xai|whsec)[-_]", _HAS_DIGIT + r"[\w-]{20,}"),
    _KeyShape("eyJ", r"[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}", r"[\w.-]{30,}"),
)
KEY_IN_TEXT = r"\b(?:" + "|".join(shape.prefix + shape.rest for shape in _KEY_SHAPES) + ")"
"""A pattern that finds a well-known provider's key in running text."""
_KEY_AS_VALUE = re.compile(
    "|".join([KEY_IN_TEXT, *(shape.prefix + shape.rest_of_value for shape in _KEY_SHAPES if shape.rest_of_value)])
)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
_QUERY_PAIR = re.compile(r"[?&]([^=&#\s]+)=([^&#\s]+)")
_SHORTEST = 4
_SHORTEST_GUESSED = 8
_COOKIES_KEPT = 48


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()) or [""]


def is_secret_name(name: str) -> bool:
    """`X-Api-Key` and `DB_PASSWORD` are; `max_tokens`, `TOKEN_URL` and `Idempotency-Key` are not."""
    words = _words(name)
    return not _SECRET_WORDS.isdisjoint(words) and words[-1] not in _SETTING_WORDS and "idempotency" not in words


def is_secret_value(value: str) -> bool:
    """Whether it has the shape of a well-known provider's key."""
    return _KEY_AS_VALUE.fullmatch(value) is not None


def secrets_in_url(url: str) -> Iterator[str]:
    yield from _URL_PASSWORD.findall(url)
    yield from (value for name, value in _QUERY_PAIR.findall(url) if is_secret_name(name))


class Masker:
    """Replaces each secret, however it is encoded, with a name for it."""

    def __init__(self, root: Path | None = None) -> None:
        self._labels: dict[str, str] = {}
        self._longest_first: list[tuple[str, str]] | None = None
        self._spared: Sequence[str] = ()
        self._cookies: deque[str] = deque(maxlen=_COOKIES_KEPT)
        self._root = str(root) if root and len(root.parts) > 2 else None

    def add(self, value: str, label: str = "***") -> None:
        value = value.strip()
        if len(value) < _SHORTEST or "${" in value or "{{" in value:
            return
        raw = value.encode("utf-8", "surrogatepass")
        escaped = json.dumps(value)[1:-1]
        forms = (value, escaped, escaped.replace("/", "\\/"), quote(raw, safe=""), quote_plus(raw), unquote(value))
        for form in (*forms, json.dumps(escaped)[1:-1], b64encode(raw).decode()):
            self._labels.setdefault(form, label)
        self._longest_first = None

    def add_credential(self, value: str, label: str = "***") -> None:
        """A header's value. A target may echo only a part: the token after `Bearer`, or one cookie."""
        scheme = re.fullmatch(r"[A-Za-z-]+ +(\S{8,})", value) or re.fullmatch(r"(?i)(?:bearer|token) +(\S+)", value)
        self.add(scheme[1] if scheme else value, label)
        for name, part in re.findall(r"(?:^|;\s*)([^=;\s]+)=([^;]+)", value):
            if _is_secret_cookie(name, part):
                self.add(part.strip('"'), label)

    def add_variables(self, definition: Any, variables: Mapping[str, str]) -> None:
        """The secrets among the `${VAR}`s that a profile or a server's definition uses."""
        for name in variables_in(definition):
            value, label = variables.get(name, ""), f"${{{name}}}"
            opaque = len(value) >= _SHORTEST_GUESSED and " " not in re.sub(r"(?i)^(?:bearer|basic) |; ", "", value)
            guessed = opaque and _words(name)[-1] not in _SETTING_WORDS
            if is_secret_name(name) or is_secret_value(value) or guessed:
                self.add_credential(value, label)
            for secret in secrets_in_url(value):
                self.add(secret)

    def add_environment(self, environment: Mapping[str, str]) -> None:
        """The secrets that a child process inherits. A value such as `disabled` would only spoil replies."""
        for name, value in environment.items():
            a_word = len(value) <= 10 and value.isalpha() and value.islower()
            if len(value) >= _SHORTEST_GUESSED and not a_word and (is_secret_name(name) or is_secret_value(value)):
                self.add(value, f"${{{name}}}")
            for secret in _URL_PASSWORD.findall(value):
                if len(secret) >= _SHORTEST_GUESSED:
                    self.add(secret)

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
        for secret in (*self._labels, *self._cookies):
            at = text.find(secret[0], max(len(text) - len(secret), 0))
            while at >= 0 and not secret.startswith(text[at:]):
                at = text.find(secret[0], at + 1)
            text = text[:at] if at >= 0 else text
        return text

    def _label(self, secret: str, label: str) -> str:
        if any(secret.lower() in value.lower() for value in self._spared):
            return secret
        return "".join(f"{value}…" for value in self._spared if value.lower() in secret.lower()) + label

    def __call__(self, text: str) -> str:
        if self._longest_first is None:
            self._longest_first = sorted(self._labels.items(), key=lambda pair: -len(pair[0]))
        for secret, label in self._longest_first:
            if secret in text:
                # A short one, such as `test`, is not looked for inside words.
                parts = text.split(secret) if len(secret) >= _SHORTEST_GUESSED else _around_word(secret, text)
                text = self._label(secret, label).join(parts)
        for cookie in self._cookies:
            text = text.replace(cookie, "***")
        if self._root and self._root in text:
            text = re.sub(re.escape(self._root) + r"(?![\w-])", ".", text)
        return text


def _around_word(word: str, text: str) -> list[str]:
    return re.split(rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}})){re.escape(word)}(?![A-Za-z0-9])", text)


def _is_secret_cookie(name: str, value: str) -> bool:
    """`theme=dark` is not: masking it would change replies."""
    named = is_secret_name(name) or re.search(r"sess|sid\b", name, re.IGNORECASE)
    return len(value) >= (6 if named else 12)
