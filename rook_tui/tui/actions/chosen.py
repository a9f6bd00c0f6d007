"""Which scenarios a key is meant for."""

from rook_tui.domain.report import Cluster
from rook_tui.errors import RookError
from rook_tui.tui.main_screen import MainScreen
from rook_tui.tui.pages.case import Case
from rook_tui.tui.state.suite import Entry


def under_cursor(screen: MainScreen) -> list[str]:
    subject = screen.lead.subject
    if isinstance(subject, Cluster):
        return list(subject.scenario_ids)
    if isinstance(subject, Entry):
        return [subject.id]
    raise RookError("Choose a scenario in pane 2, or a cluster in pane 3, first.")


def several(screen: MainScreen) -> list[str]:
    """The marked scenarios, else the row or the cluster under the cursor."""
    picked = screen.scenarios.picked
    return [entry.id for entry in screen.scenarios.entries if entry.id in picked] or under_cursor(screen)


def one(screen: MainScreen) -> Case:
    """The row under the cursor, or the first of its cluster."""
    name = under_cursor(screen)[0]
    entry = next((entry for entry in screen.scenarios.entries if entry.id == name), None)
    if entry is None:
        raise RookError(f"{name} is no longer one of this agent's scenarios.")
    return screen.evidence.case_of(entry)
