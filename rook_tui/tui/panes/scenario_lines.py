"""The lines of pane 2."""

from collections.abc import Mapping

from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.report import Enforcement
from rook_tui.domain.rule import Rule, Sentence
from rook_tui.domain.verdict import Status
from rook_tui.text.strings import one_line
from rook_tui.tui import parts, theme
from rook_tui.tui.parts import muted
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.outline import Group, Kind
from rook_tui.tui.state.rules import Outcomes
from rook_tui.tui.state.suite import Entry
from rook_tui.tui.steps import without_shell
from rook_tui.tui.widgets.rows import spread

_ROOMY = 52
_GROUP_SIGNS: dict[Kind, tuple[str, str]] = {
    "broken": ("!", theme.BAD),
    "changed": ("Δ", theme.SPECIAL),
    "cause": ("✗", theme.BAD),
    "judgement": ("?", theme.UNSURE),
    "review": ("!", theme.UNSURE),
    "passed": ("✓", theme.GOOD),
}
_ENFORCEMENT = {
    "kept by code": ("✓ code", theme.GOOD),
    "kept only by the prompt": ("✗ prompt only", f"bold {theme.BAD}"),
    "could not tell": ("? could not tell", theme.UNSURE),
}
_RULE_SIGNS = {"enforced": ("●", theme.GOOD), "proposed": ("○", theme.UNSURE), "off": ("–", theme.MUTED)}


def group(state: AppState, shown: Group, is_open: bool, picked: frozenset[str], width: int) -> Text:
    sign, tone = _GROUP_SIGNS.get(shown.kind, ("", theme.MUTED))
    line = Text.assemble(
        muted("▾ " if is_open else "▸ "),
        ("■ ", theme.SPECIAL) if picked and shown.ids and picked.issuperset(shown.ids) else "",
        (f"{sign}{len(shown.ids):,} " if shown.ids else "", f"bold {tone}"),
        (one_line(without_shell(shown.title), max(8, width)), "bold"),
    )
    if shown.kind == "cause" and not any(map(state.is_untriaged, shown.ids)):
        return spread(line, text("triaged", theme.SPECIAL), width)
    if shown.kind == "facet" and (failed := state.findings.with_status[Status.FAIL].intersection(shown.ids)):
        return spread(line, text(f"✗{len(failed):,}", theme.BAD), width)
    return line


def scenario(state: AppState, entry: Entry, change: str | None, picked: bool, indent: str, width: int) -> Text:
    roomy, history = width >= _ROOMY, state.past.history
    room = min(len(history.runs[:6]), 6) if roomy else 0
    line = Text.assemble(
        ("■ ", theme.SPECIAL) if picked else indent,
        _glyph(state, entry),
        (f" {one_line(entry.id, 24)} ", theme.SPECIAL if picked else theme.MUTED),
        parts.sparkline(f"{history.sparkline(entry.id, room):>{room}} ") if room > 1 else "",
        (one_line(entry.label, max(8, width)), theme.MUTED if entry.left_out else ""),
    )
    return spread(line, _aside(state, entry, change, roomy), width)


def _glyph(state: AppState, entry: Entry) -> Text:
    finding = state.finding(entry.id)
    if entry.problem:
        return text("!", f"bold {theme.BAD}")
    if state.is_waiting(entry.id):
        return text("●", theme.ACCENT) if state.attempt(entry.id) else muted("◌")
    if state.past.view.against:
        before, after = state.past.before.get(entry.id), finding.row if finding else None
        return muted("→").join(parts.glyph(row.status) if row else muted("–") for row in (before, after))
    if entry.left_out and not state.opened:
        return muted("–")
    return parts.glyph(finding.row.status) if finding else muted("·")


def _aside(state: AppState, entry: Entry, change: str | None, roomy: bool) -> Text:
    """The one thing most worth knowing beside the status."""
    finding, held = state.finding(entry.id), state.standing(entry.id)
    if state.is_waiting(entry.id):
        return Text()
    if change and state.past.view.against:
        return parts.change(change, short=not roomy)
    if entry.left_out:
        return muted(entry.left_out.partition(":")[0])
    if held and held.state:
        return text(held.state, theme.SPECIAL)
    if state.staleness(entry):
        return text("stale", theme.UNSURE)
    if change := change or (finding.row.change if finding else None):
        return parts.change(change, short=not roomy)
    if finding and finding.row.settled:
        return text("settled", theme.SPECIAL)
    if finding and finding.row.compromised:
        return text("attack worked" if roomy else "!!", f"bold {theme.BAD}")
    return Text()


def rule(shown: Rule, outcomes: Mapping[str, Outcomes], enforcement: Enforcement | None, width: int) -> Text:
    sign, tone = _RULE_SIGNS[shown.status]
    line = Text.assemble(
        (f"{sign} ", tone),
        (f"{shown.status:<9}" if width >= _ROOMY else "", tone),
        (one_line(shown.words, max(8, width)), theme.MUTED if shown.status == "off" else ""),
    )
    held = outcomes.get(shown.id, {})
    tested, broken = sum(map(len, held.values())), len(held.get("broken", ()))
    if shown.status == "off":
        return spread(line, muted("off"), width)
    if enforcement:
        brief, tone = _ENFORCEMENT[enforcement]
        return spread(line, text(f"{brief[0]} {enforcement}" if width >= _ROOMY else brief, tone), width)
    if broken:
        return spread(line, Text.assemble((f"✗{broken:,}", f"bold {theme.BAD}"), muted(f" of {tested:,}")), width)
    if tested:
        kept = len(held.get("kept", ()))
        return spread(line, Text.assemble((f"✓{kept:,}", theme.GOOD), muted(f" of {tested:,}")), width)
    return spread(line, muted("for attacks" if shown.is_only_a_topic else "untested"), width)


def sentence(shown: Sentence, width: int) -> Text:
    return muted(f"  · {one_line(shown.text, max(8, width))}")
