"""The top of the screen: what must be seen whichever pane is open."""

from rich.text import Text
from textual.reactive import var

from rook_tui.commands.views import text
from rook_tui.text.strings import one_line
from rook_tui.tui import theme
from rook_tui.tui.panes.run_lines import how_far, suite_counts
from rook_tui.tui.parts import muted
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.steps import without_shell
from rook_tui.tui.widgets.line import Line, clickable
from rook_tui.tui.widgets.rows import spread

_PANES = ("agents", "list", "run", "evidence")


class Banner(Line):
    """It stays for as long as the last run is one that an outage stopped."""

    DEFAULT_CSS = """
    Banner {
        display: none; height: auto; max-height: 3; padding: 0 1; text-wrap: wrap;
        background: $warning; color: $background;
    }
    """
    state: var[AppState] = var(AppState.unread, init=False)

    def watch_state(self, state: AppState) -> None:
        shown = None if state.live else state.latest.shown
        halt = shown.run.halted if shown else None
        self.display = bool(halt and halt.outage)
        if halt and halt.outage:
            lead = text("The agent is down. Earlier results are kept. Press p to resume the run.", "bold")
            self.show(Text.assemble(lead, "\n", one_line(without_shell(halt.reason), 300)), layout=True)


class Header(Line):
    """While one pane fills the screen, this says what the others would: the suite's numbers and the run's progress."""

    DEFAULT_CSS = "Header { display: none; padding: 0 1; }"
    state: var[AppState] = var(AppState.unread, init=False)
    pane: var[int | None] = var[int | None](None, init=False)
    """The number of that pane, counted from 0."""

    def watch_state(self) -> None:
        self._show()

    def watch_pane(self) -> None:
        self._show()

    def on_resize(self) -> None:
        self._show()

    def _show(self) -> None:
        state = self.state
        self.display = self.pane is not None
        if self.pane is None:
            return
        left = (
            Text.assemble((one_line(state.card.store.id, 20), "bold"), "  ", suite_counts(state))
            if state.card
            else Text("Rook", "bold")
        )
        shown = state.latest.shown
        if state.live:
            right = text(f"{state.activity.mode or 'running'} {how_far(state.live)}", theme.ACCENT)
        elif state.activity.step or state.opened:
            opened = f"showing {state.past.name_of(state.past.view.run_id or '')}"
            right = text(one_line(state.activity.step or opened, 30), theme.ACCENT)
        elif shown and shown.partial:
            right = text("the last run was partial", theme.UNSURE)
        else:
            others = ((str(at + 1), name) for at, name in enumerate(_PANES) if at != self.pane)
            right = Text("  ").join(
                clickable(Text.assemble((number, theme.ACCENT), muted(f" {name}")), number) for number, name in others
            )
        self.show(spread(left, right, self.size.width))
