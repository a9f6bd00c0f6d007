"""Which scenarios a key is meant for."""

from rook_tui.domain.errors import RookError
from rook_tui.domain.report import Cluster
from rook_tui.tui.desk import Desk
from rook_tui.tui.pages.case import Case
from rook_tui.tui.state.suite import Entry


def under_cursor(desk: Desk) -> list[str]:
    subject = desk.lead.subject
    if isinstance(subject, Cluster):
        return list(subject.scenario_ids)
    if isinstance(subject, Entry):
        return [subject.id]
    raise RookError("Choose a scenario in pane 2, or a cluster in pane 3, first.")


def several(desk: Desk) -> list[str]:
    """The marked scenarios, else the row or the cluster under the cursor."""
    picked = desk.scenarios.picked
    return [entry.id for entry in desk.scenarios.entries if entry.id in picked] or under_cursor(desk)


def one(desk: Desk) -> Case:
    """The row under the cursor, or the first of its cluster."""
    name = under_cursor(desk)[0]
    entry = next((entry for entry in desk.scenarios.entries if entry.id == name), None)
    if entry is None:
        raise RookError(f"{name} is no longer one of this agent's scenarios.")
    return desk.evidence.case_of(entry)
