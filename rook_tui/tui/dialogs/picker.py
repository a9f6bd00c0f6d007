"""Choosing one of several things: by its key in a menu, or by typing in a search."""

from collections.abc import Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.fuzzy import FuzzySearch
from textual.widgets import Input

from rook_tui.text.strings import one_line
from rook_tui.tui import theme
from rook_tui.tui.dialogs.base import Dialog
from rook_tui.tui.keys import step_bindings
from rook_tui.tui.widgets.rows import Rows, spread

T = TypeVar("T")


class Choice(NamedTuple, Generic[T]):
    value: T
    lead: str
    """What stands in the first column: a key, a command, a name."""
    text: str
    aside: str = ""
    keys: str = ""
    """The keys that choose it in a menu, joined by commas."""


class _Choosing(Dialog[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", priority=True)]

    def __init__(self, heading: str, choices: Sequence[Choice[T]]) -> None:
        super().__init__(heading, (("enter", "choose"), ("esc", "close")))
        self.choices = choices
        self.rows: Rows[Choice[T]] = Rows(self._draw)
        self._lead = min(32, max((len(choice.lead) for choice in choices), default=0))

    def on_mount(self) -> None:
        self.rows.show(self.choices)
        self.on_resize()

    def on_resize(self) -> None:
        self.rows.styles.height = max(1, min(len(self.choices), self.app.size.height * 9 // 10 - 6))

    def _draw(self, choice: Choice[T], width: int) -> Text:
        lead = f"{one_line(choice.lead):<{self._lead}}  "
        line = Text.assemble((lead, f"bold {theme.ACCENT}"), one_line(choice.text))
        aside = Text.assemble((one_line(choice.aside), theme.MUTED))
        return spread(line, aside, width)

    def action_step(self, count: int, pages: bool) -> None:
        self.rows.step(count, pages)

    def action_choose(self) -> None:
        if self.rows.current:
            self.finish(self.rows.current.value)

    def on_rows_clicked(self) -> None:
        self.action_choose()


class Menu(_Choosing[T]):
    BINDINGS: ClassVar[list[BindingType]] = [*step_bindings()]

    def body(self) -> ComposeResult:
        yield self.rows

    def on_key(self, event: events.Key) -> None:
        event.stop()
        if event.key in ("q", "question_mark"):
            self.finish(None)
        elif chosen := next((choice for choice in self.choices if event.key in choice.keys.split(",")), None):
            self.finish(chosen.value)


class Search(_Choosing[T]):
    BINDINGS: ClassVar[list[BindingType]] = [*step_bindings(letters=False)]
    DEFAULT_CSS = "Search Input { margin-bottom: 1; }"

    def __init__(self, heading: str, choices: Sequence[Choice[T]]) -> None:
        super().__init__(heading, choices)
        self._field = Input(placeholder="Type to search", compact=True)
        self._field.cursor_blink = False
        self._query = ""
        self._fuzzy = FuzzySearch()

    def _score(self, words: list[str], choice: Choice[T]) -> float:
        """Each word's letters must come in order in the first column, which counts most, or in a word of the text."""
        total = 1.0
        for word in words:
            in_text = (self._fuzzy.match(word, other[:24])[0] for other in choice.text.split()[:24])
            if not (best := max([3 * self._fuzzy.match(word, choice.lead[:40])[0], *in_text])):
                return 0
            total += best
        return total

    def body(self) -> ComposeResult:
        yield self._field
        yield self.rows

    def on_input_changed(self) -> None:
        if self._query == self._field.value:
            return
        self._query = self._field.value
        words = self._query.lower().split()
        scored = [(self._score(words, choice), choice) for choice in self.choices]
        found = [choice for score, choice in sorted(scored, key=lambda pair: -pair[0]) if score]
        self.rows.show(found, index=0, empty=[Text.assemble(("Nothing matches.", theme.MUTED))])

    def action_choose(self) -> None:
        # After the keys that the field has yet to take in.
        self._field.call_later(self.on_input_changed)
        self._field.call_later(super().action_choose)
