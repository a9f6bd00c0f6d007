"""Every key by its group, and what the signs mean."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding

from rook_tui.commands.views import text
from rook_tui.tui import theme
from rook_tui.tui.keys import GROUPS
from rook_tui.tui.pages.parts import BLANK, Hanging, heading, muted

_LEGEND = (
    (("✓", theme.GOOD, "Pass"), ("✗", theme.BAD, "Fail"), ("?", theme.UNSURE, "Unable to Verify")),
    (("·", theme.MUTED, "not run"), ("◌", theme.MUTED, "waiting"), ("●", theme.ACCENT, "running")),
    (("–", theme.MUTED, "left out of runs"), ("■", theme.SPECIAL, "marked"), ("!!", theme.BAD, "an attack worked")),
    (
        ("Δ", theme.SPECIAL, "changed"),
        ("▁▃▆", theme.MUTED, "last runs; high is Fail"),
        ("!", theme.UNSURE, "look at this"),
    ),
    (("●", theme.GOOD, "enforced rule"), ("○", theme.UNSURE, "proposed rule"), ("–", theme.MUTED, "rule that is off")),
    (
        ("▸", theme.CODE, "call that reads"),
        ("◆", theme.UNSURE, "call that writes"),
        ("text", theme.QUOTE, "deciding quote"),
    ),
)
_WHERE = {
    "Triage": "on a scenario or a group in panes 2 to 4",
    "Settle": "on an Unable to Verify",
    "Scenario": "in panes 2 to 4",
    "Rules": "on a rule in the Rules tab of pane 2",
}


def keys_and_legend(bindings: Sequence[Binding]) -> Iterator[RenderableType]:
    yield heading("Signs")
    for row in _LEGEND:
        cells = [Text.assemble((sign, tone), f" {meaning}") for sign, tone, meaning in row]
        for cell, width in zip(cells, (21, 29), strict=False):
            cell.truncate(width, pad=True)
        yield Text.assemble("  ", *cells)
    for group in GROUPS:
        where = _WHERE.get(group.description)
        yield from (BLANK, Text.assemble(heading(group.description), muted(f"  {where}" if where else "")))
        for binding in bindings:
            if binding.group == group:
                yield Hanging(text(f"  {binding.key_display:<12} ", f"bold {theme.ACCENT}"), text(binding.tooltip))
