"""Outside text in Markdown. It goes in code spans and fences, where no markup, link or @mention takes effect."""

import re

from rook_tui.text.strings import clip, one_line, printable

_MARKUP = r"[@#$\\`<>\[\]|&*~]|://|www\.|:\w+:|(?<![^\W_])_|_(?![^\W_])"
# A code span that stands by itself, or else a word that Markdown would act on.
_LIVE = re.compile(rf"(?<!\S)(?:`(?P<span>[^`\s][^`]*)`(?=[.,:;]?(?!\S))|(?P<word>\S*(?:{_MARKUP})\S*))")


def code(text: str, width: int = 300) -> str:
    line = one_line(text, width)
    ticks = _ticks(line, 1)
    pad = " " if "`" in line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}" if line else ""


def prose(text: str, width: int = 300) -> str:
    """A line that reads as words, with each word that Markdown would act on in a code span."""

    def as_code(found: re.Match[str]) -> str:
        if found["span"]:
            return code(found["span"], width)
        word = found["word"].rstrip(".,;")
        return code(word, width) + found["word"][len(word) :]

    return _LIVE.sub(as_code, one_line(text, width))


def fenced(text: str, language: str = "text", width: int = 4000) -> str:
    body = printable(clip(text, width))
    ticks = _ticks(body, 3)
    return f"{ticks}{language}\n{body}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
