"""What the terminal's view of a run and its view of an audit have in common."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from rook_tui.commands.views import indented, table, text
from rook_tui.domain.report import Totals
from rook_tui.report.gates import Decision
from rook_tui.report.results import Results
from rook_tui.text.strings import plural

Parts = Iterator[RenderableType]

QUOTE = 280
"""The most characters of a quote that are shown."""


def section(heading: str, parts: Parts) -> Parts:
    if body := list(parts):
        yield ""
        yield text(heading, "bold underline")
        yield from body


def facts(rows: Iterable[tuple[str, object]]) -> RenderableType:
    return indented(table((label.ljust(8), value) for label, value in rows if value))


def more(items: Sequence[object], most: int | None, noun: str, nouns: str = "") -> Parts:
    """A line for those past the first `most`."""
    if most is not None and len(items) > most:
        count = plural(len(items) - most, f"more {noun}", nouns and f"more {nouns}")
        yield text(f"… and {count}: `rook report --verbose` lists all.", "dim")


def lines(texts: Sequence[str], most: int | None, style: str = "") -> Parts:
    yield from (text(line, style) for line in texts[:most])
    yield from more(texts, most, "line")


def counts(totals: Totals) -> Text:
    return Text("   ").join(
        [
            text(f"✓ {totals.passed:,} passed", "green" if totals.passed else "dim"),
            text(f"✗ {totals.failed:,} failed", "bold red" if totals.failed else "dim"),
            text(f"? {totals.unverifiable:,} unable to verify", "yellow" if totals.unverifiable else "dim"),
        ]
    )


def gates(results: Results, decision: Decision | None) -> Parts:
    if decision and decision.tripped:
        yield from (text(f"Gate tripped: {reason}.", "bold red") for reason in decision.tripped)
    elif decision and not decision.too_few_decided and (decision.baseline or not results.open_failures):
        yield text("No gate tripped.", "green")
