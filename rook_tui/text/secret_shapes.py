"""What secrets look like: their names, the keys of well-known providers, and the parts of an address that are one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SECRET_WORDS = frozenset(
    "key apikey token secret password passwd passphrase pass pwd auth authorization credential credentials cookie "
    "signature sig jwt bearer csrf xsrf csrftoken csrfmiddlewaretoken authtoken accesstoken pat".split()
)
_SETTING_WORDS = frozenset(
    "url uri endpoint base host port model dir path file root home region env tenant user username name id "
    "version sock mode type count limit".split()
)
_RUN_TOGETHER = re.compile(r"[a-z]+(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)key)")
# In a request, a field with one of these words is usually data. In an environment it is usually a secret.
_SECRET_VARIABLE_WORDS = frozenset("keys tokens secrets passwords creds pw passcode salt pepper mnemonic".split())
_SETTING_VARIABLE_WORDS = frozenset(
    "provider method scheme header prefix suffix field column algorithm issuer audience domain scope scopes backend "
    "store length size ttl expiry timeout seconds minutes days enabled required policy format email".split()
)
_LOOSE_WORDS = frozenset("key keys tokens auth".split())
_KINDS_OF_KEY = frozenset("api access private signing encryption master admin license".split())
_OPAQUE = re.compile(r"(?=\S*[A-Za-z])(?:(?=\S*\d)[^\s/]{8,}|(?=\S*[\dA-Z])\S{16,}|[^\s/]{20,})|\d{12,}|\w+:\S+")
_OPEN_KEYS = frozenset("sort partition foreign cache routing public publishable idempotency max".split())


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
_KEY_IN_TEXT = r"\b(?:" + "|".join(shape.prefix + shape.rest for shape in _KEY_SHAPES) + ")"
_PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*-----|\Z)"
_LOOSE_KEYS = [shape.prefix + shape.rest_of_value for shape in _KEY_SHAPES if shape.rest_of_value]
KEY_AS_VALUE = re.compile("|".join([_KEY_IN_TEXT, _PRIVATE_KEY, *_LOOSE_KEYS]))
_KEY = re.compile(rf"{_PRIVATE_KEY}|{_KEY_IN_TEXT}|(?<=Bearer )(?=\S*\d)[\w.~+/=-]{{16,}}")
_ASSIGNED = re.compile(
    r"(?i)((?:api[ _-]?key|access[ _-]?key|secret(?:[ _-]?key)?|token|password|passwd)\W{0,3}(?:is|[:=])\W{0,3})"
    r"(?=[\w+/=-]*\d)([\w+/=-]{24,})"
)
_SHORTEST_KEY = b"w" * 15
_WORD_MARKS = b"".join(b"w" if re.fullmatch(rb"[\w.+/=-]", bytes([byte])) else b" " for byte in range(256))
_KEY_IN_WORD = re.compile(_KEY_IN_TEXT.removeprefix(r"\b"))
_DIGIT = re.compile(rb"\d")
_CALLED_A_SECRET = re.compile(rb"key|secret|token|passw")
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/?\s]+)@")
_URL_KEY = re.compile(r"://((?=[\w-]*\d)[\w-]{16,})[:@](?:(?<=@)|[^/\s]*@)")
_QUERY_PAIR = re.compile(r"[?&]([^=&#\s]+)=([^&#\s]+)")
_WEBHOOK = re.compile(r"(?i)://(?:[\w.-]*\.)?(?:web)?hooks?\.|/(?:web)?hook\w*/|/bot\d+:")
_OPAQUE_STEP = re.compile(r"(?<=/)(?=[\w:-]*[\dA-Z])[\w:-]{16,}(?=[/?#]|$)")
_LOGIN = re.compile(r"(?:jdbc:[\w:]+:)?[\w.-]+[:/]([^/\s]\S*)@(?:\w+\(|/|[\w.-]+[:/]\w)")
_PAIR = re.compile(
    r"""(?<![\w.-])(?=([A-Za-z][\w.-]{1,60})["']? *[=:] *"""
    r"""(?:"((?:\\.|[^"\\])+)"|'([^']+)'|\{([^"}]+)\}|(?:(?:Bearer|Basic)(?: |%20))?([^;&,\s"'{\[]+)))"""
)


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()) or [""]


def names_a_setting(name: str) -> bool:
    """`API_BASE` and `TOKEN_URL` do, whatever else they say. `SECRET_KEY_BASE` does not."""
    words = _words(name)
    return words == ["pwd"] or (words[-1] in _SETTING_WORDS and words[-2:] != ["key", "base"])


def has_secret_word(name: str) -> bool:
    words = _words(name)
    named = not _SECRET_WORDS.isdisjoint(words) or any(map(_RUN_TOGETHER.fullmatch, words))
    return named and "idempotency" not in words


def is_secret_variable(name: str) -> bool:
    """`API_KEYS` and `MYSQL_PWD` are; `MAX_TOKENS`, `SORT_KEY` and `AUTH_PROVIDER` are not."""
    words = _words(name)
    if names_a_setting(name) or words[-1] in _SETTING_VARIABLE_WORDS or not _OPEN_KEYS.isdisjoint(words[-2:-1]):
        return False
    return has_secret_word(name) or not _SECRET_VARIABLE_WORDS.isdisjoint(words)


def holds_a_secret(name: str, value: str) -> bool:
    """`key`, `tokens` and `auth` name settings too, as in `PRIMARY_KEY=order_id`, so their value must be opaque."""
    if not is_secret_variable(name):
        return False
    words = set(_words(name))
    plainly = words & (_SECRET_WORDS | _SECRET_VARIABLE_WORDS | _KINDS_OF_KEY) - _LOOSE_WORDS
    return bool(plainly or any(map(_RUN_TOGETHER.fullmatch, words)) or _OPAQUE.fullmatch(value))


def is_webhook(url: str, name: str = "") -> bool:
    """Whether knowing the address is all that it takes to use it."""
    has_path = re.match(r"https?://[^/]+/\S", url)
    return bool(has_path and (_WEBHOOK.search(url) or {"webhook", "webhooks", "hook"}.intersection(_words(name))))


def secret_parts_of_url(url: str, name: str = "") -> Iterator[str]:
    """A password, a key in place of the user, a secret in the query, or what makes a webhook's path unguessable."""
    yield from _URL_PASSWORD.findall(url)
    yield from _URL_KEY.findall(url)
    for field, value in _QUERY_PAIR.findall(url):
        if has_secret_word(field) and not names_a_setting(field):
            yield value
    if is_webhook(url, name):
        yield from _OPAQUE_STEP.findall(url.partition("://")[2])


def secret_parts(value: str, name: str = "") -> Iterator[str]:
    """The secrets inside a longer value: an address, a connection string, a list of headers, or JSON."""
    if "://" in value:
        yield from secret_parts_of_url(value, name)
    elif login := _LOGIN.match(value):
        yield login[1]
    for field, *written in _PAIR.findall(value):
        if is_secret_variable(field) or field.lower() == "pwd":
            yield "".join(written).replace("\\n", "\n")
    yield from _KEY.findall(value)


def hide_by_shape(text: str, label: str, *, eager: bool = False) -> str:
    """For text whose secrets Rook was never told. `eager` hides more than would leave source code readable."""

    def in_address(found: re.Match[str]) -> str:
        url = found[0]
        for secret in secret_parts_of_url(found[0]):
            if not secret.startswith("$"):
                url = re.sub(rf"(?<=[:/=]){re.escape(secret)}(?![\w-])", lambda _: label, url)
        return url

    def in_pair(found: re.Match[str]) -> str:
        return found[1] + found[2] + label if is_secret_variable(found[1]) else found[0]

    text = re.sub(r"(?:https?)?://[^\s\"'`]+", in_address, _KEY.sub(lambda _: label, text))
    text = _ASSIGNED.sub(lambda found: found[1] + label, text)
    if not eager:
        return text
    text = re.sub(r"(?i)\b(Bearer|Basic) +(?!\$\{)[\w.~+/=-]{8,}", lambda found: f"{found[1]} {label}", text)
    text = re.sub(r"""(?<![\w-])([\w-]{1,60})(=|\\?['"]: ?\\?['"])([^\s'"&;\\$]{6,})""", in_pair, text)
    return re.sub(r"[\w.-]{16,}", lambda word: label if KEY_AS_VALUE.fullmatch(word[0].rstrip(".")) else word[0], text)


def secrets_by_shape(text: str) -> Iterator[str]:
    """Keys, values that are called a key or a password, and the secret parts of addresses."""
    yield from _KEY.findall(text)
    yield from (value for _, value in _ASSIGNED.findall(text))
    yield from _secrets_in_addresses(text)


def _secrets_in_addresses(text: str) -> Iterator[str]:
    """A short one is often an ordinary word, so only a password counts, and only where the address has it."""
    for url in re.findall(r"://[^\s\"'`\\]+", text):
        yield from (part for part in secret_parts_of_url(url) if len(part) >= 8 and not part.startswith("$"))
        yield from (f":{password}@" for password in _URL_PASSWORD.findall(url) if len(password) < 8)


def may_hold_a_secret(data: bytes) -> bool:
    """Whether `secrets_by_shape` could find one in a string of this JSON. It is ten times as fast as that search.

    Every key is a long word, so only those are searched, with what comes just before the longest.
    """
    marks, words, end = data.translate(_WORD_MARKS) + b" ", set(), 0
    while (start := marks.find(_SHORTEST_KEY, end)) >= 0:
        end = marks.find(b" ", start)
        words.add(word := data[start:end])
        if len(word) >= 24 and _DIGIT.search(word) and _CALLED_A_SECRET.search(data[max(0, start - 32) : end].lower()):
            return True
    if _KEY_IN_WORD.search(b" ".join(words).decode()) or b"Bearer " in data or b"PRIVATE KEY" in data:
        return True
    return b"://" in data and any(_secrets_in_addresses(data.decode()))
