"""The last thing said, above the footer, and the log of all that was said."""

from collections import deque
from collections.abc import Callable, Sequence

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding

from rook_tui.commands.views import text
from rook_tui.text.strings import clip, plural
from rook_tui.tui import theme
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.widgets.line import Line, clickable

_LOG_KEPT = 500
_ALWAYS_SHOWN = 2


class StatusLine(Line):
    """A message stays until the next key, so none is missed by looking away."""

    DEFAULT_CSS = """
    StatusLine { display: none; height: auto; max-height: 4; padding: 0 1; text-wrap: wrap; text-overflow: fold; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.transcript: deque[RenderableType] = deque(maxlen=_LOG_KEPT)
        self.offer: Callable[[], object] | None = None
        """The next step that was last suggested. `.` takes it."""

    def say(self, message: str | Text, tone: str = "") -> None:
        said = message if isinstance(message, Text) else text(clip(message, 4000), tone)
        self.note(said)
        self.display = True
        self.show(said, layout=True)

    def add(self, message: str, tone: str = "") -> None:
        """Below what is there, as far as both fit: one notice must not hide the one before it."""
        earlier = list(self.text.split()) if self.text else []
        self.say(message, tone)
        lines = [*earlier, self.text]
        while len(lines) > 1 and sum(line.cell_len // max(1, self.screen.size.width - 8) + 1 for line in lines) > 3:
            del lines[0]
        self.show(Text("\n").join(lines), layout=True)

    def note(self, entry: RenderableType) -> None:
        """For the log alone."""
        self.transcript.append(entry)

    def clear(self) -> None:
        if self.display:
            self.display = False
            self.show(Text())


def key_hints(bindings: Sequence[Binding], width: int) -> Text:
    """As many as fit. The last two, the command bar and the help, always stay. A click answers with the key."""
    hints = [
        clickable(
            Text.assemble(
                ((binding.key_display or binding.key).split()[0], f"bold {theme.ACCENT}"),
                (f" {binding.description}", theme.MUTED),
            ),
            binding.key,
        )
        for binding in bindings
    ]
    gap = "   " if width >= 100 else "  "
    while len(hints) > _ALWAYS_SHOWN and Text(gap).join(hints).cell_len > width:
        del hints[-_ALWAYS_SHOWN - 1]
    return Text(gap).join(hints)


def badges(state: AppState) -> Text:
    found = []
    if state.approvals:
        found.append(
            clickable(Text.assemble((f" A {plural(len(state.approvals), 'blocked call')} ", theme.ALARM)), "A")
        )
    found += [text(f"/{name}…", theme.ACCENT) for name in state.activity.others]
    if (spend := state.spend) and (spend.usd or spend.unpriced_calls or spend.cap is not None):
        cap = "" if spend.cap is None else f" of ${spend.cap:.2f}"
        unpriced = f" + {spend.unpriced_calls} unpriced" if spend.unpriced_calls else ""
        found.append(text(f"${spend.usd:.{3 if 0 < spend.usd < 0.1 else 2}f}{cap}{unpriced}", theme.CODE))
    return Text("  ").join(found)
