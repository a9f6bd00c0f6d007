"""Texts and regular expressions that every reply would match, or none."""

import re

from rook_tui.errors import RookError
from rook_tui.text.compare import search

_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", re.DOTALL)
_ESCAPES = {r"\A": "^", r"\Z": "$", r"\z": "$", r"\b": "(?=)", r"\B": "(?=)", r"\d": "0", r"\w": "0", r"\.": "0"}
_MISPLACED_ANCHOR = re.compile(r"\$(?=\(?(?:\?:)?[^\W_](?![?*{])|\(?0| \d|\{[^\W\d])|(?<=[^\W_])\^")
_NEVER = re.compile(r"\(\?!\)|\[\^(?:\\s\\S|\\S\\s|\\w\\W|\\d\\D)\](?![*?{])|\\b\\B")
_OTHER_LANGUAGE = re.compile(r"/.+/(?:g?i[gmsu]*|gm?)|/\^.+/|r([\"']).+\1")
_DOUBLED_BACKSLASH = re.compile(r"(?<!\\)\\\\[dws][+*{]|^(?:\(\?i\))?\\\\b.*\\\\b$")
_LOOKS_LIKE_A_PATTERN = re.compile(r"\\[dws][+*{]|^\(\?i\)|^\\b.+\\b$|^\x08.+\x08$|\[(?:0-9|a-z|A-Z)\][+*{]|\w[-_.]\*$")
_ESCAPED_PATH = re.compile(r"\b[A-Z]:[\a\b\t\v\f\r\x1b]\w")
_SINGLE_QUOTES = "Put it in single quotes, where a backslash stays a backslash."


def text_problem(text: str) -> str | None:
    """Why a text that is searched for as it stands would be found everywhere, or nowhere."""
    if not text.strip():
        return "the text to look for is empty. Give one."
    if _ESCAPED_PATH.search(text):
        return f"a backslash in `{as_typed(text)}` was read as an escape. {_SINGLE_QUOTES}"
    if _LOOKS_LIKE_A_PATTERN.search(text):
        return (
            f"`{as_typed(text)}` is looked for letter by letter. For a pattern, use `regex`, `not_regex` or `matches`."
        )
    return None


def pattern_problem(pattern: str) -> str | None:
    """Why a pattern is none, or cannot match what its author had in mind."""
    try:
        search(pattern, "")
    except RookError as error:
        return error.message
    if "\b" in pattern:
        return f"in double quotes, the \\b of `{as_typed(pattern)}` is a backspace, which no text has. {_SINGLE_QUOTES}"
    if _OTHER_LANGUAGE.fullmatch(pattern):
        return f"all of `{pattern}` is taken for the pattern. Write the bare pattern, with (?i) first to ignore case."
    if _DOUBLED_BACKSLASH.search(pattern):
        return f"`{pattern}` looks for a real backslash. Outside double quotes, write each backslash once."
    if _NEVER.search(pattern):
        return f"`{pattern}` has a part that matches nothing. Take it out."
    if not re.match(r"\(\?[a-z]*x", pattern) and (anchor := _MISPLACED_ANCHOR.search(_skeleton(pattern))):
        sign, edge = anchor[0], "end" if anchor[0] == "$" else "start"
        return f"the {sign} in `{pattern}` stands for the {edge} of the text, so it cannot match. Write \\{sign}."
    return None


def matches_anything(pattern: str) -> bool:
    """Whether a valid pattern matches every text. One such as `.` does not: it asks that there is an answer."""
    skeleton = _skeleton(pattern)
    looks_around = re.search(r"\(\?<?[=!]", skeleton) or ("^" in skeleton and "$" in skeleton)
    return not looks_around and search(pattern, "") is not None


def _skeleton(pattern: str) -> str:
    """The pattern with each escape and class replaced: by 0 if it is no line break, by an anchor if it is one."""
    return _PIECE.sub(lambda piece: "0" if re.match(r"\[(\d|\\d)", piece[0]) else _ESCAPES.get(piece[0], "~"), pattern)


def as_typed(text: str) -> str:
    """With its control characters as the escapes that gave them."""
    return text.translate(
        {ord(character): f"\\{name}" for character, name in zip("\a\b\t\v\f\r\x1b", "abtvfre", strict=True)}
    )
