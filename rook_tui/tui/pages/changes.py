"""A scenario over time, and in two runs side by side."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.report import Row
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import clip, printable
from rook_tui.tui import parts, theme
from rook_tui.tui.parts import BLANK, muted
from rook_tui.tui.state.past import Past
from rook_tui.tui.state.suite import Entry

_MOST_LINES, _LONGEST_LINE = 300, 2000


def history(past: Past, scenario_id: str) -> Iterator[RenderableType]:
    points = past.history.points(scenario_id)
    if not points:
        yield muted("No history yet. Each run adds a line here, except `run --test`.")
        return
    yield parts.heading("Every run")
    names = [past.name_of(point.run.id) for point in points]
    width = min(24, max(map(len, names)))
    for name, point in zip(names[::-1], points[::-1], strict=True):
        facts = [
            text(point.status, parts.TONES[point.status]),
            text("the attack worked", theme.BAD) if point.compromised else None,
            parts.change(point.change) if point.change else None,
        ]
        label = f"{parts.padded(clip(name, width), width)}  "
        yield parts.bullet(
            parts.glyph(point.status), label, muted(parts.when(point.run.started_at) + "  "), parts.dotted(facts)
        )


def side_by_side(store: AgentStore, past: Past, entry: Entry) -> Iterator[RenderableType]:
    from rook_tui.report.compare import diff

    name, finding = entry.id, past.findings.by_id.get(entry.id)
    if not (past.view.against and past.shown):
        return
    runs = (past.view.against, past.shown.run.id)
    rows = (past.before.get(name), finding.row if finding else None)
    grid = Table.grid(expand=True, padding=(0, 2, 0, 0))
    for _ in runs:
        grid.add_column(ratio=1, overflow="fold")
    grid.add_row(*(parts.heading(past.name_of(run_id)) for run_id in runs))
    grid.add_row(*map(_outcome, rows))
    for section in diff(store.run_or_audit(runs[0]), store.run_or_audit(runs[1]), name):
        if section.before or section.after:
            grid.add_row()
            grid.add_row(
                text(section.name, f"bold {theme.ACCENT}"), muted("the same" if section.before == section.after else "")
            )
            for pair in _aligned(_bounded(section.before), _bounded(section.after)):
                grid.add_row(*pair)
    yield from (parts.heading(clip(entry.label, 300)), BLANK, grid)


def _outcome(row: Row | None) -> Text:
    return text(f"{row.status.glyph} {row.status}", parts.TONES[row.status]) if row else muted("not in this run")


def _bounded(lines: list[str]) -> list[str]:
    kept = [printable(clip(line, _LONGEST_LINE)) for line in lines[:_MOST_LINES]]
    return [*kept, "…"] if len(lines) > _MOST_LINES else kept


def _aligned(before: list[str], after: list[str]) -> Iterator[tuple[Text, Text]]:
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        for old, new in zip_longest(before[old_start:old_end], after[new_start:new_end]):
            if kind == "equal":
                yield muted(old), muted(new)
            else:
                yield _differing("-", old, new, theme.BAD), _differing("+", new, old, theme.GOOD)


def _differing(sign: str, line: str | None, other: str | None, tone: str) -> Text:
    """The line, with the words that the other lacks in colour."""
    if line is None:
        return Text()
    words = line.split(" ")
    blocks = SequenceMatcher(None, words, (other or "").split(" ")).get_matching_blocks()
    shared = {at for block in blocks for at in range(block.a, block.a + block.size)}
    toned = (Text.assemble((word, "" if at in shared else f"bold {tone}")) for at, word in enumerate(words))
    return Text.assemble((f"{sign} ", tone), Text(" ").join(toned))
