"""One or several fields of text."""

from typing import ClassVar, Literal, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, TextArea

from rook_tui.commands.views import text
from rook_tui.text.strings import printable
from rook_tui.tui import theme
from rook_tui.tui.dialogs.base import Dialog
from rook_tui.tui.handlers import reports_errors
from rook_tui.tui.widgets.line import Line


class Field(NamedTuple):
    label: str
    value: str = ""
    kind: Literal["line", "secret", "lines"] = "line"
    example: str = ""


class Form(Dialog[list[str]]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "submit", priority=True),
        Binding("enter", "enter", priority=True),
    ]
    DEFAULT_CSS = """
    Form .prose { margin-top: 1; }
    Form TextArea { height: auto; min-height: 2; max-height: 3; scrollbar-size-vertical: 1; }
    Form TextArea.alone { min-height: 6; max-height: 50vh; }
    """

    def __init__(self, heading: str, *fields: Field) -> None:
        keys: tuple[tuple[str, str], ...]
        if len(fields) > 1:
            keys = (("tab", "next field"), ("ctrl+s", "done"))
        elif fields[0].kind == "lines":
            keys = (("enter", "on an empty line ends"), ("ctrl+s", "done"))
        else:
            keys = (("enter", "done"),)
        super().__init__(heading, (*keys, ("esc", "cancel")))
        self._fields = fields
        self._editors = [self._editor(field) for field in fields]

    def _editor(self, field: Field) -> Input | TextArea:
        editor: Input | TextArea
        if field.kind == "lines":
            classes = "alone" if len(self._fields) == 1 else ""
            editor = TextArea(printable(field.value), compact=True, highlight_cursor_line=False, classes=classes)
            editor.placeholder = field.example
            editor.move_cursor(editor.document.end)
        else:
            editor = Input(printable(field.value), field.example, password=field.kind == "secret", compact=True)
        editor.cursor_blink = False
        return editor

    def body(self) -> ComposeResult:
        for field, editor in zip(self._fields, self._editors, strict=True):
            yield Line(text(field.label, theme.MUTED), classes="prose")
            yield editor

    def action_enter(self) -> None:
        # After the keys that the editor has yet to take in.
        if self.focused:
            self.focused.call_later(self._enter, self.focused)

    @reports_errors
    def _enter(self, editor: Input | TextArea) -> None:
        if isinstance(editor, TextArea) and not (editor.cursor_at_end_of_text and editor.text.endswith("\n")):
            editor.insert("\n", maintain_selection_offset=False)
        elif editor is self._editors[-1]:
            self.action_submit()
        else:
            self.focus_next()

    def action_submit(self) -> None:
        self.finish(
            [(editor.text if isinstance(editor, TextArea) else editor.value).strip() for editor in self._editors]
        )
