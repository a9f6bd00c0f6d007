"""What every editor shares: its frame, its keys, its line of news, and a draft that outlives it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.messages import Prune
from textual.screen import ModalScreen
from textual.timer import Timer

from rook_tui.commands.execute import as_rook_error
from rook_tui.commands.views import text
from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.text.strings import one_line
from rook_tui.tui import steps, theme
from rook_tui.tui.handlers import ReportsErrors, reports_errors
from rook_tui.tui.messages import Failed
from rook_tui.tui.widgets.line import Line, hints
from rook_tui.tui.widgets.reader import Reader
from rook_tui.workspace.editing.drafts import Draft

T = TypeVar("T")
_NOT_SAVED = "Not saved. Fix that first, or press Esc to keep it as a draft."
_KEY_NAMES = {"esc": "escape", "pgup": "pageup", "/": "slash", "?": "question_mark"}
_WIDE, _TALL = 110, 32
_PAUSE_SECONDS = 0.15


class Saved(NamedTuple):
    id: str
    run: bool = False
    """The user asked to see its effect at once: a scenario is to be run, and after a rule the run judged again."""


class Prose(Line):
    """Text that wraps, and takes no room while it is empty."""

    DEFAULT_CSS = "Prose { height: auto; text-wrap: wrap; text-overflow: fold; }"

    def __init__(self, words: Text | None = None, *, classes: str = "") -> None:
        super().__init__(words, classes=classes)
        self.display = bool(words)

    def show(self, text: Text, *, layout: bool = True) -> None:
        self.display = bool(text)
        super().show(text, layout=layout)


class ReaderPanel(Vertical, can_focus=True):
    """A titled page beside what is being edited. Tab reaches it, and the arrows then scroll it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "step(1, False)"),
        Binding("up,k", "step(-1, False)"),
        Binding("pagedown", "step(1, True)"),
        Binding("pageup", "step(-1, True)"),
    ]

    def __init__(self, title: str, name: str) -> None:
        self.reader = Reader()
        super().__init__(self.reader, id=name, classes="editor-panel")
        self.border_title = Text(title)

    def action_step(self, count: int, pages: bool) -> None:
        self.reader.step(count, pages)


class EditorScreen(ReportsErrors, ModalScreen[T | None]):
    """It is dismissed with None when the user leaves without saving."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+c", "close"),
        # With priority the focus moves before the next key is routed, so that fast typing lands in the right field.
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
    ]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (_TALL, "-tall")]  # noqa: RUF012
    SCOPED_CSS = False
    DEFAULT_CSS = """
    EditorScreen { align: center middle; background: $background; }
    EditorScreen > .editor-frame {
        width: 100%; max-width: 170; height: 1fr; padding: 0 1;
        border: round $primary; border-title-style: bold; border-subtitle-color: $text-muted;
    }
    EditorScreen > .editor-keys { width: 100%; max-width: 170; padding: 0 1; }
    EditorScreen .editor-news { max-height: 4; }
    EditorScreen .editor-panel {
        border-top: solid $border-blurred; border-title-color: $text-muted; border-subtitle-color: $text-muted;
    }
    EditorScreen .editor-panel:focus { border-top: solid $primary; border-title-color: $primary; }
    EditorScreen.-tall .field-heading { margin-top: 1; }
    """

    def __init__(self, session: Session, heading: str, draft_key: str | None = None) -> None:
        super().__init__()
        self.session = session
        self.draft = Draft(session.home, draft_key) if draft_key else None
        self.frame = Vertical(classes="editor-frame")
        self.frame.border_title = Text(one_line(heading))
        self.news = Prose(classes="editor-news")
        self._keys = Line(classes="editor-keys")
        self._pause: Timer | None = None
        self._is_leaving = False
        self._takes_work = True
        self._result: T | None = None

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def keys(self) -> list[tuple[str, str]]:
        """The keys to show, the most needed first. Those that do not fit are left out, but for the last."""
        raise NotImplementedError

    def unsaved(self) -> dict[str, Any]:
        """What the draft is to hold. Nothing, if there is nothing to lose."""
        return {}

    def paused(self) -> None:
        """The typing has paused."""

    def compose(self) -> ComposeResult:
        # Textual would add these at the first resize, and then style every widget a second time.
        width, height = self.app.size
        self.add_class("-wide" if width >= _WIDE else "-narrow", "-tall" if height >= _TALL else "-short")
        with self.frame:
            yield from self.body()
            yield self.news
        yield self._keys

    def show_keys(self) -> None:
        pairs = self.keys()
        while len(pairs) > 2 and hints(pairs).cell_len > self.size.width - 2:
            del pairs[-2]
        self._keys.show(hints(pairs))

    def on_resize(self) -> None:
        self.show_keys()

    def on_descendant_focus(self) -> None:
        self.show_keys()

    def on_line_chosen(self, message: Line.Chosen) -> None:
        message.stop()
        self.app.simulate_key(_KEY_NAMES.get(message.choice, message.choice.replace("^", "ctrl+")))

    def say(self, words: str, tone: str = theme.MUTED) -> None:
        self.news.show(text(words, tone))

    def failed(self, error: RookError) -> None:
        self.say(f"✗ {steps.explained(error)}", theme.BAD)

    def on_failed(self, message: Failed) -> None:
        message.stop()
        self.failed(as_rook_error(message.error, self.session))

    def work(self, job: Callable[[], Awaitable[object]], group: str, *, exclusive: bool = True) -> None:
        """Exclusive work replaces its group's earlier work. An error is shown, and the screen stays as it is."""

        async def guarded() -> Any:
            try:
                await job()
            except Exception as error:
                self.failed(as_rook_error(error, self.session))
            # Backing out of a question stops the work that asked it, and this screen goes on with the same session.
            self.session.control.stopping.clear()

        if self._takes_work:
            self.run_worker(guarded, group=group, exclusive=exclusive)

    async def stop_work(self, group: str | None = None) -> None:
        """Returns once it has wound down. Cancelling a worker twice would cut that short."""
        own = [worker for worker in self.app.workers if worker.node is self and group in (None, worker.group)]
        for worker in own:
            if not worker.is_cancelled:
                worker.cancel()
        await asyncio.gather(*(worker.wait() for worker in own), return_exceptions=True)

    def is_working(self, group: str) -> bool:
        own = (worker for worker in self.app.workers if worker.node is self)
        return any(worker.group == group and not worker.is_finished for worker in own)

    def typed(self) -> None:
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(_PAUSE_SECONDS, self._after_pause)

    def refuse_to_save(self) -> None:
        self.say(_NOT_SAVED)

    def nothing_is_wrong(self) -> None:
        if self.news.text.plain == _NOT_SAVED:
            self.say("")

    @reports_errors
    def _after_pause(self) -> None:
        if not self._is_leaving:
            self.keep_draft()
            self.paused()

    @property
    def has_draft(self) -> bool:
        return bool(self.draft and self.draft.path.is_file())

    def keep_draft(self) -> bool:
        try:
            if self.draft:
                self.draft.keep(self.unsaved())
        except RookError as error:
            self.say(f"✗ No draft could be kept, so Esc again loses your text. {error.message}", theme.BAD)
            self.draft = None
            return False
        return True

    def action_close(self) -> None:
        if self.keep_draft():
            self.leave(None)

    def finish(self, result: T) -> None:
        """The work is saved, so its draft goes."""
        with suppress(RookError):
            if self.draft:
                self.draft.keep({})
        self.leave(result)

    def leave(self, result: T | None) -> None:
        if not self._is_leaving:
            self._is_leaving, self._result = True, result
            self._dismiss_if_on_top()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # Its widgets were styled as they were mounted.
        self._dismiss_if_on_top()

    def _dismiss_if_on_top(self) -> None:
        """One that ends under a dialog leaves when that dialog has."""
        if self._is_leaving and self.app.screen is self:
            self.dismiss(self._result)

    async def on_prune(self, event: Prune) -> None:
        """It was dismissed, or the app is quitting. Its work ends here, since its widgets are gone by `on_unmount`."""
        self._takes_work = False
        if not self._is_leaving:
            self.keep_draft()
        await self.stop_work()
