"""What the four panes have in common."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.containers import Vertical
from textual.geometry import Region
from textual.reactive import var

from rook_tui.domain.rule import Rule, Sentence
from rook_tui.errors import RookError
from rook_tui.tui import keys
from rook_tui.tui.bar.bar import Bar, Prompt
from rook_tui.tui.handlers import ReportsErrors
from rook_tui.tui.messages import CommandRequested, Said
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.outline import Group
from rook_tui.tui.state.suite import Card, Entry
from rook_tui.tui.widgets.line import tabs
from rook_tui.tui.widgets.rows import Rows


class RunRef(NamedTuple):
    id: str


Subject = Card | Entry | Group | Rule | Sentence | RunRef | None


class Pane(ReportsErrors, Vertical, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.STEPS,
        keys.key("right_square_bracket", "tab(1)", "next tab", "Go to the next tab", keys.MOVE),
        keys.key("left_square_bracket", "tab(-1)", "previous tab", "Go to the previous tab", keys.MOVE),
    ]
    DEFAULT_CSS = """
    Pane {
        border: round $border-blurred;
        border-title-color: $foreground;
        border-subtitle-color: $text-muted;
    }
    Pane:focus { border: round $primary; border-title-color: $primary; border-title-style: bold; }
    """
    HEADING: ClassVar[str]

    state: var[AppState] = var(AppState.unread, init=False)
    picked: var[frozenset[str]] = var(frozenset, init=False)
    """The marked scenarios."""
    subject: var[Subject] = var[Subject](None, init=False)
    """What is under its cursor. Its keys act on that."""
    tab: var[str] = var("", init=False)
    _edge: Region | None = None

    def __init__(self, name: str) -> None:
        super().__init__(id=name)
        self._framed: dict[str, object] = {}
        self.set_reactive(Pane.tab, next(iter(self.tabs), ""))

    @property
    def tabs(self) -> tuple[str, ...]:
        return ()

    def footer_keys(self) -> Sequence[str]:
        """The keys most worth knowing for its subject, the likeliest first."""
        return ()

    def say(self, message: str, tone: str = "") -> None:
        self.screen.post_message(Said(message, tone))

    def request(self, *words: str) -> None:
        """Run a command."""
        self.post_message(CommandRequested(words))

    def prompt(self, prompt: Prompt) -> None:
        """It opens at once, so that the next key typed is already the prompt's."""
        self.screen.query_one(Bar).open(prompt)

    def action_tab(self, count: int) -> None:
        if not self.tabs:
            raise RookError("This pane has no tabs here.")
        self.tab = self.tabs[(self.tabs.index(self.tab) + count) % len(self.tabs)]

    def on_click(self, event: events.Click) -> None:
        if (name := event.style.meta.get("choice")) in self.tabs:
            self.tab = name

    def frame(self, title: Sequence[Text | str] = (), subtitle: Text | str = "") -> None:
        """The heading, the tabs and `title` on the top border, and `subtitle` on the bottom one."""
        top = [self.HEADING, tabs(self.tabs, self.tab), *title]
        labels = Text("  ").join(Text.assemble(part) for part in top if part), Text.assemble(subtitle)
        for at, (name, label) in enumerate(zip(("border_title", "border_subtitle"), labels, strict=True)):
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


class ListPane(Pane):
    rows: Rows[Any]
    leads: var[bool] = var(False)
    """The evidence pane shows what is under its cursor. No other list draws one."""

    def watch_leads(self, leads: bool) -> None:
        self.rows.cursor = leads
        self.rows.update()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.uses_enter if action == "enter" else True

    @property
    def uses_enter(self) -> bool:
        """Whether `action_enter` does something of its own to the row, in place of opening its evidence."""
        return False

    def cursor_moved(self) -> None:
        self.subject = self.rows.current

    def action_step(self, count: int, pages: bool) -> None:
        self.rows.step(count, pages)
        self.cursor_moved()

    def on_rows_clicked(self, message: Rows.Clicked) -> None:
        self.cursor_moved()
        if message.double:
            self.app.simulate_key("enter")
