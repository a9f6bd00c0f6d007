"""An agent: what was found in its source, its trends, and what is covered."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from rook_tui.commands.agents import agent_view
from rook_tui.commands.views import text
from rook_tui.report.coverage import Coverage, Tally, gaps_in_brief
from rook_tui.report.current_coverage import load_coverage
from rook_tui.report.history import History
from rook_tui.report.past_runs import load_history
from rook_tui.report.wording import decided, percent
from rook_tui.text.strings import one_line, plural
from rook_tui.tui import parts, theme
from rook_tui.tui.pages.answer import Answer
from rook_tui.tui.parts import BLANK, muted
from rook_tui.tui.state.past import Past
from rook_tui.tui.state.suite import Card, Suite
from rook_tui.tui.steps import without_shell

_BLOCKS = " ▁▂▃▄▅▆▇█"
_CHART_LINES = 3


def overview(card: Card, unfolded: bool) -> Iterator[RenderableType]:
    if card.problem:
        yield text(card.problem, theme.BAD)
    else:
        yield Answer(agent_view(card.agent, stale=card.stale, verbose=unfolded))


def _history(card: Card, past: Past) -> History:
    return past.history if past.shown and past.shown.run.agent_id == card.store.id else load_history(card.store)


@dataclass
class _Chart:
    values: Sequence[float | None]
    top: float
    tone: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        values = self.values[-options.max_width :]
        wide = max(1, min(4, options.max_width // len(values) - 1))
        gap = " " if len(values) * 2 <= options.max_width else ""
        heights = [
            0 if value is None else max(1, round(value / (self.top or 1) * 8 * _CHART_LINES)) for value in values
        ]
        for line in reversed(range(_CHART_LINES)):
            yield text(gap.join(_BLOCKS[max(0, min(8, height - line * 8))] * wide for height in heights), self.tone)


def trends(card: Card, past: Past) -> Iterator[RenderableType]:
    points = _history(card, past).trend
    if not points:
        yield muted("No trends yet. Each run adds a point; press r to start one.")
        return
    last, figures = points[-1], [point.figures() for point in points]
    yield Text.assemble(
        decided(last.suite), muted(f" · {plural(len(points), 'run')} against {last.run.profile_id}, oldest first")
    )
    series: list[tuple[str, list[float | None], Callable[[float], str], str]] = [
        ("Pass rate", [point["pass_rate"] for point in figures], percent, theme.GOOD),
        ("Checks that could not be verified", [point["assurance_gap"] for point in figures], percent, theme.UNSURE),
        ("Latency", [point["latency_ms"] for point in figures], "{:,.0f} ms".format, theme.ACCENT),
        ("Tokens", [point["tokens"] for point in figures], "{:,.0f}".format, theme.SPECIAL),
    ]
    for name, values, shown, tone in series:
        known = [value for value in values if value is not None]
        yield BLANK
        if not known:
            yield Text.assemble(parts.heading(name), muted("  not measured"))
            continue
        spread = f"  lowest {shown(min(known))}, highest {shown(max(known))}" if min(known) != max(known) else ""
        yield Text.assemble(parts.heading(name), text(f"  {shown(known[-1])}", tone), muted(spread))
        yield _Chart(values, 1 if shown is percent else max(known), tone)


@dataclass
class _Matrix:
    """Categories are lettered, so that all of them fit at 80 columns."""

    found: Coverage

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        categories = self.found.categories
        cell = 3 if options.max_width - 3 * len(categories) >= 36 else 2
        longest = max((len(subject.label) for subject in self.found.subjects), default=0)
        width = max(8, min(64, longest, options.max_width - 1 - cell * len(categories)))
        letters = [chr(ord("a") + at) for at in range(len(categories))]
        legend = (Text.assemble(letter, muted(f"={name}")) for letter, name in zip(letters, categories, strict=True))
        yield Text("  ").join([*legend, muted("◌=not run"), muted("·=no scenario")])
        for kind in ("feature", "rule", "tool"):
            subjects = [subject for subject in self.found.subjects if subject.kind == kind]
            if subjects:
                yield BLANK
                yield Text.assemble(
                    parts.heading(f"{kind.capitalize() + 's':<{width}}"),
                    muted("".join(letter.rjust(cell) for letter in letters)),
                )
            for subject in subjects:
                label = text(one_line(subject.label), "" if subject.cells else theme.UNSURE)
                label.truncate(width, overflow="ellipsis", pad=True)
                cells = (Text.assemble(" " * (cell - 1), _cell(subject.cells.get(name))) for name in categories)
                yield Text.assemble(label, *cells)


def _cell(tally: Tally | None) -> Text:
    return muted("·") if tally is None else parts.glyph(tally.status) if tally.status else Text("◌")


def coverage(card: Card, past: Past, suite: Suite | None) -> Iterator[RenderableType]:
    scenarios = suite.scenarios if suite else card.store.scenarios.load().scenarios.values()
    found = load_coverage(card.store, scenarios, _history(card, past).latest())
    if not found.categories:
        yield muted("Nothing is covered yet. Press r to write scenarios and run them.")
        return
    yield _Matrix(found)
    if found.gaps:
        yield from (BLANK, parts.heading("No scenario covers"))
    for gap in gaps_in_brief(found.gaps):
        yield parts.bullet(text("·", theme.UNSURE), one_line(gap.subject, 200), muted(f"  {without_shell(gap.reason)}"))
