"""The main screen. It lays the panes out, routes each key to its action, and tells the panes when to redraw."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widget import Widget

from rook_tui.commands.execute import as_rook_error
from rook_tui.domain.options import Options
from rook_tui.errors import RookError
from rook_tui.text.next_steps import COMMAND_BAR, explained
from rook_tui.tui import keys, theme
from rook_tui.tui.bar.bar import Bar
from rook_tui.tui.bar.status import Status, badges, key_hints
from rook_tui.tui.dialogs.pager import Pager
from rook_tui.tui.panes.agents import AgentsPane
from rook_tui.tui.panes.base import ListPane, Pane
from rook_tui.tui.panes.evidence import EvidencePane
from rook_tui.tui.panes.run import RunPane
from rook_tui.tui.panes.scenarios import ScenariosPane
from rook_tui.tui.runner import Runner
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.follow import Follower
from rook_tui.tui.state.loader import Loader, Part
from rook_tui.tui.widgets.line import Line
from rook_tui.tui.widgets.reader import wrap
from rook_tui.tui.widgets.rows import Rows

_FRAME_SECONDS = 0.125
_SHORT_ANSWER = 3


class MainScreen(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.main_bindings()]
    AUTO_FOCUS = "#scenarios"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012
    DEFAULT_CSS = """
    MainScreen > #panes { height: 1fr; }
    MainScreen #left { width: 39%; max-width: 72; }
    MainScreen #right { width: 1fr; }
    MainScreen #panes .zoomed { width: 1fr; max-width: 100%; height: 1fr; max-height: 100%; }
    """

    def __init__(
        self,
        state: AppState,
        options: Options,
        find_action: Callable[[keys.Key], Callable[..., object]],
        paste: Callable[["MainScreen", str], object],
    ) -> None:
        """Actions are built on this screen, so the app says which one a key or a paste leads to."""
        super().__init__()
        self.state = state
        self._find_action, self._paste = find_action, paste
        self.runner = Runner(self, state, options)
        self.loader = Loader(state, self.runner.session, self.spawn, self._loaded)
        self.follower = Follower(state, self.loader)
        self.agents, self.scenarios, self.evidence = AgentsPane(state), ScenariosPane(state), EvidencePane(state)
        self.runs = RunPane(state, self.scenarios.picked, lambda: self.runner.mode)
        self.panes: tuple[Pane, ...] = (self.agents, self.scenarios, self.runs, self.evidence)
        self.pane: Pane = self.scenarios
        self.lead: ListPane = self.scenarios
        """The last list to have had the focus. The fourth pane shows what is chosen in it."""
        self.zoomed = False
        self.touched = False
        self.status, self.bar = Status(), Bar(self.attempt, lambda: self.go(self.pane))
        self.tasks: set[asyncio.Task[None]] = set()
        self._syncing = False

    def compose(self) -> ComposeResult:
        left = Vertical(self.agents, self.scenarios, id="left")
        yield Horizontal(left, Vertical(self.runs, self.evidence, id="right"), id="panes")
        yield self.status
        yield self.bar

    def on_mount(self) -> None:
        self.sync()
        self.call_after_refresh(self._load)

    def _load(self) -> None:
        self.loader.reload("agents", "approvals", "spend")
        self.spawn(self.follower.follow())

    async def on_unmount(self) -> None:
        """However the app ends, commands wind down and their children are reaped first."""
        self.follower.stop()
        await self.runner.stop_all()
        while tasks := list(self.tasks):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.bar.prompt is None or parameters[:1] in (("ctrl+c",), ("ctrl+q",))

    def action_press(self, name: str) -> None:
        key = keys.named(name, self.pane.id or "")
        self.act(key)
        if key in keys.STEPS:
            # Textual would paint several turns of the event loop later, and in a run each turn has the workers' load.
            self._dirty_widgets.update(self.pane.walk_children(Widget, with_self=True))
            self._on_timer_update()

    def act(self, key: keys.Key) -> None:
        self.status.clear()
        self.touched = True
        if keys.works_in(key, self.pane.id or ""):
            self.attempt(partial(self._find_action(key), self, *key.arguments))
        else:
            self.status.say(f"{key.shown} ({key.label}) works in the {key.panes[0]} pane.", theme.UNSURE)

    def attempt(self, action: Callable[[], object]) -> None:
        """Do something at once, and go on with it in the background if it has to wait."""
        try:
            result = action()
        except Exception as error:
            self._failed(error)
        else:
            if inspect.iscoroutine(result):
                self.spawn(result)
        self.sync()

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self._failed(error)
            self.sync_soon()

        # Closed afterwards in case the app ends before it has begun.
        task = asyncio.create_task(guarded())
        task.add_done_callback(lambda _: work.close())
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    def _failed(self, error: Exception) -> None:
        problem = as_rook_error(error, self.runner.session())
        self.status.say(explained(problem, COMMAND_BAR), theme.BAD if problem.remedy == "report" else theme.UNSURE)

    def _loaded(self, part: Part, error: RookError | None) -> None:
        if error:
            self.status.say(explained(error, COMMAND_BAR), theme.BAD)
        elif part == "suite" and self.state.suite and self.state.suite.profile_problem:
            self.status.say(self.state.suite.profile_problem, theme.BAD)
        self.sync()

    def sync_soon(self) -> None:
        """However many events come, the panes are redrawn eight times a second."""
        if not self._syncing:
            self._syncing = True
            asyncio.get_running_loop().call_later(_FRAME_SECONDS, self._frame)

    def _frame(self) -> None:
        self._syncing = False
        self.sync()
        if self.state.live and self.is_running:
            self.sync_soon()

    def sync(self) -> None:
        if not (self.is_running and self.app.is_running):
            return
        for pane in self.panes[:-1]:
            pane.sync()
        self.evidence.subject = self.lead.subject
        self.evidence.sync()
        shown = badges(self.state, self.runner.unseen)
        self.bar.badges.show(shown, layout=True)
        self.bar.hints.show(
            key_hints(self.pane.id or "", bool(self.runner.running), self.size.width - 3 - shown.cell_len)
        )

    def go(self, pane: Pane) -> None:
        self.pane = pane
        if isinstance(pane, ListPane):
            self.lead = pane
        self.runs.leads = self.lead is self.runs
        for each in self.panes:
            for widget, holds in ((each, each is pane), (each.parent, each.parent is pane.parent)):
                if widget is not None:
                    widget.display = holds or not self.zoomed
                    widget.set_class(holds and self.zoomed, "zoomed")
        self.set_focus(pane, scroll_visible=False)

    def run_ended(self) -> None:
        """Someone who has only watched is shown the worst failure."""
        live = self.state.live
        failed = [name for name in live.findings if self.state.is_untriaged(name)] if live else []
        if live and failed and not self.touched:
            self.call_later(self.scenarios.go_to, min(live.compromised or failed))
        if failed and self.state.live and not self.runner.mode:
            self.status.say(f"{len(failed):,} to triage. Press n for the next, and t for what you can do about it.")

    async def present(self, heading: str, view: RenderableType) -> None:
        """A short answer goes above the hints, and a long one in a pager."""
        lines = await asyncio.to_thread(wrap, lambda: view, self.size.width - 2)
        if len(lines) <= _SHORT_ANSWER:
            self.status.say(
                Text("\n").join(Text.assemble(*((part.text, part.style or "") for part in line)) for line in lines)
            )
        elif self.bar.prompt or not self.is_active:
            self.status.note(view)
            self.status.say(f"`{heading}` is done. Press L to read its answer.")
        else:
            self.status.note(view)
            self.status.clear()
            if await Pager(heading, lambda: view).answer(self.app):
                self.action_press("slash")

    def on_resize(self) -> None:
        self.sync_soon()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Pane) and event.widget is self.focused:
            self.go(event.widget)
            if self.bar.prompt:
                self.bar.close()
            self.sync()

    def on_rows_clicked(self, message: Rows.Clicked) -> None:
        self.touched = True
        if message.double:
            self.action_press("enter")
        self.sync()

    def on_line_chosen(self, message: Line.Chosen) -> None:
        self.act(
            next(key for key in keys.KEYS if key.shown == message.choice and keys.works_in(key, self.pane.id or ""))
        )

    def on_paste(self, event: events.Paste) -> None:
        self.attempt(partial(self._paste, self, event.text))
