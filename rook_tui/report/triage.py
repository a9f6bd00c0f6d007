"""Marking failures as confirmed, disputed or accepted."""

from collections.abc import Iterable, Mapping

from rook_tui.domain.audit import CONVERSATION_CATEGORY
from rook_tui.domain.report import Row
from rook_tui.domain.triage import STATES, Action, Mark, Standing
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.errors import RookError
from rook_tui.report.summary import row_of
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import now
from rook_tui.store.triage import load_marks, set_marks
from rook_tui.text.strings import slug, storable

Before = Mapping[str, Mark | None]
"""What some scenarios' marks were before a change. `undo` puts them back."""


def standings(store: AgentStore, results: Iterable[Row | Verdict]) -> dict[str, Standing]:
    """For each of these results that is a marked failure, its mark and whether it still holds."""
    marks = load_marks(store)
    return {
        result.scenario_id: Standing(held, held.lapsed(_row(result)))
        for result in results
        if result.status is Status.FAIL and (held := marks.get(mark_key(result)))
    }


def mark_key(result: Row | Verdict) -> str:
    """A recorded conversation is known by its content, since its id may be a scenario's or another conversation's."""
    if result.category == CONVERSATION_CATEGORY:
        return f"{CONVERSATION_CATEGORY}/{slug(result.scenario_id)}/{result.definition}"
    return result.scenario_id


def _row(result: Row | Verdict) -> Row:
    return result if isinstance(result, Row) else row_of(result)


def mark(
    store: AgentStore, results: Iterable[Row | Verdict], action: Action, note: str | None = None, run_id: str = ""
) -> Before:
    """Mark the failures among `results`. With no `note`, a mark that still holds keeps its own."""
    rows = [_row(result) for result in results]
    if action == "clear":
        return set_marks(store, dict.fromkeys(map(mark_key, rows)))
    failures = [row for row in rows if row.status is Status.FAIL]
    if not failures:
        raise RookError("Only a failure can be triaged, and none is selected.")
    notes = {key: held.mark.note for key, held in standings(store, failures).items() if held.state}
    marks = {
        mark_key(row): Mark(
            state=STATES[action],
            note=storable(notes.get(row.scenario_id, "") if note is None else note),
            at=now(),
            run_id=run_id,
            definition=row.definition,
            failing=list(row.failing),
        )
        for row in failures
    }
    return set_marks(store, marks)


def undo(store: AgentStore, before: Before) -> Before:
    """Undoing what this returns is a redo."""
    return set_marks(store, before)
