"""A list that draws only the lines in view, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from rook_tui.report.story.passages import visible
from rook_tui.text.strings import one_line
from rook_tui.tui import theme
from rook_tui.tui.handlers import ReportsErrors, reports_errors

T = TypeVar("T")


def spread(left: Text, right: Text, width: int) -> Text:
    """One line with `right` at its end, as long as that leaves `left` half of the room."""
    if not right or right.cell_len > width // 2:
        return left
    line = left.copy()
    line.truncate(width - right.cell_len - 1, overflow="ellipsis", pad=True)
    return Text.assemble(line, " ", right)


class Rows(ReportsErrors, ScrollView, Generic[T], can_focus=False, inherit_bindings=False):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}
    DEFAULT_CSS = """
    Rows { height: 1fr; overflow-x: hidden; scrollbar-size-vertical: 1; }
    Rows > .rows--cursor { background: $panel; }
    """

    @dataclass
    class Clicked(Message):
        double: bool

    def __init__(
        self, draw: Callable[[T, int], Text], *, tall: int = 1, state: Callable[[T], object] | None = None
    ) -> None:
        """`draw` makes an item's text for a width, `tall` lines of it.

        `state` is a cheaper way than drawing it to tell whether an item looks as it did.
        """
        super().__init__()
        self.items: Sequence[T] = ()
        self.index = 0
        self.cursor = True
        self._draw, self._tall = draw, tall
        self._state = state or self._text_of
        self._empty: list[Text] = []
        self._drawn: dict[int, tuple[object, list[Strip]]] = {}
        self._width, self._base = 0, Style()

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.items else None

    def show(
        self, items: Sequence[T], *, index: int | None = None, empty: Sequence[Text] = (), afresh: bool = True
    ) -> None:
        afresh = afresh or len(items) != len(self.items) or list(empty) != self._empty
        self.items, self._empty = items, list(empty)
        wanted = max(0, min(self.index if index is None else index, len(items) - 1))
        if wanted != self.index:
            self.index, afresh = wanted, True
            self.call_after_refresh(self._reveal)
        if afresh:
            self.virtual_size = Size(0, len(items) * self._tall)
            self._drawn.clear()
            self.refresh()
        self.update()

    def update(self) -> None:
        """Redraw the lines in view that have changed. Painting is by far the largest cost of a key."""
        top = self.scroll_offset.y // self._tall
        for index, (state, _) in list(self._drawn.items()):
            if not top <= index <= top + self.size.height:
                del self._drawn[index]
            elif state != self._state_of(index):
                del self._drawn[index]
                self.refresh_lines(index * self._tall, self._tall)

    def _text_of(self, item: T) -> Text:
        """An error while painting would end the app, and with it a run."""
        try:
            return self._draw(item, self._width - 2)
        except Exception as error:
            said = one_line(f"Rook hit a bug while drawing this: {error!r}", 300)
            return Text.assemble((said, theme.BAD), "\n" * (self._tall - 1))

    def _state_of(self, index: int) -> object:
        return self.cursor and index == self.index, self._state(self.items[index])

    def go(self, index: int) -> None:
        before, self.index = self.index, max(0, min(index, len(self.items) - 1))
        self._reveal()
        for changed in (before, self.index):
            self._drawn.pop(changed, None)
            self.refresh_lines(changed * self._tall, self._tall)

    def step(self, count: int, pages: bool = False) -> None:
        self.go(self.index + count * (max(1, self.size.height // self._tall - 1) if pages else 1))

    @reports_errors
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
            self.post_message(self.Clicked(event.chain > 1))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()

    def render_lines(self, crop: Region) -> list[Strip]:
        looks = self.scrollable_content_region.width, self.rich_style
        if looks != (self._width, self._base):
            self._width, self._base = looks
            self._drawn.clear()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index, part = divmod(y + self.scroll_offset.y, self._tall)
        if index >= len(self.items):
            return self._strip(" ", self._empty[y] if not self.items and y < len(self._empty) else Text(), self._base)
        if index not in self._drawn:
            chosen = self.cursor and index == self.index
            style = self._base + self.get_component_rich_style("rows--cursor", partial=True) if chosen else self._base
            drawn = self._text_of(self.items[index])
            lines = drawn.split(allow_blank=True) if self._tall > 1 else [drawn]
            strips = [self._strip("▌" if chosen and not at else " ", line, style) for at, line in enumerate(lines)]
            self._drawn[index] = self._state_of(index), strips
        return self._drawn[index][1][part]

    def _strip(self, pointer: str, text: Text, style: Style) -> Strip:
        line = Text.assemble((pointer, theme.ACCENT), text)
        line.truncate(max(1, self._width - 1), overflow="ellipsis")
        segments = (Segment(visible(part.text), part.style) for part in line.render(self.app.console))
        return Strip(segments).apply_style(style).crop_extend(0, self._width, style)
