"""A passage as lines on the screen: styled by its format, with its quotes highlighted, wrapped and folded."""

import re
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from rook_tui.report.story.data import Passage
from rook_tui.report.story.markdown import rendered_quotes
from rook_tui.report.story.passages import CUT, excerpt
from rook_tui.text.strings import plural
from rook_tui.tui import theme
from rook_tui.tui.story.markdown import rendered

_JSON_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[{}\[\],:]|[^\s"{}\[\],:]+')
_LEAD = re.compile(r"[ │]*(?:• |\d{1,9}\. )?")
_DIFF_TONES = {"+": theme.GOOD, "-": theme.BAD, "@": theme.CODE}
_DEEPEST_INDENT = 10
_FOLDED_HEAD, _FOLDED_TAIL, _FOLDED_AROUND_QUOTE = 2500, 500, 300


class _Token(NamedTuple):
    text: str
    start: int
    style: str


def verbatim(passage: Passage) -> Text:
    text = Text(passage.text)
    for start, end in passage.quotes:
        text.stylize(theme.QUOTE, start, end)
    return text


def styled(passage: Passage, width: int) -> Text:
    # After a cut there is no telling what is inside a string, so JSON is indented only up to there.
    if passage.format == "json" and (not passage.omitted or passage.text.endswith(CUT)):
        return _json(passage, width)
    return _markdown(passage) if passage.format == "markdown" else verbatim(passage)


def for_folding(passage: Passage) -> Passage:
    """No more than a folded view could show, so that a long text costs no more to draw than a short one."""
    ends_at_the_cut = passage.format == "json" and not passage.quotes
    return excerpt(passage, _FOLDED_HEAD, 0 if ends_at_the_cut else _FOLDED_TAIL, _FOLDED_AROUND_QUOTE)


def diff(passage: Passage) -> Text:
    text = verbatim(passage)
    for found in re.finditer(r"^[-+@].*", passage.text, re.MULTILINE):
        text.stylize_before(_DIFF_TONES[found[0][0]], *found.span())
    return text


def _markdown(passage: Passage) -> Text:
    """Seeing every word, and the evidence among them, matters more than the styling."""
    try:
        text = rendered(passage.text)
    except RecursionError:
        return verbatim(passage)
    if (quotes := rendered_quotes(passage, text.plain)) is None:
        return verbatim(passage)
    for start, end in quotes:
        text.stylize(theme.QUOTE, start, end)
    return text


def _tokens(source: str) -> list[_Token]:
    found = list(_JSON_TOKEN.finditer(source))
    tokens = []
    for number, token in enumerate(found, 1):
        is_key = number < len(found) and found[number][0] == ":"
        kind = theme.MUTED if token[0] in "{}[],:" else theme.CODE if is_key else ""
        tokens.append(_Token(token[0], token.start(), kind or ("" if token[0][0] == '"' else theme.SPECIAL)))
    return tokens


def _lengths(tokens: list[_Token]) -> dict[int, int]:
    """For each opening bracket, by its number, how long its value is on one line."""
    lengths, opened, total = {}, [], 0
    for number, token in enumerate(tokens):
        if token.text in ("{", "["):
            opened.append((number, total))
        total += len(token.text) + (token.text in (",", ":"))
        if token.text in ("}", "]") and opened:
            start, before = opened.pop()
            lengths[start] = total - before
    return lengths


def _json(passage: Passage, width: int) -> Text:
    """It moves only white space, so numbers and repeated keys stay as they were sent. What fits stays on one line."""
    tokens = _tokens(passage.text)
    lengths = _lengths(tokens)
    text, column = Text(), 0
    spread: list[bool] = []
    for number, token in enumerate(tokens):
        previous = tokens[number - 1].text if number else ""
        closes = token.text in ("}", "]")
        gap = " " if previous in (",", ":") or (number and previous not in "{[" and token.text not in "}],:") else ""
        if spread and spread[-1] and (closes or previous in ("{", "[", ",")):
            gap, column = "\n" + "  " * min(len(spread) - closes, _DEEPEST_INDENT), -1
        text.append(gap)
        column += len(gap)
        if token.text in ("{", "["):
            spread.append(column + lengths.get(number, width) >= width and len(spread) < _DEEPEST_INDENT)
        elif closes and spread:
            spread.pop()
        shift, end = len(text) - token.start, token.start + len(token.text)
        text.append(token.text, token.style or None)
        column += len(token.text)
        for first, last in passage.quotes:
            if first < end and token.start < last:
                joins = gap == " " and first < token.start
                text.stylize(theme.QUOTE, max(first, token.start) + shift - joins, min(last, end) + shift)
    return text


def summary(passage: Passage, width: int) -> Text:
    """Its beginning on one line, with JSON's quotation marks and outer braces left out."""
    start = passage.text[: width * 8]
    if passage.format == "json":
        words = (token.text.strip('"') or '""' for token in _tokens(start))
        start = "".join({",": ", ", ":": ": "}.get(word, word) for word in words)
        start = (start[1:].removesuffix("}") if start[:1] == "{" else start) or "{}"
    text = Text(" ".join(start.split()) or "nothing")
    text.truncate(max(width, 1), overflow="ellipsis")
    return text


def wrapped(text: Text, width: int, console: Console) -> list[Text]:
    """A line that is indented, or is an item of a list, goes on under its own beginning."""
    lines: list[Text] = []
    for line in text.split(allow_blank=True):
        line.expand_tabs(4)
        if line.cell_len <= width:
            lines.append(line)
            continue
        lead = _LEAD.match(line.plain)
        indent = min(lead.end() if lead else 0, width // 2)
        for number, part in enumerate(line[indent:].wrap(console, width - indent, overflow="fold")):
            part.rstrip()
            lines.append(Text.assemble(" " * indent if number else line[:indent], part))
    return lines


def folded(lines: list[Text], most: int, *, is_excerpt: bool = False, key: str = "+") -> list[Text]:
    """About `most` of the lines: the first, the last, and those at the highlighted quote."""
    if len(lines) <= most + 1:
        return lines
    quoted = [number for number, line in enumerate(lines) if any(span.style == theme.QUOTE for span in line.spans)]
    near = sorted({number + step for number in quoted for step in (-1, 0, 1)})[:most]
    kept = {*range(max(2, most - 2 - len(near))), *near, len(lines) - 2, len(lines) - 1}
    shown: list[Text] = []
    previous = -1
    for number in sorted(kept & set(range(len(lines)))):
        if (skipped := number - previous - 1) == 1:
            shown.append(lines[number - 1])
        elif skipped:
            shown.append(fold_mark("many more lines" if is_excerpt else plural(skipped, "more line"), key))
        shown.append(lines[number])
        previous = number
    return shown


def fold_mark(what: str, key: str) -> Text:
    return Text.assemble((f"⋯ {what} ({key} unfolds)", theme.MUTED))
