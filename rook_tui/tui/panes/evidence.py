"""Pane 4: the details of whatever is under the cursor in the list that last had the focus."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

from rich import console
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.reactive import var

from rook_tui.commands.views import text
from rook_tui.domain.rule import Rule, Sentence
from rook_tui.errors import RookError
from rook_tui.text.strings import one_line
from rook_tui.tui import parts, theme
from rook_tui.tui.actions.subject import SubjectKeys
from rook_tui.tui.bar.bar import Prompt
from rook_tui.tui.handlers import reports_errors
from rook_tui.tui.keys import LOOK, key
from rook_tui.tui.pages import agent, case, changes, rules, summary
from rook_tui.tui.pane import Pane, RunRef
from rook_tui.tui.state.outline import Group
from rook_tui.tui.state.suite import Card, Entry
from rook_tui.tui.widgets.reader import Place, Reader

_MEMBERS_LISTED = 200


class Page(NamedTuple):
    title: Text
    about: object
    """The scroll position is kept for as long as this stays the same."""
    draw: Callable[..., Iterator[console.RenderableType]]
    arguments: tuple[Any, ...] = ()
    """All that it depends on."""
    place: Place = "top"


class EvidencePane(SubjectKeys):
    HEADING = "4 Evidence"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("f", "find", "find", "Search this page", LOOK),
        key("greater_than_sign", "match(1)", "next match", "Go to the next match", LOOK),
        key("less_than_sign", "match(-1)", "previous match", "Go to the previous match", LOOK),
    ]
    DEFAULT_CSS = "EvidencePane { height: 1fr; padding-left: 1; }"

    raw: var[bool] = var(False, init=False)
    unfolded: var[bool] = var(False, init=False)

    def __init__(self) -> None:
        super().__init__("evidence")
        self.reader = Reader()
        self._page = Page(Text(), None, summary.nothing)

    @property
    def tabs(self) -> tuple[str, ...]:
        if isinstance(self.subject, Entry) and self.state.past.view.against:
            return "Diff", "Story"
        return ("Agent", "Trends", "Coverage") if isinstance(self.subject, Card) else ()

    def compose(self) -> ComposeResult:
        yield self.reader

    def footer_keys(self) -> Sequence[str]:
        looking = (
            ["plus", "V", "f"] if isinstance(self.subject, Entry) else ["right_square_bracket"] if self.tabs else []
        )
        return [*(["greater_than_sign"] if self.reader.matches else []), *super().footer_keys(), *looking, "escape"]

    def action_step(self, count: int, pages: bool) -> None:
        self.reader.step(count, pages)

    def action_find(self) -> None:
        self.unfolded = True
        example = "then > and < go from match to match"
        self.prompt(Prompt("Find:", self.search, self.reader.needle, example, changed=self.search))

    def search(self, needle: str) -> None:
        self.reader.search(needle)
        self._show_frame()

    def action_match(self, count: int) -> None:
        if not self.reader.matches:
            raise RookError("There is no match to go to. Press f to search this page.")
        self.reader.next_match(count)
        self._show_frame()

    def on_mount(self) -> None:
        for name in (Pane.state, Pane.subject, Pane.tab, EvidencePane.raw, EvidencePane.unfolded):
            self.watch(self, name.name, self._show, init=False)

    def on_reader_drawn(self) -> None:
        self._show_frame()

    @reports_errors
    def _show(self) -> None:
        if self.tabs and self.tab not in self.tabs:
            self.set_reactive(Pane.tab, self.tabs[0])
        before, page = self._page, self._describe()
        self._page = page
        self._show_frame()
        if (page.draw, page.arguments) != (before.draw, before.arguments):
            same = (page.draw, page.about) == (before.draw, before.about)
            place: Place = page.place if not same else "end" if page.place == "end" and self.reader.at_end else "stay"
            self.reader.show(partial(_whole, page), place)

    def _show_frame(self) -> None:
        reader = self.reader
        found = f"{reader.match + 1} of {len(reader.matches)}" if reader.matches else "no match"
        facts = [
            text(f"{reader.needle}: {found}", theme.CODE) if reader.needle else None,
            "raw" if self.raw else None,
            "unfolded" if self.unfolded else None,
        ]
        self.frame([self._page.title], parts.dotted(facts))

    def _describe(self) -> Page:
        state, subject = self.state, self.subject
        if isinstance(subject, Card):
            return self._agent_page(subject)
        if state.card and isinstance(subject, Entry):
            return self._scenario_page(state.entry(subject.id))
        if state.card and isinstance(subject, Rule):
            outdated = bool(state.rules and state.rules.changed_since_run)
            title = text(f"rule {one_line(subject.id, 40)}")
            return Page(title, subject.id, rules.rule, (subject, state.store, state.findings, outdated))
        if isinstance(subject, Sentence):
            return Page(Text(), subject.text, rules.sentence, (subject,))
        if isinstance(subject, Group):
            members = [(state.entry(name), state.finding(name)) for name in subject.ids[:_MEMBERS_LISTED]]
            return Page(Text(), subject.key, summary.group, (subject, members, self.unfolded))
        if state.card and isinstance(subject, RunRef):
            title = text(one_line(state.past.name_of(subject.id)))
            return Page(title, subject, summary.run, (state.store, subject.id, state.latest))
        if state.rules and state.rules.problem:
            return Page(Text(), None, summary.problem, (state.rules.problem,))
        if (
            state.cards is None
            or state.live
            or state.activity.step
            or (state.card and not state.suite)
            or state.entries
        ):
            return Page(Text(), None, summary.nothing)
        steps_done = bool(state.cards), bool(state.card), bool(state.card and state.card.profile)
        return Page(Text(), None, summary.welcome, steps_done)

    def _agent_page(self, card: Card) -> Page:
        state, title = self.state, text(one_line(card.agent.name))
        if self.tab == "Trends":
            return Page(title, card.store, agent.trends, (card, state.latest))
        if self.tab == "Coverage":
            suite = state.suite if state.store_if_any == card.store else None
            return Page(title, card.store, agent.coverage, (card, state.latest, suite))
        return Page(title, card.store, agent.overview, (card, self.unfolded))

    def _scenario_page(self, entry: Entry) -> Page:
        state, name = self.state, entry.id
        finding, attempt = state.finding(name), state.attempt(name)
        title = text(one_line(name, 24) + " ")
        if attempt:
            title.append("● running", theme.ACCENT)
        elif finding:
            title.append(f"{finding.row.status.glyph} {finding.row.status}", parts.TONES[finding.row.status])
        if self.tabs and self.tab == "Diff":
            return Page(title, name, changes.side_by_side, (state.store, state.past, entry))
        shown = case.Case(
            store=state.store,
            entry=entry,
            finding=finding,
            standing=state.standing(name),
            stale=state.staleness(entry),
            waiting=state.is_waiting(name),
            attempt=attempt,
            past=state.past,
            raw=self.raw,
            unfolded=self.unfolded,
        )
        return Page(title, (name, attempt is None), case.story, (shown,), "end" if attempt else "quote")


def _whole(page: Page) -> console.RenderableType:
    return console.Group(*page.draw(*page.arguments))
