"""The last line of the screen: hints at rest, and a field for a command, a note, a filter or a search."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input

from rook_tui.text.strings import one_line, printable
from rook_tui.tui import theme
from rook_tui.tui.bar.completion import Suggestion
from rook_tui.tui.bar.recall import Recall
from rook_tui.tui.handlers import ReportsErrors
from rook_tui.tui.widgets.line import Line
from rook_tui.tui.widgets.rows import Rows

_SUGGESTIONS_SHOWN = 8


@dataclass(frozen=True)
class Prompt:
    label: str
    done: Callable[[str], object]
    value: str = ""
    example: str = ""
    changed: Callable[[str], object] | None = None
    """Called as the user types, and with the first value if they back out."""
    suggest: Callable[[str], list[Suggestion]] | None = None
    recall: Recall | None = None


def is_curl(text: str) -> bool:
    """The importer decides. It is slow to import, so it is asked only about text that holds the word."""
    if "curl" not in text.lower():
        return False
    from rook_tui.profiles.importing import curl

    return curl.is_curl(text)


class _Field(ReportsErrors, Input):
    def on_paste(self, event: events.Paste) -> None:
        """Input would keep only the first line. A curl goes on to the screen, which makes a profile of it."""
        event.prevent_default()
        if not (is_curl(event.text) and not self.value.removeprefix("profile add").strip("/ ")):
            event.stop()
            self.replace(printable(" ".join(event.text.replace("\\\n", "").splitlines())), *self.selection)


class Bar(ReportsErrors, Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"key({key!r})", priority=True) for key in ("enter", "escape", "tab", "shift+tab", "up", "down")
    ]
    DEFAULT_CSS = """
    Bar { height: auto; }
    Bar > Rows { display: none; background: $surface; }
    Bar > Horizontal { height: 1; padding: 0 1; }
    Bar .label, Bar .badges { width: auto; }
    Bar .hints, Bar Input { width: 1fr; }
    Bar .label, Bar Input, Bar.typing .hints, Bar.typing .badges { display: none; }
    Bar.typing .label, Bar.typing Input { display: block; }
    Bar.typing > Horizontal, Bar Input, Bar Input:focus { background: $panel; background-tint: $panel 0%; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.prompt: Prompt | None = None
        self.hints, self.badges, self._label = Line(classes="hints"), Line(classes="badges"), Line(classes="label")
        self.field = _Field(compact=True, select_on_focus=False)
        self.field.cursor_blink = False
        self.suggestions: Rows[Suggestion] = Rows(self._draw)
        self._came_from: Widget | None = None
        self._taken: str | None = None
        self._column = 0
        self.free = asyncio.Event()
        self.free.set()

    def compose(self) -> ComposeResult:
        yield self.suggestions
        yield Horizontal(self.hints, self.badges, self._label, self.field)

    def open(self, prompt: Prompt) -> None:
        if self.prompt is None:
            self._came_from = self.screen.focused
        self.prompt = prompt
        self.free.clear()
        self.add_class("typing")
        self._label.show(Text.assemble((f"{printable(prompt.label)} ", f"bold {theme.ACCENT}")), layout=True)
        self.field.placeholder = prompt.example
        self._put(prompt.value)
        self._suggest()
        self.screen.set_focus(self.field, scroll_visible=False)
        if prompt.recall:
            prompt.recall.rewind()

    def close(self) -> None:
        self.prompt = None
        self.free.set()
        self._suggest()
        if self.screen.focused in (self.field, None):
            self.screen.set_focus(self._came_from, scroll_visible=False)
        self.remove_class("typing")

    async def action_key(self, key: str) -> None:
        """The field has a queue of its own: wait until it has taken in what was typed before this key."""
        await self._caught_up()
        prompt = self.prompt
        if prompt is None:
            return
        if key == "enter":
            self._submit(prompt)
        elif key == "escape":
            self.close()
            self._changed(prompt, prompt.value)
        elif key in ("tab", "shift+tab") or self.suggestions.cursor:
            self._complete(1 if key in ("tab", "down") else -1)
        elif prompt.recall:
            self._put(prompt.recall.step(-1 if key == "up" else 1, self.field.value))
            self._suggest()

    async def _caught_up(self) -> None:
        reached = asyncio.Event()
        if self.field.call_later(reached.set):
            await reached.wait()
        self.on_input_changed()

    def _submit(self, prompt: Prompt) -> None:
        value = self.field.value.strip()
        self.close()
        if prompt.recall and value:
            prompt.recall.add(value)
        prompt.done(value)

    def _complete(self, count: int) -> None:
        rows = self.suggestions
        if not rows.items:
            return
        rows.go((rows.index + count) % len(rows.items) if rows.cursor else 0)
        self.on_rows_clicked()

    def on_rows_clicked(self, message: Rows.Clicked | None = None) -> None:
        if message:
            message.stop()
        if taken := self.suggestions.current:
            self._put(taken.line)
            self.suggestions.cursor = True
            self.suggestions.update()
            if self.prompt:
                self._changed(self.prompt, taken.line)
            if len(self.suggestions.items) == 1:
                self._suggest()

    def _put(self, value: str) -> None:
        self._taken = self.field.value = printable(value).replace("\n", " ")
        self.field.cursor_position = len(self._taken)

    def on_input_changed(self) -> None:
        if self.prompt and self.field.value != self._taken:
            self._taken = self.field.value
            self._suggest()
            self._changed(self.prompt, self.field.value)

    def _changed(self, prompt: Prompt, value: str) -> None:
        if prompt.changed:
            prompt.changed(value)

    def _suggest(self) -> None:
        found = self.prompt.suggest(self.field.value) if self.prompt and self.prompt.suggest else []
        self._column = min(36, max((len(suggestion.word) for suggestion in found), default=0))
        self.suggestions.cursor = False
        self.suggestions.display = bool(found)
        self.suggestions.styles.height = min(len(found), _SUGGESTIONS_SHOWN)
        self.suggestions.show(found, index=0)

    def _draw(self, suggestion: Suggestion, width: int) -> Text:
        word = f"{one_line(suggestion.word, max(2, self._column)):<{self._column}}  "
        return Text.assemble(word, (one_line(suggestion.about), theme.MUTED))
