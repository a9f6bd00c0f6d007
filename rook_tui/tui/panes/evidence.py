"""Pane 4: the details of whatever is chosen in the pane that leads."""

from collections.abc import Callable, Iterator
from copy import copy
from importlib import import_module
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult

from rook_tui.commands.views import text
from rook_tui.domain.report import Cluster
from rook_tui.text.strings import one_line
from rook_tui.tui import theme
from rook_tui.tui.pages import parts
from rook_tui.tui.pages.case import Case
from rook_tui.tui.panes.base import Pane, RunRef
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.suite import Card, Entry
from rook_tui.tui.widgets.line import Line, tabs
from rook_tui.tui.widgets.reader import Place, Reader

_CASE_PAGES = {
    "Criteria": "criteria:criteria",
    "Exchange": "record:exchange",
    "Calls": "record:calls",
    "Effects": "record:effects",
    "History": "changes:history",
}
_AGENT_TABS = ("Agent", "Trends", "Coverage")
_MEMBERS_LISTED = 200


class EvidencePane(Pane):
    SCOPED_CSS = False
    HEADING = "4 Evidence"
    DEFAULT_CSS = """
    EvidencePane { height: 1fr; padding-left: 1; }
    .-tall EvidencePane > Line { margin-bottom: 1; }
    """

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "evidence")
        self.subject: object = None
        self.unfolded = False
        self.reader, self._strip = Reader(), Line()
        self.reader.on_drawn = self.sync
        self._chosen: dict[tuple[str, ...], str] = {}
        self._about: object = None
        self._page: tuple[str, tuple[Any, ...]] = ("", ())

    def compose(self) -> ComposeResult:
        yield self._strip
        yield self.reader

    @property
    def tabs(self) -> tuple[str, ...]:
        if isinstance(self.subject, Entry):
            return ("Diff", *list(_CASE_PAGES)[:-1]) if self.state.past.view.against else tuple(_CASE_PAGES)
        return _AGENT_TABS if isinstance(self.subject, Card) else ()

    @property
    def tab(self) -> str:
        return self._chosen.get(self.tabs, next(iter(self.tabs), ""))

    def open_tab(self, name: str) -> None:
        self._chosen[self.tabs] = name

    def step(self, count: int, pages: bool) -> None:
        self.reader.step(count, pages)

    def on_line_chosen(self, message: Line.Chosen) -> None:
        message.stop()
        self.open_tab(message.choice)
        self.sync()

    def on_resize(self) -> None:
        self.sync()

    def sync(self) -> None:
        title, name, arguments = self._describe()
        self._strip.display = bool(self.tabs)
        self._strip.show(tabs(self.tabs, self.tab, tight=self.size.width < 48))
        reader = self.reader
        found = f"{reader.match + 1} of {len(reader.matches)}" if reader.matches else "no match"
        self.frame([title], text(f"{reader.needle}: {found}", theme.CODE) if reader.needle else "")
        if (name, arguments) != self._page:
            about = (name, self.subject.store if isinstance(self.subject, Card) else getattr(self.subject, "id", None))
            place: Place = "stay" if about == self._about else "quote" if name.startswith("record:") else "top"
            self._page, self._about = (name, arguments), about
            reader.show(lambda: Group(*_page(name)(*arguments)), place)

    def _describe(self) -> tuple[Text, str, tuple[Any, ...]]:
        """The title, the page, and all that the page depends on."""
        state, subject = self.state, self.subject
        if isinstance(subject, Card):
            suite = state.suite if state.card and state.card.store == subject.store else None
            pages = {
                "Agent": ("agent:overview", (subject, self.unfolded)),
                "Trends": ("agent:trends", (subject, state.past)),
                "Coverage": ("agent:coverage", (subject, state.past, suite)),
            }
            return text(one_line(subject.agent.name)), *pages[self.tab]
        if isinstance(subject, Entry) and state.card:
            case = self.case_of(subject)
            return _case_title(case), _CASE_PAGES.get(self.tab, "changes:side_by_side"), (case,)
        if isinstance(subject, Cluster):
            labels = [
                found.row.title if (found := state.finding(each)) else ""
                for each in subject.scenario_ids[:_MEMBERS_LISTED]
            ]
            return Text("one cause"), "summary:cluster", (subject, labels, self.unfolded)
        if isinstance(subject, RunRef) and state.card:
            return text(f"run {one_line(state.past.name_of(subject.id))}"), "summary:run", (state.store, subject.id)
        if state.cards is None or state.live or state.step or (state.card and state.suite is None) or state.entries():
            return Text(), "summary:nothing", ()
        return Text(), "summary:welcome", (bool(state.cards), bool(state.card), bool(state.card and state.card.profile))

    def case_of(self, entry: Entry) -> Case:
        state, live = self.state, self.state.streaming
        waiting = state.is_waiting(entry.id)
        lane = copy(live.lane_of(entry.id)) if live and waiting else None
        found, held = state.finding(entry.id), state.standing(entry.id)
        return Case(state.store, entry, found, held, state.staleness(entry), waiting, lane, state.past, self.unfolded)


def _page(name: str) -> Callable[..., Iterator[RenderableType]]:
    """Imported in the reader's thread, so that the first paint waits for none of them."""
    module, function = name.split(":")
    page: Callable[..., Iterator[RenderableType]] = getattr(import_module(f"rook_tui.tui.pages.{module}"), function)
    return page


def _case_title(case: Case) -> Text:
    name = text(one_line(case.entry.id, 24) + " ")
    if case.lane or case.finding is None:
        return Text.assemble(name, ("running", theme.ACCENT) if case.lane else "")
    row = case.finding.row
    facts = [
        text(f"{row.status.glyph} {row.status}", parts.TONES[row.status]),
        text("compromised", theme.BAD) if row.compromised else None,
        parts.change(row.change) if row.change else None,
    ]
    return Text.assemble(name, parts.dotted(facts))
