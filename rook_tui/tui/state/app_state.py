"""What is known about the workspace, shared by the panes. It changes only on the event loop."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from rook_tui.domain.events import SpendChanged
from rook_tui.domain.triage import Mark, Standing
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace
from rook_tui.tui.state.live import Live
from rook_tui.tui.state.past import Finding, Past, View
from rook_tui.tui.state.suite import Card, Entry, Suite

if TYPE_CHECKING:
    from rook_tui.guard.approvals import Approval


class Undo(NamedTuple):
    what: str
    revert: Callable[[], object]


class AppState:
    def __init__(self, workspace: Workspace, home: Home, clock: Callable[[], float]) -> None:
        self.workspace, self.home, self.clock = workspace, home, clock
        self.cards: list[Card] | None = None
        """None until they have been read, as is `suite`."""
        self.approvals: list[Approval] = []
        self.spend: SpendChanged | None = None
        self.step = ""
        self.activate(None)

    def activate(self, card: Card | None) -> None:
        self.card = card
        self.suite: Suite | None = None
        self.past = Past()
        self.marks: dict[str, Mark] = {}
        self.view = View()
        self.live: Live | None = None
        self.undos: list[Undo] = []

    @property
    def active(self) -> Card:
        if self.card is None:
            fix = "Choose one in pane 1 with Enter." if self.cards else "Type /explore to find one, or /demo."
            raise RookError(f"There is no active agent. {fix}")
        return self.card

    @property
    def store(self) -> AgentStore:
        return self.active.store

    @property
    def streaming(self) -> Live | None:
        """The live run, unless an earlier one is open."""
        return None if self.past.view.run_id else self.live

    def finding(self, scenario_id: str) -> Finding | None:
        live = self.streaming
        if live and (found := live.findings.get(scenario_id)):
            return found
        return self.past.findings.get(scenario_id)

    def is_waiting(self, scenario_id: str) -> bool:
        live = self.streaming
        return live is not None and not live.over and scenario_id in live.waiting

    def standing(self, scenario_id: str) -> Standing | None:
        held, finding = self.marks.get(scenario_id), self.finding(scenario_id)
        if held and finding and finding.row.status is Status.FAIL:
            return Standing(held, held.lapsed(finding.row))
        return None

    def is_untriaged(self, scenario_id: str) -> bool:
        finding = self.finding(scenario_id)
        if finding is None or finding.row.status is not Status.FAIL:
            return False
        held = self.standing(scenario_id)
        return not (held and held.state)

    def staleness(self, entry: Entry) -> str | None:
        """Why its last result may no longer hold."""
        finding = self.finding(entry.id)
        if finding is None or self.card is None or self.past.view.run_id:
            return None
        if entry.definition and finding.row.definition not in ("", entry.definition):
            return "the scenario has changed since this result"
        deployed = len(finding.agent_version) != len(self.card.version)  # Named by --target-version, not by its source.
        if self.card.agent.files and not deployed and finding.agent_version != self.card.version:
            return "the agent's source has changed since this result"
        return None

    def entries(self) -> list[Entry]:
        """The suite; or of an open run, or while the suite is being read, the results."""
        past = self.past
        if self.suite and not past.view.run_id:
            return list(self.suite.entries.values())
        known = self.suite.entries if self.suite else {}
        return [
            known.get(name) or Entry.of_row(past.findings[name].row if name in past.findings else past.before[name])
            for name in past.differences or past.findings
        ]
