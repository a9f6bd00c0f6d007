"""What the four panes have in common."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

from rich.text import Text
from textual.containers import Vertical
from textual.geometry import Region

from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.widgets.rows import Rows


class RunRef(NamedTuple):
    id: str


class Pane(Vertical, can_focus=True):
    DEFAULT_CSS = """
    Pane {
        border: round $border-blurred;
        border-title-color: $foreground;
        border-subtitle-color: $text-muted;
    }
    Pane:focus { border: round $primary; border-title-color: $primary; border-title-style: bold; }
    """
    HEADING: ClassVar[str]
    _edge: Region | None = None

    def __init__(self, state: AppState, name: str) -> None:
        super().__init__(id=name)
        self.state = state
        self._framed: dict[str, object] = {}

    def frame(self, title: Sequence[Text | str] = (), subtitle: Text | str = "") -> None:
        texts = (
            Text("  ").join([Text(self.HEADING), *(Text.assemble(part) for part in title if part)]),
            Text.assemble(subtitle),
        )
        for at, (name, label) in enumerate(zip(("border_title", "border_subtitle"), texts, strict=True)):
            if self._framed.get(name) != (label, self.app.theme):
                self._framed[name] = label, self.app.theme
                self._edge = Region(0, at * (self.outer_size.height - 1), self.outer_size.width, 1)
                setattr(self, name, label or None)
                self._edge = None

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        """Setting a title asks for the whole pane to be painted again, where one line of its frame will do."""
        if self._edge:
            regions = (self._edge.translate(-self.content_offset),)
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def sync(self) -> None:
        """Show the app's state as it is now. This is called often, so it does little when little has changed."""
        raise NotImplementedError

    def step(self, count: int, pages: bool) -> None:
        raise NotImplementedError


class ListPane(Pane):
    DEFAULT_CSS = "ListPane:blur .rows--cursor { background: $surface; }"
    rows: Rows[Any]

    @property
    def subject(self) -> object:
        """What the fourth pane shows while this one leads."""
        return self.rows.current

    def step(self, count: int, pages: bool) -> None:
        self.rows.step(count, pages)
