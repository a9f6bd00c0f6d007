"""Yes or no, before something that cannot be taken back."""

import math
import time
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import TextArea

from rook_tui.commands.views import text
from rook_tui.domain.questions import Answer, Question
from rook_tui.tui.dialogs.base import Dialog
from rook_tui.tui.widgets.line import Line

TYPED_AHEAD = "-typed-ahead"
"""The class of a field whose user may still be typing when a question comes."""

_READING_SECONDS = 0.6
_HEADINGS = {
    "target": "Call the agent",
    "server": "Start an MCP server",
    "tool": "Call a tool that may write",
    "plan": "Steps to take first",
    "cost": "Spend money",
    "confirm": "Confirm",
}


class QuestionDialog(Dialog[Answer]):
    """Until the typing pauses, keys go on into the field that it has `interrupted`, and none is an answer."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "choose('once')", priority=True),
        Binding("a", "choose('always')", priority=True),
        Binding("n", "choose('no')", priority=True),
    ]
    DEFAULT_CSS = """
    QuestionDialog > .frame { width: 76; border: round $warning; padding: 1 2 0 2; }
    QuestionDialog VerticalScroll { height: auto; max-height: 70vh; scrollbar-size-vertical: 1; }
    """

    def __init__(self, question: Question, interrupted: TextArea | None = None) -> None:
        yes = (("y", "yes, this once"), ("a", "always")) if question.key else (("y", "yes"),)
        super().__init__(_HEADINGS[question.kind], (*yes, ("n", "no"), ("esc", "cancel")))
        self.question, self._interrupted = question, interrupted
        self._quiet_since = math.inf

    def body(self) -> ComposeResult:
        details = [Text(), *map(text, self.question.details)] if self.question.details else []
        with VerticalScroll():
            yield Line(Text("\n").join([text(self.question.title, "bold"), *details]), classes="prose")

    def on_mount(self) -> None:
        self._quiet_since = time.monotonic()

    @property
    def _is_early(self) -> bool:
        return time.monotonic() - self._quiet_since < _READING_SECONDS

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "choose" and self._interrupted and self._is_early)

    def on_key(self, event: events.Key) -> None:
        if (field := self._interrupted) and self._is_early:
            if event.is_printable and event.character:
                field.insert(event.character, maintain_selection_offset=False)
            elif event.key == "backspace":
                field.action_delete_left()
            self._quiet_since = time.monotonic()

    def action_choose(self, word: str) -> None:
        # A tool is asked about in the middle of a run, when a key meant for the panes may be on its way.
        early = self.question.kind == "tool" and self._is_early
        if not early and (word != "always" or self.question.key):
            self.finish(Answer(word))


class StopDialog(QuestionDialog):
    """A second Ctrl+C is a yes."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "choose('once')", priority=True)]
