"""A page of text that is built and wrapped in a thread, drawn a line at a time, and can be searched."""

import asyncio
import io
import re
from collections.abc import Callable
from typing import Literal

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from rook_tui.commands.views import text
from rook_tui.errors import RookError
from rook_tui.report.story.passages import visible
from rook_tui.tui import theme
from rook_tui.tui.handlers import ReportsErrors, reports_errors
from rook_tui.tui.steps import explained
from rook_tui.tui.workers import background

Page = Callable[[], RenderableType]
Place = Literal["top", "stay", "end", "quote"]

_MATCH, _QUOTE = Style.parse(theme.MATCH), Style.parse(theme.QUOTE)


def wrap(page: Page, width: int) -> list[Strip]:
    """A page's lines. A page that cannot be built says why instead."""
    console = Console(file=io.StringIO(), force_terminal=True, width=width, markup=False, highlight=False, emoji=False)
    try:
        lines = console.render_lines(page(), pad=False)
    except RookError as error:
        lines = console.render_lines(text(explained(error), theme.BAD), pad=False)
    except Exception as error:
        lines = console.render_lines(text(f"Rook hit a bug while drawing this: {error!r}", theme.BAD), pad=False)
    return [Strip(Segment(visible(part.text), part.style) for part in line) for line in lines]


class Reader(ReportsErrors, ScrollView, can_focus=False, inherit_bindings=False):
    DEFAULT_CSS = "Reader { height: 1fr; overflow-x: hidden; scrollbar-size-vertical: 1; scrollbar-gutter: stable; }"

    class Drawn(Message):
        """The page that was last asked for is on screen."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Strip] = []
        self.needle = ""
        self.matches: list[int] = []
        self.match = 0
        self._page: Page | None = None
        self._place: Place = "top"
        self._wrapped_to = 0
        self._dirty = False
        self.busy = False

    @property
    def at_end(self) -> bool:
        return self.scroll_offset.y >= len(self.lines) - self.size.height

    def show(self, page: Page, place: Place = "top") -> None:
        """Only the last page asked for is drawn, however fast they come."""
        self._page, self._dirty = page, True
        if place != "stay":
            self._place = place
        if not self.busy and self.size.width:
            self.busy = True
            self._draw()

    def on_show(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        self._measure()
        if self._page and (self._dirty or self.size.width - 1 != self._wrapped_to):
            self.show(self._page, "stay")

    @background("page")
    async def _draw(self) -> None:
        try:
            # Building a page competes with painting, and the cursor that chose the page should move first.
            await self.wait_for_refresh()
            while self._dirty and self._page:
                self._dirty, self._wrapped_to = False, self.size.width - 1
                self._take(await asyncio.to_thread(wrap, self._page, max(8, self._wrapped_to)))
        finally:
            self.busy = False
        place, self._place = self._place, "stay"
        self._settle(place)
        self.call_after_refresh(self._settle, place)
        self.post_message(self.Drawn())

    def _take(self, lines: list[Strip]) -> None:
        before, self.lines = self.lines, lines
        self._measure()
        self._find()
        for y in range(self.scroll_offset.y, self.scroll_offset.y + self.size.height):
            if before[y : y + 1] != lines[y : y + 1]:
                self.refresh_line(y)

    def _measure(self) -> None:
        # A new size lays the screen out again, so all pages that fit have the same one.
        self.virtual_size = Size(0, len(self.lines) if len(self.lines) > self.size.height else 0)

    @reports_errors
    def _settle(self, place: Place) -> None:
        if self.matches and place != "stay":
            self._to(self.matches[self.match] - 2)
        elif place == "quote":
            quoted = (y for y, line in enumerate(self.lines) if any(_is_quote(part) for part in line))
            y = next(quoted, 0)
            self._to(0 if y < self.size.height - 2 else y - 3)
        elif place != "stay":
            self._to(0 if place == "top" else len(self.lines))

    def _to(self, y: int) -> None:
        if max(0, y) != self.scroll_offset.y:
            self.scroll_to(y=max(0, y), animate=False, force=True)

    def step(self, count: int, pages: bool = False) -> None:
        self._to(self.scroll_offset.y + count * (max(1, self.size.height - 1) if pages else 1))

    def search(self, needle: str) -> None:
        self.needle, self.match = needle, 0
        self._find()
        self.next_match(0)

    def next_match(self, count: int) -> None:
        if self.matches:
            self.match = (self.match + count) % len(self.matches)
            self._to(self.matches[self.match] - 2)
        self.refresh()

    def _find(self) -> None:
        needle = self.needle.lower()
        self.matches = [y for y, line in enumerate(self.lines) if needle in line.text.lower()] if needle else []
        self.match = min(self.match, max(0, len(self.matches) - 1))

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line = self.lines[y] if y < len(self.lines) else Strip([])
        if self.needle:
            line = self._highlighted(line)
        style = self.rich_style
        return line.apply_style(style).crop_extend(0, self.size.width, style)

    def _highlighted(self, line: Strip) -> Strip:
        for found in re.finditer(re.escape(self.needle), line.text, re.IGNORECASE):
            start, end = (cell_len(line.text[:at]) for at in found.span())
            line = Strip.join([line.crop(0, start), Strip([Segment(found[0], _MATCH)]), line.crop(end)])
        return line


def _is_quote(segment: Segment) -> bool:
    return segment.style is not None and segment.style.bgcolor == _QUOTE.bgcolor
