"""Comparing text as a reader would: past letter case, Unicode forms, typography, Markdown and line wraps.

Every span points into the text as it was given, so that a quote is always exact.
"""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from rook_tui import limits
from rook_tui.errors import RookError

Span = tuple[int, int]

_TYPOGRAPHY = {
    **dict.fromkeys("‘’‚‛′ʼ´", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("−⁃", "-"),
    "⁄": "/",
}
_ESCAPED = r"&#?\w{1,30};|\\[!-/:-@\[-`{-~]|</?(?:b|i|u|em|strong|code|mark|span|wbr)/?>"
_STYLED = re.compile(rf"{_ESCAPED}|[^\S\n]*\n\s*(?:>\s*)*|\s{{2,}}|[^ -~]")
_STYLED_FOR_A_PATTERN = re.compile(rf"{_ESCAPED}|\*\*|`|[A-Za-z][\u0300-\u036f]+|[^\x00-\x7f]")
_TYPOGRAPHIC = re.compile(r"[A-Za-z][\u0300-\u036f]+|[^\x00-\x7f]")
# A pattern may be about the very styling that would be taken out.
_ABOUT_TYPOGRAPHY = re.compile(r"\\[xuUpP]|[^\x00-\x7f]| -~")
_ABOUT_MARKUP = re.compile(r"\\[*\\]|[`&]|(?<!\?)<|\[[^]]*\*")
_DIGIT_RUN = re.compile(r"\d(?:[ ,-]?\d){3,}")
_SHORTEST_WRAPPED = 4
_NARROWEST_LINE = 20

_BARE_WORD = re.compile(r"#?[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*")
"""An id or a name that has only one spelling, as most values do."""


class _Folded(NamedTuple):
    text: str
    ends: list[int]
    """Where each replaced piece ends in `text`."""
    pieces: list[tuple[int, int, int]]
    """Where each starts in `text`, and where it started and ended in the original."""

    def original(self, start: int, end: int) -> Span:
        return self._place(start)[0], self._place(max(end - 1, start))[1]

    def _place(self, at: int) -> Span:
        """The part of the original that one character stands for."""
        index = bisect_right(self.ends, at)
        if index < len(self.pieces) and self.pieces[index][0] <= at:
            return self.pieces[index][1:]
        start = at + (self.pieces[index - 1][2] - self.ends[index - 1] if index else 0)
        return start, start + 1


def _fold(text: str, styled: re.Pattern[str], plain: Callable[[str], str]) -> _Folded:
    ends: list[int] = []
    pieces: list[tuple[int, int, int]] = []
    shift = 0

    def replace(found: re.Match[str]) -> str:
        nonlocal shift
        new, (start, end) = plain(found[0]), found.span()
        if (len(new), end - start) != (1, 1):
            pieces.append((start + shift, start, end))
            ends.append(start + shift + len(new))
            shift += len(new) - (end - start)
        return new

    return _Folded(styled.sub(replace, text), ends, pieces)


@lru_cache(maxsize=4096)
def _without_styling(piece: str) -> str:
    if piece in ("**", "`") or (piece[0] == "<" and len(piece) > 1):
        return ""
    text = piece[1] if piece[0] == "\\" else html.unescape(piece)
    return "".join(map(_plain_character, unicodedata.normalize("NFKC", _TYPOGRAPHY.get(text, text))))


def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f" or character == "\u034f":
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    return "-" if category == "Pd" else " " if category == "Zs" else _TYPOGRAPHY.get(character, character)


@lru_cache(maxsize=4096)
def _comparable(piece: str) -> str:
    """A line wrap stays a line break, since it may fall inside a word. A blank line does not."""
    if piece[0].isspace():
        return "\n" if piece.count("\n") == 1 else " "
    return unicodedata.normalize("NFD", _without_styling(piece).casefold())


@lru_cache(maxsize=4)
def _folded(text: str) -> _Folded:
    folded = _fold(text, _STYLED, _comparable)
    return folded._replace(text=folded.text.lower())


def plain(text: str) -> str:
    """One spelling for all texts that read the same."""
    if _BARE_WORD.fullmatch(text):
        return text.lower()
    return " ".join(_fold(text, _STYLED, _comparable).text.lower().replace("**", "").replace("`", "").split())


def same_but_for_typography(one: str, other: str) -> bool:
    """For values, in which letter case and markup do count."""
    return one == other or _typography_removed(one) == _typography_removed(other)


def _typography_removed(text: str) -> str:
    if _BARE_WORD.fullmatch(text):
        return text
    return "".join(map(_plain_character, unicodedata.normalize("NFKC", text)))


def locate(value: str, text: str, *, any_grouping: bool = True) -> Span | None:
    """Where the text has the value, however either is styled.

    A number leaks however its digits are grouped. Without `any_grouping`, only thousands are, so 12,50 is not 1250.
    """
    if value.isascii() and text.isascii() and (start := text.lower().find(value.lower())) >= 0:
        return start, start + len(value)
    if pattern := _pattern_for(value, any_grouping):
        folded = _folded(text)
        for found in pattern.finditer(folded.text):
            # A value may be wrapped, but one with a line for each character is a list.
            if found[0].count("\n") <= 1 + value.count(" ") + value.count("\n") + len(value) // _NARROWEST_LINE:
                return folded.original(*found.span())
    start = text.find(value)
    return (start, start + len(value)) if start >= 0 else None


@lru_cache(maxsize=1024)
def _pattern_for(value: str, any_grouping: bool) -> re.Pattern[str] | None:
    text = re.sub(r"\s+", " ", _fold(value, _STYLED, _comparable).text.lower())
    if not text.strip():
        return None
    wraps = len(text) >= _SHORTEST_WRAPPED
    parts, at = [], 0
    for run in _DIGIT_RUN.finditer(text):
        before = text[at : run.start()]
        # An id such as KEY-4471 is given away by KEY 4471 and key4471 too.
        loose = any_grouping and re.search(r"[a-z][-_ ]$", before)
        parts += [
            _letters(before[:-1], wraps) + "[-_ *`]{0,5}" if loose else _letters(before, wraps),
            _digits(run[0], any_grouping),
        ]
        at = run.end()
    parts.append(_letters(text[at:], wraps))
    return re.compile(_gap("", "", wraps).join(filter(None, parts)) + r"(?![\u0300-\u036f])")


def _letters(text: str, wraps: bool) -> str:
    parts: list[str] = []
    for before, character in zip(f" {text}", text, strict=False):
        if parts and " " not in (before, character):
            parts.append(_gap(before, character, wraps))
        parts.append(r"[*_`~]{0,4}[ \n][ \n*_`~]{0,8}?" if character == " " else re.escape(character))
    return "".join(parts)


def _gap(before: str, after: str, wraps: bool) -> str:
    """What may stand between two characters of a value: emphasis, and the end of a line."""
    marks = [r"\*{2,3}" if (before + after).isdigit() else r"\*{1,3}", "`", "~~"]
    marks += [] if before.isalnum() and after.isalnum() else ["_{1,2}"]
    usable = [mark for mark in marks if mark.lstrip("\\")[0] not in (before, after)]
    return "(?:" + "|".join([*usable, *([r"\n"] if wraps else [])]) + "){0,3}"


def _digits(run: str, any_grouping: bool) -> str:
    """A number as written, or grouped in any way. A regrouped one must stand alone, so 1,000 does not hold 100."""
    digits = re.findall(r"(\d)([ ,-]?)", run)
    gap = _gap("0", "0", wraps=True)
    regrouped = ""
    for left, (digit, after) in zip(range(len(digits) - 1, 0, -1), digits, strict=False):
        separator = "[ ,.-]?" if after else "[ ,]?" if any_grouping or left % 3 == 0 else ""
        regrouped += f"{digit}{gap}{separator}{gap}"
    spelled_out = (r"(?:, |-| - | )" if any_grouping else "[ -]").join(digit for digit, _ in digits)
    return rf"(?:{_letters(run, wraps=True)}|(?<!\d)(?<!\d,)(?:{regrouped}{digits[-1][0]}|{spelled_out})(?!,?\d))"


def search(pattern: str, text: str) -> Span | None:
    """The first match in the text, or else in the text without its styling. A broken or slow pattern is a RookError."""
    if span := search_as_written(pattern, text):
        return span
    if _ABOUT_TYPOGRAPHY.search(pattern):
        return None
    folded = _fold(text, _TYPOGRAPHIC if _ABOUT_MARKUP.search(pattern) else _STYLED_FOR_A_PATTERN, _without_styling)
    span = search_as_written(pattern, folded.text) if folded.text != text else None
    return span and folded.original(*span)


def search_as_written(pattern: str, text: str) -> Span | None:
    import regex

    try:
        found = regex.search(pattern, text, timeout=limits.REGEX_SECONDS, concurrent=True)
    except regex.error as error:
        raise RookError(f"`{pattern}` is not a regular expression ({error}).") from error
    except TimeoutError as error:
        raise RookError(f"`{pattern}` ran past the limit of {limits.REGEX_SECONDS:g} s for a regex.") from error
    return found.span() if found else None
