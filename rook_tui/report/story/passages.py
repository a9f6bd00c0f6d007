"""Outside text made fit for a story: cut to a readable size around its quotes, with nothing in it unseen."""

import re
from collections.abc import Iterable
from typing import Any, Literal

from rook_tui.report.story.data import Passage
from rook_tui.text.compare import Span
from rook_tui.text.strings import as_text, clip, plural, printable

LONGEST = 40_000
"""The characters kept of one text. Its record has the rest."""
CUT = " […] "
_TAIL = 2000
_AROUND_QUOTE = 400
_EXCERPTED_QUOTES = 5

_TAGS = "\U000e0020-\U000e007e"
_INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2060-\u2065\u206a-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e001f\U000e007f-\U000e01ef"
)
_UNSEEN = re.compile(f"(?P<tags>[{_TAGS}]+)|[{_INVISIBLE}]+")
_SHAPING = ("\u200c", "\u200d", "\ufe0e", "\ufe0f", "\ufe0f\u200d")
_JSON_START = re.compile(r"""\s*(?:\{\s*["}]|\[\s*(?:[\]\[{"]|(?:-?[\d.]+|true|false|null)\s*[,\]]))""")


def visible(text: str) -> str:
    """Spell out whatever a reader could not see, or would see in another order."""
    return printable(text if text.isascii() else _UNSEEN.sub(_spelled, text))


def _spelled(found: re.Match[str]) -> str:
    if found["tags"]:
        return f"‹invisible: {''.join(chr(ord(tag) - 0xE0000) for tag in found[0])}›"
    before, after = found.string[found.start() - 1 : found.start()], found.string[found.end() : found.end() + 1]
    # One joiner or selector is part of an emoji, or of a word in a script that shapes its letters.
    if found[0] in _SHAPING and (before > "\u058f" or after == "\u20e3"):
        return found[0]
    return ascii(found[0])[1:-1]


def line(text: str, width: int = 600) -> str:
    return clip(visible(" ".join(text[: width * 4].split())), width)


def span_of(quote: str, text: str) -> Span | None:
    """Where a check's quote is. It may have been cut at either end, and its white space evened out."""
    core = quote.strip("… \n")
    if not core:
        return None
    if (start := text.find(core)) >= 0:
        return start, start + len(core)
    words = core.split()
    if len(words) < 2 or max(words, key=len) not in text:
        return None
    found = re.search(r"\s+".join(map(re.escape, words)), text)
    return found.span() if found else None


def passage(value: Any, quotes: Iterable[Span] = (), prose: Literal["text", "markdown"] = "text") -> Passage:
    """`quotes` are spans of `as_text(value)`. `prose` is its format unless it is JSON."""
    text, spans = as_text(value), merged(quotes)
    is_json = not isinstance(value, str) or (_JSON_START.match(text) and text[-100:].rstrip()[-1:] in "}]")
    shown, highlighted, position, omitted = "", [], 0, 0
    for start, end in _kept(len(text), spans):
        if start > position:
            shown += f"\n[… {plural(start - position, 'character')} left out …]\n"
            omitted += start - position
        position = start
        for first, last in ((first, min(last, end)) for first, last in spans if start <= first < end):
            shown += visible(text[position:first])
            quoted = visible(text[first:last])
            highlighted.append((len(shown), len(shown) + len(quoted)))
            shown, position = shown + quoted, last
        shown, position = shown + visible(text[position:end]), end
    return Passage(text=shown, format="json" if is_json else prose, quotes=highlighted, omitted=omitted)


def excerpt(whole: Passage, head: int, tail: int, around: int) -> Passage:
    """So many characters of its start, of its end, and on each side of its first quotes, with `[…]` at each cut."""
    text, quotes = whole.text, whole.quotes[:_EXCERPTED_QUOTES]
    if len(text) <= head + tail + 2 * around:
        return whole
    near = [(max(0, start - around), min(len(text), end + around)) for start, end in quotes]
    shown, highlighted, position, omitted = "", [], 0, whole.omitted
    for start, end in merged([(0, head), *near, (len(text) - tail, len(text))]):
        shown += CUT if start > position else ""
        shift = len(shown) - start
        highlighted += [(first + shift, last + shift) for first, last in quotes if start <= first < end]
        shown, position, omitted = shown + text[start:end], end, omitted + start - position
    return Passage(text=shown, format=whole.format, quotes=highlighted, omitted=omitted)


def _kept(length: int, quotes: list[Span]) -> list[Span]:
    if length <= LONGEST:
        return [(0, length)]
    around = [(max(0, start - _AROUND_QUOTE), min(length, end + _AROUND_QUOTE)) for start, end in quotes]
    return merged([(0, LONGEST - _TAIL), *around, (length - _TAIL, length)])


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
