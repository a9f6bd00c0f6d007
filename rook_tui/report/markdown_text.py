"""Outside text in Markdown. It goes in code spans and fences, where no markup, link or @mention takes effect."""

import re

from rook_tui.text.strings import clip, one_line, printable

_LIVE = re.compile(r"(?<!\S)\S*(?:[@#$\\`<>\[\]|&*~]|://|www\.|:\w+:|(?<![^\W_])_|_(?![^\W_]))\S*")


def code(text: str, width: int = 300) -> str:
    line = one_line(text, width)
    ticks = _ticks(line, 1)
    pad = " " if "`" in line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}" if line else ""


def prose(text: str, width: int = 300) -> str:
    """A line that reads as words, with each word that Markdown would act on in a code span."""
    return _LIVE.sub(lambda word: code(_unquoted(word[0]), width), one_line(text, width))


def _unquoted(word: str) -> str:
    found = re.fullmatch(r"`([^`]+)`([.,:;]?)", word)
    return found[1] + found[2] if found else word


def fenced(text: str, language: str = "text", width: int = 4000) -> str:
    body = printable(clip(text, width))
    ticks = _ticks(body, 3)
    return f"{ticks}{language}\n{body}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
