"""The four panes together: where each one goes, which has the focus, and the keys that lead from one to another."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.reactive import var

from rook_tui.errors import RookError
from rook_tui.store.run_index import RunSummary
from rook_tui.text.strings import plural
from rook_tui.tui.actions.triage import RuleRequested, Triaged
from rook_tui.tui.bar.bar import Prompt
from rook_tui.tui.dialogs.picker import Choice, Search
from rook_tui.tui.handlers import ReportsErrors, reports_errors
from rook_tui.tui.keys import LOOK, MOVE, TRIAGE, key
from rook_tui.tui.messages import Said
from rook_tui.tui.pane import ListPane, Pane
from rook_tui.tui.panes.agents import AgentsPane
from rook_tui.tui.panes.evidence import EvidencePane
from rook_tui.tui.panes.run import RunPane, ViewRequested
from rook_tui.tui.panes.scenarios import ScenariosPane
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.filters import facet_counts
from rook_tui.tui.state.past import View
from rook_tui.tui.state.suite import Entry
from rook_tui.tui.workers import background

_SIDE_BY_SIDE = 100
"""On a narrower screen, one pane fills it."""


class Panes(ReportsErrors, Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("n", "next_failure(1)", "next", "Go to the next untriaged failure", TRIAGE),
        key("N", "next_failure(-1)", "previous", "Go to the previous untriaged failure", TRIAGE),
        key("space", "pick", "mark", "Mark the row or the group: the next key acts on all that are marked", TRIAGE),
        key("asterisk", "pick_cause", "mark cause", "Mark every failure with the same cause", TRIAGE),
        key("f", "filter", "filter", "Filter the list by text, replies included", LOOK),
        key("F", "filter_by", "filter by", "Filter by status, change, class, category, rule or tag", LOOK),
        key("colon", "go_to_id", "go to id", "Go to a scenario by its id or number", LOOK),
        key("plus", "toggle_evidence('unfolded')", "unfold", "Unfold or fold the evidence", LOOK),
        key("V", "toggle_evidence('raw')", "raw", "Show the evidence as it was sent and received", LOOK),
        key("h", "history", "history", "List the earlier runs and audits", LOOK),
        key("equals_sign", "compare", "compare", "Compare the chosen run, or the one before, with the open one", LOOK),
        key("m", "agent_tab('Trends')", "trends", "Show the agent's trends", LOOK),
        key("v", "agent_tab('Coverage')", "coverage", "Show what is covered, and what nobody looked at", LOOK),
        key("1", "go(0)", "agents", "Go to the agents", MOVE),
        key("2", "go(1)", "scenarios", "Go to the problems, scenarios and rules", MOVE),
        key("3", "go(2)", "run", "Go to the run", MOVE),
        key("4", "go(3)", "evidence", "Go to the evidence", MOVE),
        key("tab", "cycle(1)", "next pane", "Go to the next pane", MOVE),
        key("shift+tab", "cycle(-1)", "previous pane", "Go to the previous pane", MOVE),
        key("J", "scroll_evidence(3)", "scroll down", "Scroll the evidence down, from any pane", MOVE),
        key("K", "scroll_evidence(-3)", "scroll up", "Scroll the evidence up, from any pane", MOVE),
        key("enter", "follow", "follow", "Follow a running scenario in the evidence pane", MOVE),
        key("enter", "open", "open", "Open the evidence", MOVE),
        key("escape", "back", "back", "Go back", MOVE),
        key("z", "zoom", "zoom", "Give the pane the whole screen", MOVE),
    ]
    DEFAULT_CSS = """
    Panes { height: 1fr; }
    Panes > #top { height: 1fr; }
    /* The panes cover these two, which Textual would paint under them in every frame. */
    Panes #top, Panes #left { visibility: hidden; }
    Panes Pane { visibility: visible; }
    Panes #left { width: 42%; max-width: 76; }
    Panes #evidence { width: 1fr; }
    Panes.single #left { width: 1fr; max-width: 100%; }
    Panes.single Pane { height: 1fr; max-height: 100%; }
    """

    state: var[AppState] = var(AppState.unread, init=False)
    picked: var[frozenset[str]] = var(frozenset, init=False)
    single: var[bool] = var(False, init=False)
    """Only the pane that has the focus is on screen."""

    class Moved(Message):
        """Another pane has the focus, or something else is under its cursor."""

    class RepliesWanted(Message):
        """A filter is about to be typed."""

    def __init__(self, clock: Callable[[], float]) -> None:
        super().__init__()
        self.agents, self.scenarios, self.runs, self.evidence = (
            AgentsPane(),
            ScenariosPane(),
            RunPane(clock),
            EvidencePane(),
        )
        self.all: tuple[Pane, ...] = (self.agents, self.scenarios, self.runs, self.evidence)
        self.current: Pane = self.scenarios
        self.lead: ListPane = self.scenarios
        """The last list to have had the focus. The evidence pane shows its subject."""
        self._zoomed = False
        self._left = Vertical(self.agents, self.scenarios, id="left")
        self._top = Horizontal(self._left, self.evidence, id="top")

    def compose(self) -> ComposeResult:
        for pane in self.all:
            pane.data_bind(Panes.state, Panes.picked)
        self.runs.data_bind(alone=Panes.single)
        yield self._top
        yield self.runs

    def on_mount(self) -> None:
        self.scenarios.leads = True
        for pane in self.all[:-1]:
            self.watch(pane, "subject", self._pass_subject_on, init=False)
        for pane in self.all:
            self.watch(pane, "tab", self._moved, init=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Textual offers a key to the outer widget first, so these give way to a pane's own."""
        if action == "filter":
            return self.current is not self.evidence
        if action == "follow":
            subject = self.lead.subject
            return self.current is self.lead and isinstance(subject, Entry) and bool(self.state.attempt(subject.id))
        if action == "open" and isinstance(self.current, ListPane):
            return not self.current.uses_enter
        return True

    @reports_errors
    def _pass_subject_on(self) -> None:
        """A scenario that is being followed stays when its lane moves on."""
        if not (self.lead is self.runs and self.current is self.evidence):
            self.evidence.subject = self.lead.subject
        self._moved()

    def _moved(self) -> None:
        self.post_message(self.Moved())

    def watch_state(self, state: AppState) -> None:
        if self.picked:
            self.picked = self.picked.intersection(state.entries)

    def go(self, pane: Pane) -> None:
        self.current = pane
        if isinstance(pane, ListPane):
            self.lead = pane
        for listing in (self.agents, self.scenarios, self.runs):
            listing.leads = listing is self.lead
        self.scenarios.touched |= pane is self.evidence and self.lead is self.scenarios
        self._lay_out()
        self.screen.set_focus(pane, scroll_visible=False)
        self._pass_subject_on()

    def _lay_out(self) -> None:
        self.single = self._zoomed or 0 < self.size.width < _SIDE_BY_SIDE
        self.set_class(self.single, "single")
        for widget in (*self.all, self._left, self._top):
            widget.display = not self.single or widget in self.current.ancestors_with_self

    def on_resize(self) -> None:
        self._lay_out()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Pane) and event.widget is self.screen.focused and event.widget is not self.current:
            self.go(event.widget)

    def on_triaged(self, message: Triaged) -> None:
        self.picked = frozenset()
        self.scenarios.step_past(message.settled)

    def on_rule_requested(self, message: RuleRequested) -> None:
        self.scenarios.go_to_rule(message.rule_id)
        self.go(self.evidence if self.single and self.lead is self.scenarios else self.scenarios)
        self.post_message(Said("Press e to edit this rule, or x to turn it off. Then U judges the run again."))

    def on_view_requested(self) -> None:
        self.show_results()

    def show_results(self) -> None:
        self.runs.tab = "Now"
        if self.scenarios.tab == "Rules":
            self.scenarios.tab = "Problems"
        self.go(self.scenarios)

    def action_go(self, number: int) -> None:
        self.go(self.all[number])

    def action_cycle(self, count: int) -> None:
        self.go(self.all[(self.all.index(self.current) + count) % len(self.all)])

    def action_scroll_evidence(self, lines: int) -> None:
        self.evidence.action_step(lines, False)

    def action_toggle_evidence(self, name: str) -> None:
        setattr(self.evidence, name, not getattr(self.evidence, name))

    def action_zoom(self) -> None:
        if self.size.width < _SIDE_BY_SIDE:
            raise RookError("On a screen this narrow, each pane fills it already. 1, 2, 3 and 4 choose the pane.")
        self._zoomed = not self._zoomed
        self._lay_out()

    def action_open(self) -> None:
        if self.current is self.evidence:
            raise RookError("This is open already. Esc goes back.")
        if self.lead.subject is None:
            raise RookError("There is nothing here to open yet.")
        self.go(self.evidence)

    def action_follow(self) -> None:
        self.go(self.evidence)

    @property
    def can_go_back(self) -> bool:
        narrowed = self.evidence.reader.needle or self.picked or self.scenarios.filter or self.state.opened
        return bool(narrowed) or self._zoomed or self.current is not self.scenarios

    def action_back(self) -> None:
        """One step at a time, innermost first."""
        if self.evidence.reader.needle:
            self.evidence.search("")
        elif self._zoomed:
            self.action_zoom()
        elif self.current is self.evidence:
            self.go(self.lead)
        elif self.picked:
            self.picked = frozenset()
        elif self.current is not self.scenarios:
            self.runs.tab = "Now"
            self.go(self.scenarios)
        elif self.scenarios.filter:
            self.scenarios.filter = ""
        elif self.state.opened:
            self.post_message(ViewRequested(View()))
        else:
            raise RookError("There is nothing to go back from. Press q to quit.")

    def _show_scenario(self, scenario_id: str) -> None:
        self.scenarios.go_to(scenario_id)
        self.lead = self.scenarios
        self.go(self.evidence if self.current is self.evidence else self.scenarios)

    def action_next_failure(self, direction: int) -> None:
        listed = self.scenarios.in_list_order()[::direction]
        here = self.scenarios.under_cursor
        start = listed.index(here[0]) + (len(here) == 1) if here and here[0] in listed else 0
        if name := next(filter(self.state.is_untriaged, [*listed[start:], *listed[:start]]), None):
            self._show_scenario(name)
        elif self.scenarios.filter:
            raise RookError("No untriaged failure matches the filter. Esc clears it.")
        else:
            ran = self.state.past.shown or self.state.live
            raise RookError("No failure is left to triage." if ran else "Nothing has run yet. Press r.")

    def _toggle(self, ids: Sequence[str]) -> None:
        self.picked = self.picked.difference(ids) if self.picked.issuperset(ids) else self.picked.union(ids)

    def action_pick(self) -> None:
        self.evidence.one()
        self._toggle(self.evidence.under_cursor)
        if self.current is self.lead:
            self.lead.action_step(1, False)

    def action_pick_cause(self) -> None:
        name = self.evidence.one().id
        cause = next((cluster for cluster in self.state.findings.clusters if name in cluster.scenario_ids), None)
        if cause is None:
            raise RookError(f"{name} has not failed, and only failures are grouped by cause.")
        self._toggle(cause.scenario_ids)

    def _to_the_list(self) -> None:
        if not (self.state.entries or self.scenarios.rows.items):
            raise RookError("There are no scenarios yet. Press r to write some and run them.")
        self.go(self.scenarios)

    def _set_filter(self, query: str) -> None:
        self.scenarios.filter = query.strip()

    def action_filter(self) -> None:
        self._to_the_list()
        self.post_message(self.RepliesWanted())
        example = "words of a title or a reply, or status:fail change:flaky tag: rule:"
        self.scenarios.prompt(Prompt("Filter:", self._set_filter, self.scenarios.filter, example, self._set_filter))

    @background("dialog")
    async def action_filter_by(self) -> None:
        self._to_the_list()
        counts = facet_counts(self.state, self.state.entries.values())
        choices = [Choice(word, word, plural(count, "scenario")) for word, count in counts.items()]
        if word := await Search("Filter by", choices).answer(self.app):
            kept = (old for old in self.scenarios.filter.split() if not old.startswith(word.partition(":")[0] + ":"))
            self._set_filter(" ".join([*kept, word]))

    def action_go_to_id(self) -> None:
        self._to_the_list()
        self.scenarios.prompt(Prompt("Go to:", self._go_to_id, example="an id such as SC-052, or just 52"))

    def _go_to_id(self, typed: str) -> None:
        """The id itself, else one that ends in that number, else one that holds the text."""
        wanted, ids = typed.lower(), self.state.entries
        tests: list[Callable[[str], bool]] = [
            lambda name: name.lower() == wanted,
            lambda name: (
                wanted.isdecimal() and name[len(name.rstrip("0123456789")) :].lstrip("0") == wanted.lstrip("0")
            ),
            lambda name: wanted in name.lower(),
        ]
        if name := next((name for test in tests for name in ids if typed and test(name)), None):
            self._show_scenario(name)
        elif typed:
            raise RookError(f"No scenario has the id `{typed}`. Press f to search by text.")

    def action_history(self) -> None:
        self.runs.tab = "History"
        self.go(self.runs)

    def action_compare(self) -> None:
        past, item = self.state.past, self.runs.rows.current
        alike = [run.id for run in past.runs if past.shown and run.kind == past.shown.run.kind]
        if past.shown is None or len(alike) < 2:
            raise RookError("A comparison needs two runs. Press r to start another.")
        shown = past.shown.run.id
        if self.lead is self.runs and isinstance(item, RunSummary) and item.id != shown:
            if item.id not in alike:
                raise RookError("A run cannot be compared with an audit. Choose another of the same kind.")
            other = item.id
        elif earlier := [run_id for run_id in alike if run_id < shown]:
            other = earlier[-1]
        else:
            raise RookError("No run came before this one. Press h, choose another, and press = there.")
        self.post_message(ViewRequested(View(max(shown, other), min(shown, other))))

    def action_agent_tab(self, name: str) -> None:
        if not self.state.cards:
            raise RookError("There is no agent yet. Press r to find one.")
        self.go(self.agents)
        self.evidence.tab = name
        self.go(self.evidence)
