"""Text that is never read as markup, whose parts can be clicked."""

from collections.abc import Iterable

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget

from rook_tui.tui import theme
from rook_tui.tui.handlers import ReportsErrors


def clickable(label: Text, name: str) -> Text:
    label.stylize(Style(meta={"choice": name}))
    return label


def hints(pairs: Iterable[tuple[str, str]]) -> Text:
    """`key label` pairs. A click on one answers with its key."""
    parts = (
        clickable(Text.assemble((key, f"bold {theme.ACCENT}"), (f" {label}", theme.MUTED)), key) for key, label in pairs
    )
    return Text("   ").join(parts)


def tabs(names: Iterable[str], active: str) -> Text:
    parts = (
        clickable(Text.assemble((name, f"bold underline {theme.ACCENT}" if name == active else theme.MUTED)), name)
        for name in names
    )
    return Text.assemble((" │ ", theme.MUTED)).join(parts)


class Line(ReportsErrors, Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Line { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }"

    class Chosen(Message):
        def __init__(self, choice: str) -> None:
            super().__init__()
            self.choice = choice

    def __init__(self, text: Text | None = None, *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.text = text or Text()

    def show(self, text: Text, *, layout: bool = False) -> None:
        if text != self.text:
            self.text = text
            self.refresh(layout=layout)

    def render(self) -> Text:
        return Text.assemble(self.text)

    def on_click(self, event: events.Click) -> None:
        if choice := event.style.meta.get("choice"):
            event.stop()
            self.post_message(self.Chosen(choice))
