"""`rook generate`."""

from collections import Counter

from rich.console import RenderableType

from rook_tui.commands import views
from rook_tui.commands.outcome import Outcome
from rook_tui.domain.agent import CoverageGap
from rook_tui.domain.taxonomy import CLASSES
from rook_tui.generate import update as engine
from rook_tui.generate.selection import categories_of
from rook_tui.session import Session
from rook_tui.store.files import shown
from rook_tui.text.strings import clip, plural
from rook_tui.workspace.missing_steps import ready_agent

_GAPS_SHOWN = 6


async def generate(
    session: Session, *, total: int | None, classes: list[str], categories: list[str], force: bool, focus: str | None
) -> Outcome:
    categories_of(classes, categories)
    store = await ready_agent(session)
    made = await engine.generate(
        session, store, total=total, classes=classes, categories=categories, force=force, focus=focus
    )
    changes = made.changes
    ids = {
        "added": [each.id for each in changes.added],
        "refreshed": [each.id for each in changes.refreshed],
        "removed": changes.removed,
        "kept": changes.kept,
    }
    data = {"agent_id": store.id, "total": made.total, "written": made.written, **ids, "categories": made.categories}
    done = ", ".join(f"{len(each)} {name}" for name, each in ids.items() if each) or "nothing to write"
    counts = {
        name: ", ".join(f"{each} {made.categories[each]}" for each in members if each in made.categories)
        for name, members in CLASSES.items()
    }
    view = views.stack(
        views.text(f"{store.id} has {plural(made.total, 'scenario')}: {done}.", "bold"),
        views.table((name, text) for name, text in counts.items() if text),
        _gaps(made.coverage_gaps, shown(store.dir / "coverage-gaps.yaml")),
        views.next_step("rook run" if store.profiles.ids() else "rook profile add"),
    )
    return Outcome(data | {"coverage_gaps": [gap.data() for gap in made.coverage_gaps]}, view)


def _gaps(gaps: list[CoverageGap], path: str) -> RenderableType | None:
    alike = Counter(gap.reason for gap in gaps if gap.kind == "pattern")
    rows = [(str(gap.kind), f"{clip(gap.subject, 70)}: {gap.reason}") for gap in gaps if gap.kind != "pattern"]
    rows += [(plural(count, "pattern"), reason) for reason, count in alike.most_common()]
    heading = views.text(f"\n{plural(len(gaps), 'coverage gap')}, all in {path}", "yellow")
    return views.stack(heading, views.table(rows[:_GAPS_SHOWN])) if gaps else None
