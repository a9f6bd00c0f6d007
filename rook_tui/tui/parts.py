"""The pieces that pages, lists and editors are made of. Each takes outside text and keeps it text."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.verdict import Status
from rook_tui.text.strings import as_text, plural, printable
from rook_tui.tui import theme

BLANK = Text()
TONES = {Status.PASS: theme.GOOD, Status.FAIL: theme.BAD, Status.UNVERIFIED: theme.UNSURE}

_CHANGES = {
    "newly failing": ("newly failing", "broke", theme.BAD),
    "new and failing": ("new, and failing", "new", theme.BAD),
    "fixed": ("fixed", "fixed", theme.GOOD),
    "flaky": ("flaky", "flaky", theme.UNSURE),
    "redefined": ("redefined", "edited", theme.SPECIAL),
    "behaviour": ("other writes", "writes", theme.SPECIAL),
    "same": ("same", "", theme.MUTED),
}
"""Each change in full, in a word, and its tone."""
_SPARKS = {"▁": ("▁", theme.GOOD), "▄": ("▃", theme.UNSURE), "█": ("▆", theme.BAD)}
_FOLDED, _FOLDED_JSON, _UNFOLDED = 1500, 160, 200_000
_LABEL = 10


@dataclass
class Hanging:
    """A lead, and a body that wraps beside it."""

    lead: Text
    body: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        indent = min(self.lead.cell_len, options.max_width // 2)
        first = self.lead.copy()
        first.truncate(indent, overflow="ellipsis")
        for number, line in enumerate(self.body.wrap(console, options.max_width - indent, overflow="fold")):
            line.rstrip()
            yield Text.assemble(" " * indent if number else first, line)


def field(label: str, body: Text | str, indent: int = 0) -> Hanging:
    lead = muted(f"{'':{indent}}{label:<{_LABEL - 1}} ")
    return Hanging(lead, body if isinstance(body, Text) else text(body))


def muted(value: object) -> Text:
    return Text.assemble((printable(str(value)), theme.MUTED))


def heading(value: object) -> Text:
    return text(value, "bold")


def glyph(status: Status) -> Text:
    return Text.assemble((status.glyph, f"bold {TONES[status]}"))


def bullet(lead: Text | str, *body: Text | str) -> Hanging:
    return Hanging(
        Text.assemble(lead, " "), Text.assemble(*(text(part) if isinstance(part, str) else part for part in body))
    )


def change(name: str, *, short: bool = False) -> Text:
    name = name.replace("_", " ")
    whole, word, tone = _CHANGES.get(name, (name, name, theme.SPECIAL))
    return Text.assemble((word if short else whole, tone))


def counts(passed: int, failed: int, unverified: int) -> Text:
    pairs = zip(Status, (passed, failed, unverified), strict=True)
    return Text(" ").join(
        text(f"{status.glyph}{count:,}", TONES[status] if count else theme.MUTED) for status, count in pairs
    )


def sparkline(marks: str) -> Text:
    """A little lower than history gives them, so that those of neighbouring rows do not touch."""
    return Text.assemble(*(_SPARKS.get(mark, mark) for mark in marks))


def dotted(parts: Iterable[Text | str | None]) -> Text:
    return muted(" · ").join(muted(part) if isinstance(part, str) else part for part in parts if part)


def when(timestamp: str) -> str:
    try:
        return f"{datetime.fromisoformat(timestamp).astimezone():%b %d %H:%M}"
    except ValueError:
        return printable(timestamp)


def padded(value: str, width: int) -> str:
    return value + " " * (width - cell_len(value))


def passage(value: object, quotes: Sequence[str] = (), *, unfolded: bool = False) -> Text:
    """Outside text with the quotes in it highlighted. A long one is folded to its start and its first quote."""
    whole, limit = as_text(value), _FOLDED
    if whole.lstrip()[:1] in ("{", "["):
        whole, limit = (_indented(whole) if unfolded else whole), _FOLDED_JSON
    limit = _UNFOLDED if unfolded else limit
    pattern = _any_of(quotes)
    shown = Text(printable(whole[:limit]))
    hidden = len(whole) - limit
    if pattern and hidden > 0 and (found := pattern.search(whole)) and found.end() > limit:
        start, end = max(limit, found.start() - 80), min(found.end() + 80, found.start() + _FOLDED)
        shown = Text.assemble(shown, muted(" … " if start > limit else ""), printable(whole[start:end]))
        hidden -= len(whole[start:end])
    if pattern:
        for match in (_any_of([printable(quote) for quote in quotes]) or pattern).finditer(shown.plain):
            shown.stylize(theme.QUOTE, *match.span())
    if hidden > 0:
        how = "the record's file has it all" if unfolded else "+ unfolds"
        shown.append_text(muted(f"…\n({plural(hidden, 'more character')}; {how})"))
    return shown


def _any_of(quotes: Sequence[str]) -> re.Pattern[str] | None:
    """Evidence may have been cut at either end, and its white space evened out."""
    cores = [words for quote in quotes if (words := quote.strip("… ").split())]
    return re.compile("|".join(r"\s+".join(map(re.escape, words)) for words in cores)) if cores else None


def _indented(source: str) -> str:
    try:
        return json.dumps(json.loads(source), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return source
