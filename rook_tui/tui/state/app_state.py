"""What is known about the workspace. It is a value: the main screen replaces it, and the panes watch for that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from rook_tui.domain.events import AuditProgressed, SpendChanged
from rook_tui.domain.triage import Mark, Standing
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError, Step
from rook_tui.report.triage import mark_key
from rook_tui.store.agents import AgentStore
from rook_tui.store.workspace import Workspace
from rook_tui.tui.state.live import Attempt, Progress
from rook_tui.tui.state.past import Finding, Findings, Past
from rook_tui.tui.state.rules import Rules
from rook_tui.tui.state.suite import Card, Entry, Suite

if TYPE_CHECKING:
    from rook_tui.guard.approvals import Approval


class Activity(NamedTuple):
    """What the commands under way are doing."""

    mode: Literal["", "running", "paused", "stopping", "watching"] = ""
    step: str = ""
    """Work other than a run, such as `explore`."""
    others: tuple[str, ...] = ()
    """The commands that the run pane does not show."""


@dataclass(frozen=True, eq=False)
class AppState:
    workspace: Workspace
    cards: Sequence[Card] | None = None
    """None until they have been read, as are `suite` and `rules`."""
    card: Card | None = None
    suite: Suite | None = None
    rules: Rules | None = None
    latest: Past = field(default_factory=Past)
    """Each scenario's last result."""
    opened: Past | None = None
    """An earlier run or an audit, shown in place of the latest results."""
    live: Progress | None = None
    current: Findings = field(default_factory=Findings)
    """The latest results, with those of the run under way over them."""
    marks: Mapping[str, Mark] = field(default_factory=dict)
    replies: Mapping[str, str] = field(default_factory=dict)
    """Read when a filter first needs them."""
    activity: Activity = field(default_factory=Activity)
    audit: AuditProgressed | None = None
    approvals: Sequence["Approval"] = ()
    spend: SpendChanged | None = None

    @staticmethod
    def unread() -> "AppState":
        """What a widget holds until the main screen's state is bound to it."""
        return AppState(Workspace(Path()))

    @property
    def active(self) -> Card:
        if self.card is None:
            raise RookError("There is no active agent.", next_step=Step.PICK_AGENT if self.cards else Step.EXPLORE)
        return self.card

    @property
    def store_if_any(self) -> AgentStore | None:
        return self.card.store if self.card else None

    @property
    def store(self) -> AgentStore:
        return self.active.store

    @property
    def past(self) -> Past:
        return self.opened or self.latest

    @property
    def findings(self) -> Findings:
        """The results on screen."""
        return self.opened.findings if self.opened else self.current

    @property
    def streaming(self) -> Progress | None:
        """The run under way, unless an earlier one is open."""
        return None if self.opened else self.live

    @property
    def resumable(self) -> str | None:
        """The last run, if it stopped or was killed before it had decided everything."""
        shown = self.latest.shown
        if shown is None or self.live or self.activity.mode:
            return None
        halt = shown.run.halted
        stopped = halt is not None or shown.run.finished_at is None
        return shown.run.id if stopped and (shown.report.totals.not_run or (halt and halt.outage)) else None

    def finding(self, scenario_id: str) -> Finding | None:
        return self.findings.by_id.get(scenario_id)

    def attempt(self, scenario_id: str) -> Attempt | None:
        live = self.streaming
        return live.attempts.get(scenario_id) if live and not live.over else None

    def is_waiting(self, scenario_id: str) -> bool:
        live = self.streaming
        return bool(live and not live.over and scenario_id in live.planned and scenario_id not in live.judged.by_id)

    def standing(self, scenario_id: str) -> Standing | None:
        finding = self.finding(scenario_id)
        if finding and finding.row.status is Status.FAIL and (held := self.marks.get(mark_key(finding.row))):
            return Standing(held, held.lapsed(finding.row))
        return None

    def is_untriaged(self, scenario_id: str) -> bool:
        if scenario_id not in self.findings.with_status[Status.FAIL]:
            return False
        held = self.standing(scenario_id)
        return not (held and held.state)

    def staleness(self, entry: Entry) -> str | None:
        """Why its last result may no longer hold."""
        finding = self.finding(entry.id)
        if finding is None or self.card is None or self.opened:
            return None
        if entry.definition and finding.row.definition not in ("", entry.definition):
            return "the scenario has changed since this result"
        deployed = len(finding.agent_version) != len(self.card.version)  # Named by --target-version, not by its source.
        if self.card.agent.files and not deployed and finding.agent_version != self.card.version:
            return "the agent's source has changed since this result"
        return None

    def entry(self, scenario_id: str) -> Entry:
        if self.suite and not self.past.is_audit and (known := self.suite.entries.get(scenario_id)):
            return known
        row = found.row if (found := self.finding(scenario_id)) else self.past.before.get(scenario_id)
        return Entry.of_row(row) if row else Entry(scenario_id, "")

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        """The suite; or of an open run, or while the suite is being read, the results."""
        if self.suite and not self.opened:
            return self.suite.entries
        return {name: self.entry(name) for name in self.past.differences or self.findings.by_id}
