"""Yes or no, before something that cannot be taken back."""

import math
import time
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll

from rook_tui.commands.views import text
from rook_tui.domain.questions import Answer, Question
from rook_tui.tui.dialogs.base import Dialog
from rook_tui.tui.widgets.line import Line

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
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "choose('once')", priority=True),
        Binding("a", "choose('always')", priority=True),
        Binding("n", "choose('no')", priority=True),
    ]
    DEFAULT_CSS = """
    QuestionDialog > .frame { width: 76; border: round $warning; padding: 1 2 0 2; }
    QuestionDialog VerticalScroll { height: auto; max-height: 70vh; scrollbar-size-vertical: 1; }
    """

    def __init__(self, question: Question) -> None:
        yes = (("y", "yes, this once"), ("a", "always")) if question.key else (("y", "yes"),)
        super().__init__(_HEADINGS[question.kind], (*yes, ("n", "no"), ("esc", "cancel")))
        self.question = question
        self._shown_at = math.inf

    def body(self) -> ComposeResult:
        details = [Text(), *map(text, self.question.details)] if self.question.details else []
        with VerticalScroll():
            yield Line(Text("\n").join([text(self.question.title, "bold"), *details]), classes="prose")

    def on_mount(self) -> None:
        self._shown_at = time.monotonic()

    def action_choose(self, word: str) -> None:
        # A tool is asked about in the middle of a run, when a key meant for the panes may be on its way.
        early = self.question.kind == "tool" and time.monotonic() - self._shown_at < _READING_SECONDS
        if not early and (word != "always" or self.question.key):
            self.finish(Answer(word))


class StopDialog(QuestionDialog):
    """A second Ctrl+C is a yes."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "choose('once')", priority=True)]
