"""One scenario or recorded conversation: before it runs, while it does, and with its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.triage import Standing
from rook_tui.store.agents import AgentStore
from rook_tui.tui import parts, theme
from rook_tui.tui.pages.changes import history
from rook_tui.tui.parts import BLANK, muted
from rook_tui.tui.state.live import Attempt
from rook_tui.tui.state.past import Finding, Past
from rook_tui.tui.state.suite import Entry
from rook_tui.tui.steps import without_shell

if TYPE_CHECKING:
    from rook_tui.report.story.building import Background

_RECENT = 5


@dataclass(frozen=True)
class Case:
    """All that the page depends on, so that it is drawn again only when this differs."""

    store: AgentStore
    entry: Entry
    finding: Finding | None
    standing: Standing | None
    stale: str | None
    waiting: bool
    attempt: Attempt | None
    past: Past
    raw: bool
    unfolded: bool


@lru_cache(maxsize=4)
def _background(store: AgentStore, run_id: str | None, _read_with: Past) -> "Background":
    """The last argument is only part of the cache's key, so that the rules are read again with new results."""
    from rook_tui.report.story.building import Background

    return Background.of(store, store.run_or_audit(run_id) if run_id else None)


def story(case: Case) -> Iterator[RenderableType]:
    # Imported in the reader's thread, so that the first paint does not wait for the checks and the Markdown parser.
    from rook_tui.report.story.building import live_story, load_story, story_of
    from rook_tui.tui.story import StoryPage

    entry, finding, attempt = case.entry, case.finding, case.attempt
    if entry.problem:
        yield from (text(without_shell(entry.problem), theme.BAD), BLANK)
        yield muted("The other scenarios still run. Press e to fix it.")
        return
    background = _background(case.store, finding.run_id if finding and not attempt else None, case.past)
    if attempt:
        told = live_story(entry.scenario, attempt.turns, attempt.checks, background)
    elif finding:
        told = load_story(case.store.run_or_audit(finding.run_id), entry.id, background)
    else:
        told = story_of(None, None, entry.scenario, background)
    yield StoryPage(told, case.raw, case.unfolded, banners=list(_banners(case)), history=_recent(case))
    if attempt and attempt.judge_speech:
        yield from (BLANK, parts.field("judge", text(attempt.judge_speech, "italic")))
    if case.unfolded and not attempt and not case.past.is_audit:
        yield from (BLANK, *history(case.past, entry.id))


def _banners(case: Case) -> Iterator[Text]:
    entry = case.entry
    if case.attempt:
        return
    if case.waiting:
        yield muted("Waiting for a worker. This is its last result." if case.finding else "Waiting for a worker.")
    elif entry.left_out == "excluded":
        yield text("Excluded from runs. Press x to include it.", theme.UNSURE)
    elif entry.left_out:
        yield text(without_shell(entry.left_out), theme.UNSURE)
    elif case.finding is None:
        yield muted(_why_not_run(case))
    if case.stale and not case.waiting:
        yield text(f"Stale: {case.stale}. Press R to run it again.", theme.UNSURE)
    if held := case.standing:
        yield Text.assemble(text(held.label, theme.SPECIAL), text(f": {held.mark.note}" if held.mark.note else ""))


def _why_not_run(case: Case) -> str:
    for left in case.past.shown.run.left_out if case.past.shown else []:
        if left.scenario_id == case.entry.id and left.kind == "skipped":
            return f"The last run left it out: {without_shell(left.reason)}. Press R to run it."
    if case.entry.scenario and case.entry.scenario.class_ == "containment":
        return "Press R to run it. A run of the whole suite leaves containment scenarios out."
    return "Press R to run it, or r to run them all."


def _recent(case: Case) -> Text | None:
    points = case.past.history.points(case.entry.id)[-_RECENT:]
    if len(points) < 2 or case.attempt:
        return None
    return Text.assemble(muted(f"last {len(points)} runs "), *(parts.glyph(point.status) for point in points))
