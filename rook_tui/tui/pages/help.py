"""Every key by its group, and what the signs mean."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text
from textual.binding import Binding

from rook_tui.commands.views import text
from rook_tui.tui import theme
from rook_tui.tui.keys import GROUPS
from rook_tui.tui.parts import BLANK, Hanging, heading, muted

LEGEND = (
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
        ("▸", theme.MUTED, "call that reads"),
        ("◆", theme.SPECIAL, "call that writes"),
        ("text", theme.QUOTE, "deciding quote"),
    ),
)
FIRST_RUN_KEYS = {
    "r": "Agree to what the screen names, write the scenarios, and run them",
    "space": "Turn the rule on [x] or off [ ]. A breach of a proposed one [?] fails nothing",
    "e n": "Edit the rule, or type one in for a sentence that has none (–); write a new one",
    "W": "Say which tools write",
    "a p": "Go to the next agent; the next way to call it",
    "E P": "Edit that way; add another. If the agent asks who its user is, add `user: {facts: {email: …}}` there",
    "d": "See what Rook does on a sample agent",
    "/": "Type a command",
    "esc": "Leave it for later. Your changes are kept, and r comes back here",
}
WHERE = {
    "Triage": "on a scenario or a group in panes 2 to 4",
    "Settle": "on an Unable to Verify",
    "Scenario": "in panes 2 to 4",
    "Rules": "on a rule in the Rules tab of pane 2",
}


def keys_and_legend(bindings: Sequence[Binding]) -> Iterator[RenderableType]:
    yield heading("Signs")
    for row in LEGEND:
        cells = [Text.assemble((sign, tone), f" {meaning}") for sign, tone, meaning in row]
        for cell, width in zip(cells, (21, 29), strict=False):
            cell.truncate(width, pad=True)
        yield Text.assemble("  ", *cells)
    for group in GROUPS:
        where = WHERE.get(group.description)
        yield from (BLANK, Text.assemble(heading(group.description), muted(f"  {where}" if where else "")))
        for binding in bindings:
            if binding.group == group:
                yield _key(binding.key_display or binding.key, binding.tooltip)


def first_run_keys() -> RenderableType:
    return Group(*(_key(name, meaning) for name, meaning in FIRST_RUN_KEYS.items()))


def _key(name: str, meaning: str) -> RenderableType:
    return Hanging(text(f"  {name:<12} ", f"bold {theme.ACCENT}"), text(meaning))
