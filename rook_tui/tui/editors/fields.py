"""A form: labelled fields that complete what is typed, each with its own problem under it."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, Literal, NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive
from textual.widget import Widget
from textual.widgets import OptionList, TextArea

from rook_tui.commands.views import text
from rook_tui.text.strings import one_line, printable
from rook_tui.tui import theme
from rook_tui.tui.editors.base import Prose
from rook_tui.tui.handlers import ReportsErrors
from rook_tui.tui.parts import muted
from rook_tui.tui.widgets.line import Line
from rook_tui.workspace.editing.documents import TICKED, Problem, Values

_EDITING_KEYS = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}
_WORD = re.compile(r"[\w.$/-]*$")


class Field(NamedTuple):
    key: str
    label: str
    help: str = ""
    """For a box, the words beside it."""
    kind: Literal["line", "lines", "box", "choice"] = "line"
    example: str = ""
    choices: tuple[str, ...] = ()
    heading: str = ""
    """Begins a group of fields."""


def worded(problem: Problem, lead: str = "") -> Text:
    sign, tone = ("✗", theme.BAD) if problem.blocks else ("!", theme.UNSURE)
    return text(f"{sign} {lead}{problem.message}", tone)


class PlainArea(ReportsErrors, TextArea):
    """Draws a control character as a sign, so that a terminal does not act on it, and keeps it in the text."""

    DEFAULT_CSS = "PlainArea { scrollbar-size-vertical: 1; }"

    def on_mount(self) -> None:
        self.cursor_blink = False

    async def on_key(self, event: events.Key) -> None:
        """Textual inserts a letter at once but sends an editing key round the app, so that a fast typist's letter
        can overtake their Backspace. Here both are done in the order in which they came."""
        if (action := _EDITING_KEYS.get(event.key)) and await self.app.run_action(action, self):
            event.stop()
            event.prevent_default()

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if printable(line.plain) != line.plain:
            line.plain = "".join(sign if printable(sign) == sign else "�" for sign in line.plain)
        return line


class Entry(PlainArea):
    """Text that grows as it is typed. The right arrow takes the completion, and Ctrl+N offers the next."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+n", "next_offer")]
    DEFAULT_CSS = """
    Entry, Entry:focus { height: auto; max-height: 8; padding: 0; background: $surface; overflow-x: hidden; }
    Entry:focus { background: $panel; }
    """

    class Offered(Message):
        """What it offers has changed."""

    def __init__(self, example: str = "", *, multiline: bool = False) -> None:
        self.offers: Callable[[], Sequence[str]] = tuple
        self.matches: list[str] = []
        self.multiline = multiline
        super().__init__(compact=True, highlight_cursor_line=False, placeholder=Content(example))

    @property
    def value(self) -> str:
        return self.text

    @value.setter
    def value(self, value: str) -> None:
        self.load_text(value)
        self.move_cursor(self.document.end)

    def update_suggestion(self) -> None:
        row, column = self.cursor_location
        line = self.document.get_line(row)
        word = self._word = found[0] if (found := _WORD.search(line[:column])) else ""
        matches = [offer for offer in self.offers() if offer.startswith(word)] if column == len(line) else []
        self.matches = [] if word in matches else matches
        # With nothing begun, a completion would read as if it had been typed.
        self.suggestion = self.matches[0][len(word) :] if self.matches and word else ""
        self.post_message(self.Offered())

    def on_text_area_selection_changed(self) -> None:
        self.update_suggestion()

    def action_next_offer(self) -> None:
        if self.matches:
            if self.suggestion:
                self.matches.append(self.matches.pop(0))
            self.suggestion = self.matches[0][len(self._word) :]
            self.post_message(self.Offered())

    def action_cursor_right(self, select: bool = False) -> None:
        if self.matches and not self.suggestion and not select and self.cursor_at_end_of_text:
            self.action_next_offer()
        super().action_cursor_right(select)

    def is_at_edge(self, direction: int) -> bool:
        """Whether an arrow would leave it."""
        row = self.wrapped_document.location_to_offset(self.cursor_location).y
        return not 0 <= row + direction < self.wrapped_document.height


class ChoiceField(ReportsErrors, Widget, can_focus=True):
    """One of a few values. With no `choices` it is a box to tick."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,right", "step(1)", priority=True),
        Binding("left", "step(-1)", priority=True),
    ]
    value: reactive[str] = reactive("", init=False)
    DEFAULT_CSS = "ChoiceField { height: auto; width: 1fr; } ChoiceField:focus { background: $panel; }"

    class Changed(Message):
        """The user chose another value."""

    def __init__(self, choices: Sequence[str], words: str = "") -> None:
        super().__init__()
        self._choices, self._words = list(choices) or ["", TICKED], words
        self.set_reactive(ChoiceField.value, self._choices[0])

    def render(self) -> Text:
        if TICKED in self._choices:
            box = ("[x] ", f"bold {theme.ACCENT}") if self.value else ("[ ] ", theme.MUTED)
            return Text.assemble(box, self._words)
        return Text("  ").join(
            text(f"● {name or 'none'}", f"bold {theme.ACCENT}") if name == self.value else muted(f"○ {name or 'none'}")
            for name in self._choices
        )

    def action_step(self, count: int) -> None:
        at = self._choices.index(self.value) if self.value in self._choices else -count
        self.value = self._choices[(at + count) % len(self._choices)]
        self.post_message(self.Changed())

    def on_click(self) -> None:
        self.action_step(1)


class FieldRow(Vertical):
    DEFAULT_CSS = """
    FieldRow, FieldRow > Horizontal { height: auto; }
    FieldRow .label { width: 17; color: $text-muted; }
    FieldRow .label.-current { color: $primary; text-style: bold; }
    FieldRow .problem { margin-left: 17; }
    """

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field = field
        self.label, self.problem = Line(Text(field.label), classes="label"), Prose(classes="problem")
        self.control: Entry | ChoiceField = (
            ChoiceField(field.choices, field.help)
            if field.kind in ("box", "choice")
            else Entry(field.example, multiline=field.kind == "lines")
        )

    def compose(self) -> ComposeResult:
        if self.field.heading:
            yield Line(text(self.field.heading, "bold"), classes="field-heading")
        yield Horizontal(self.label, self.control)
        yield self.problem


class FieldList(ReportsErrors, Vertical):
    """Tab, Enter and the arrows go between fields. The last line says what the field takes, or what it offers."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "leave_field(1)", priority=True),
        Binding("up", "leave_field(-1)", priority=True),
        Binding("enter", "next_field", priority=True),
    ]
    DEFAULT_CSS = """
    FieldList, FieldList > VerticalScroll { height: 1fr; scrollbar-gutter: stable; scrollbar-size-vertical: 1; }
    FieldList > .help { text-style: italic; }
    """

    class Changed(Message):
        """A field holds something else."""

    def __init__(self, fields: Iterable[Field], offers: Callable[[str], Sequence[str]] = lambda key: ()) -> None:
        super().__init__()
        self.rows = {field.key: FieldRow(field) for field in fields}
        self._help = Line(classes="help")
        self._problems: Sequence[Problem] = ()
        self._insists = False
        for key, row in self.rows.items():
            if isinstance(row.control, Entry):
                row.control.offers = lambda key=key: offers(key)  # type: ignore[misc]

    def compose(self) -> ComposeResult:
        yield VerticalScroll(*self.rows.values(), can_focus=False)
        yield self._help

    @property
    def values(self) -> Values:
        return {key: row.control.value for key, row in self.rows.items()}

    def fill(self, values: Values) -> None:
        for key in self.rows.keys() & values.keys():
            if self.rows[key].control.value != values[key]:
                self.rows[key].control.value = values[key]

    def show_problems(self, problems: Sequence[Problem], *, insist: bool = False) -> None:
        """A word that is being completed is not called wrong, unless `insist`."""
        self._problems, self._insists = problems, insist
        self._draw_problems()
        if row := self._focused_row:
            self.call_after_refresh(row.scroll_visible, animate=False)

    def _draw_problems(self) -> None:
        for key, row in self.rows.items():
            control = row.control
            is_half_typed = isinstance(control, Entry) and control.has_focus and control.suggestion
            shown = [] if is_half_typed and not self._insists else self._problems
            row.problem.show(Text("\n").join(worded(problem) for problem in shown if problem.field == key))

    def go_to(self, key: str) -> None:
        self.screen.set_focus(self.rows[key].control, scroll_visible=False)
        self.call_after_refresh(self.rows[key].scroll_visible, animate=False)

    @property
    def _focused_row(self) -> FieldRow | None:
        return next((row for row in self.rows.values() if row.control is self.screen.focused), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Inside text of several lines, these keys are the text's own."""
        if isinstance(entry := self.screen.focused, Entry):
            if action == "leave_field":
                return entry.is_at_edge(-1 if parameters == (-1,) else 1)
            return action != "next_field" or not entry.multiline
        return True

    def action_leave_field(self, direction: int) -> None:
        shown = [row for row in self.rows.values() if row.display]
        if (row := self._focused_row) in shown and row and 0 <= (at := shown.index(row) + direction) < len(shown):
            self.go_to(shown[at].field.key)

    def action_next_field(self) -> None:
        self.action_leave_field(1)

    def on_descendant_blur(self) -> None:
        """A `:focus-within` rule would do this too, but would style the whole form again at each Tab."""
        for row in self.rows.values():
            row.label.set_class(row.control is self.screen.focused, "-current")

    def on_descendant_focus(self) -> None:
        self.on_descendant_blur()
        if row := self._focused_row:
            row.scroll_visible(animate=False)
        self.offer_again()

    def offer_again(self) -> None:
        if isinstance(entry := self.screen.focused, Entry):
            entry.update_suggestion()
        self.on_entry_offered()

    def on_entry_offered(self) -> None:
        self._draw_problems()
        row = self._focused_row
        if row and isinstance(row.control, Entry) and (matches := row.control.matches):
            first, *rest = (one_line(match, 60) for match in matches[:20])
            key = f"bold {theme.ACCENT}"
            more = [("   ^n ", key), ("  ".join(rest), theme.MUTED)] if rest else []
            self._help.show(Text.assemble(("→ ", key), (first, theme.CODE), *more))
        else:
            by_kind = {"box": "Space ticks it.", "choice": f"← and → choose. {row.field.help if row else ''}"}
            self._help.show(muted(by_kind.get(row.field.kind, row.field.help) if row else ""))

    def on_text_area_changed(self, message: TextArea.Changed) -> None:
        message.stop()
        self.post_message(self.Changed())

    def on_choice_field_changed(self) -> None:
        self.post_message(self.Changed())


class LineList(OptionList):
    """A list of single lines that keeps its cursor when they change."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("j", "cursor_down"), Binding("k", "cursor_up")]
    DEFAULT_CSS = """
    LineList, LineList:focus {
        border: none; padding: 0; background: $background; background-tint: transparent;
        text-wrap: nowrap; text-overflow: ellipsis; scrollbar-size-vertical: 1;
        & > .option-list--option-highlighted { color: $foreground; background: $surface; text-style: none; }
    }
    LineList:focus > .option-list--option-highlighted { color: $foreground; background: $panel; text-style: none; }
    """

    def show(self, lines: Sequence[Text]) -> None:
        if len(lines) != self.option_count:
            at = self.highlighted or 0
            self.set_options(lines)
            self.highlighted = min(at, len(lines) - 1) if lines else None
        for at, line in enumerate(lines):
            if self.get_option_at_index(at).prompt != line:
                self.replace_option_prompt_at_index(at, line)
