"""A list that draws only the lines in view, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from rook_tui.tui import theme

T = TypeVar("T")


def spread(left: Text, right: Text, width: int) -> Text:
    """One line with `right` at its end, as long as that leaves `left` half of the room."""
    if not right or right.cell_len > width // 2:
        return left
    line = left.copy()
    line.truncate(width - right.cell_len - 1, overflow="ellipsis", pad=True)
    return Text.assemble(line, " ", right)


class Rows(ScrollView, Generic[T], can_focus=False, inherit_bindings=False):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}
    DEFAULT_CSS = """
    Rows { height: 1fr; overflow-x: hidden; scrollbar-size-vertical: 1; }
    Rows > .rows--cursor { background: $panel; }
    """

    @dataclass
    class Clicked(Message):
        rows: "Rows[Any]"
        double: bool

    def __init__(self, draw: Callable[[T, int], Text], *, tall: int = 1) -> None:
        """`draw` makes an item's text for a width, `tall` lines of it."""
        super().__init__()
        self.items: Sequence[T] = ()
        self.index = 0
        self.cursor = True
        self._draw = draw
        self._tall = tall
        self._empty: list[Text] = []

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.items else None

    def show(self, items: Sequence[T], *, index: int | None = None, empty: Sequence[Text] = ()) -> None:
        self.items, self._empty = items, list(empty)
        self.virtual_size = Size(0, len(items) * self._tall)
        wanted = max(0, min(self.index if index is None else index, len(items) - 1))
        if wanted != self.index:
            self.index = wanted
            self.call_after_refresh(self._reveal)
        self.refresh()

    def go(self, index: int) -> None:
        before, self.index = self.index, max(0, min(index, len(self.items) - 1))
        self._reveal()
        for each in (before, self.index):
            self.refresh_lines(each * self._tall, self._tall)

    def step(self, count: int, pages: bool = False) -> None:
        self.go(self.index + count * (max(1, self.size.height // self._tall - 1) if pages else 1))

    def _reveal(self) -> None:
        top, height = self.index * self._tall, self.size.height
        margin = 2 if height > 8 else 0
        y = min(max(self.scroll_offset.y, top + self._tall + margin - height), top - margin)
        if height and y != self.scroll_offset.y:
            self.scroll_to(y=max(0, y), animate=False, force=True)

    def on_resize(self) -> None:
        self._reveal()

    def on_click(self, event: events.Click) -> None:
        index = (event.y + self.scroll_offset.y) // self._tall
        if index < len(self.items):
            self.go(index)
            self.post_message(self.Clicked(self, event.chain > 1))

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index, part = divmod(y + self.scroll_offset.y, self._tall)
        style = self.rich_style
        if index < len(self.items):
            chosen = self.cursor and index == self.index
            drawn = self._draw(self.items[index], width - 2)
            line = drawn.split(allow_blank=True)[part] if self._tall > 1 else drawn
            line = Text.assemble(("▸" if chosen and not part else " ", theme.ACCENT), line)
            if chosen:
                style += self.get_component_rich_style("rows--cursor", partial=True)
        else:
            line = Text.assemble(" ", self._empty[y] if not self.items and y < len(self._empty) else "")
        line.truncate(max(1, width - 1), overflow="ellipsis")
        return Strip(line.render(self.app.console)).apply_style(style).crop_extend(0, width, style)
