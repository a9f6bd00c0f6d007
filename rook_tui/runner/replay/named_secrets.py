"""Secrets that are known only by the name that they are under, and which a tool may have read from anywhere."""

import re
from collections.abc import Iterator

from rook_tui.domain.recording import ModelAnswer, StreamEvent, UserTurn
from rook_tui.runner.replay.moments import is_moment
from rook_tui.text.secret_shapes import holds_a_secret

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

_IS = r"""(?:\\*["'])?[*`]*(?: *[=:]| is )[*` ]*"""
_WORD_ENDS = r"(?![A-Za-z0-9_]|[-./:,]\d)"
_WORD_START = re.compile(r"(?<![A-Za-z0-9_])(?<!\d[-./:,])|(?<=\\[nrt])")
_WORD_END = re.compile(_WORD_ENDS)
_ANY_PASSWORD = re.compile(
    r"(?i)(?:pass_?(?:word|wd|phrase|code)|(?<![a-z])pwd)"
    r"""(?:(?:\\*["'])? *[=:] *\\*["']([^"'\\\n]{3,200})\\*["']|=([^\W\d]{3,})(?![\w(]|\.\w)"""
    rf"""|{_IS}(?:\\*["'])?(\d{{4,}}{_WORD_ENDS}|(?=\S{{0,200}}[a-z])[^\s"'\\,;&<>(){{}}\[\]`*]{{2,200}}[\w!]))"""
)
_CODE = re.compile(
    r"(?:(?<![A-Za-z])(?i:pin|otp|cv[vc]2?)|(?<=[a-z])(?:Pin|Otp|Cv[vc]))"
    r"(?i:[_ ]?number|(?<!pin)[_ ]?code)?"  # In India, a PIN code is a postcode.
    rf"""{_IS}(?:\\*["'])?(\d{{3,12}}){_WORD_ENDS}"""
)
_NO_PASSWORD = frozenset(
    "set unset not_set none null nil n/a empty blank missing absent present unknown hidden yes true false valid "
    "invalid wrong bad good okay weak fair medium strong match reset pending active error success str string".split()
).union(ModelAnswer.model_fields, StreamEvent.model_fields, UserTurn.model_fields)
"""What a tool says of a password, and the recording's own keys, which would be masked along with it."""


def named_secrets(text: str) -> Iterator[str]:
    """Values of eight characters or more under a name such as `password`.

    One secret matches any other in a replay, so a word is left alone, as in `"authorization": "declined"`, and so is
    whatever is under a name as loose as `key`. People do choose words for a password, so only one that tells of its
    state, such as `expired`, is left there.
    """
    passwords = (quoted or assigned for quoted, assigned in _PASSWORD.findall(text))
    yield from (value for value in passwords if not _TELLS_OF_A_PASSWORD.fullmatch(value))
    for name, _, scheme, value in _NAMED_VALUE.findall(text):
        if (scheme or _LETTERS_AND_DIGITS.match(value)) and holds_a_secret(name, "") and not is_moment(value):
            yield value


def passwords_and_codes(text: str) -> Iterator[str]:
    """Passwords of any length from three characters, and the digits of a PIN, a one-time code or a card's code.

    Without quotes or `=`, a password needs a digit, since any word may follow "the password is".
    """
    for quoted, assigned, bare in _ANY_PASSWORD.findall(text):
        value = quoted or assigned or (bare if re.search(r"\d", bare) else "")
        if value and not (_TELLS_OF_A_PASSWORD.fullmatch(value) or value.lower() in _NO_PASSWORD or is_moment(value)):
            yield value
    yield from _CODE.findall(text)


def replace_word(text: str, word: str, name: str) -> str:
    """The PIN 4821 is not in `148210`, `4821.50` or `10.4821`."""

    def replaced(found: re.Match[str]) -> str:
        return name if _WORD_START.match(text, found.start()) and _WORD_END.match(text, found.end()) else word

    return re.sub(re.escape(word), replaced, text)
