"""The first run: what was found, how it would be called, and its rules, on one screen. One key then runs it."""

import asyncio
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from typing import Any, ClassVar, NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from rook_tui.commands.views import text
from rook_tui.domain.rule import Rule, Sentence
from rook_tui.errors import RookError
from rook_tui.profiles.add import Added
from rook_tui.profiles.importing.curl import is_curl
from rook_tui.runner.consent import is_paid
from rook_tui.session import Session
from rook_tui.text.strings import one_line, plural
from rook_tui.tui import theme
from rook_tui.tui.dialogs.pager import Pager
from rook_tui.tui.editors.base import EditorScreen, Prose
from rook_tui.tui.editors.document import DocumentEditor
from rook_tui.tui.editors.fields import LineList
from rook_tui.tui.editors.profile import AddProfileScreen, ProfileEditor
from rook_tui.tui.editors.rule import RuleEditor
from rook_tui.tui.editors.tools import ToolsEditor
from rook_tui.tui.pages.help import first_run_keys
from rook_tui.tui.parts import bullet, muted
from rook_tui.workspace.editing.documents import rules_file
from rook_tui.workspace.editing.rules import RuleDocument
from rook_tui.workspace.first_run import FirstRun, Proposal

_STATUSES = {"enforced": ("[x] ", theme.GOOD), "proposed": ("[?] ", theme.UNSURE), "off": ("[ ] ", theme.MUTED)}
_NO_WAY = "Its source does not show how to call it. Press P to say how, or paste a curl here."
_PLAYS_MODEL = (
    "Rook answers in the model's place, with no key, and makes the calls that the rules forbid, to see which rules "
    "the code keeps. The profile gets `taps: {model: true}`."
)
_NO_AGENT = """
Rook can test any agent that it can call. Paste a curl that reaches yours here, or press P to give a command, \
an address or a Python object.

To see what Rook does first, press d: it tests a sample agent in a scratch folder, with no key."""


class Ready(NamedTuple):
    """The workspace is made, and is to be run."""

    granted: frozenset[str]
    """The keys of the questions that the user has answered with yes."""
    plays_model: bool = False


class Instead(Enum):
    DEMO = auto()
    COMMAND = auto()


class FirstRunScreen(EditorScreen[Ready | Added | Instead]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "accept"),
        Binding("space", "toggle_rule"),
        Binding("e", "edit_rule"),
        Binding("n", "new_rule"),
        Binding("a", "next_agent"),
        Binding("p", "next_profile"),
        Binding("E", "edit_profile"),
        Binding("P", "add_profile"),
        Binding("W", "tools"),
        Binding("m", "play_model"),
        Binding("d", "demo", priority=True),
        Binding("slash", "command", priority=True),
        Binding("question_mark", "help"),
        Binding("q", "close"),
    ]
    AUTO_FOCUS = "LineList"
    DEFAULT_CSS = """
    FirstRunScreen #found { height: auto; }
    FirstRunScreen #found Prose { max-height: 3; }
    FirstRunScreen.-tall #found Prose, FirstRunScreen.-nothing #found Prose { max-height: 14; }
    FirstRunScreen #way { height: auto; max-height: 62%; scrollbar-size-vertical: 1; }
    FirstRunScreen #rules, FirstRunScreen LineList { height: 1fr; max-height: 100%; }
    FirstRunScreen #rules Prose { max-height: 2; }
    FirstRunScreen.-tall #way, FirstRunScreen.-tall #rules { margin-top: 1; }
    FirstRunScreen.-nothing #way, FirstRunScreen.-nothing #rules { display: none; }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session, f"First run in {session.workspace.root.name}")
        self._first = FirstRun(session)
        self.proposal: Proposal | None = None
        self._items: list[Rule | Sentence] = []
        self._found, self._details, self._reading = Prose(muted("Reading the source…")), Static(), Prose()
        self.rules = LineList()
        self._way = VerticalScroll(self._details, id="way", classes="editor-panel")
        self._review = Vertical(self.rules, self._reading, id="rules", classes="editor-panel")
        self._one_change_at_a_time = asyncio.Lock()
        self.add_class("-nothing")

    def body(self) -> ComposeResult:
        yield from (Vertical(self._found, id="found"), self._way, self._review)

    def keys(self) -> list[tuple[str, str]]:
        if not self.proposal:
            return [("P", "say how to call it"), ("d", "demo"), ("/", "command"), ("esc", "close")]
        start = ("r", "agree and run") if self.proposal.profile else ("P", "say how to call it")
        rules = [("space", "rule on/off"), ("e", "edit rule"), ("W", "tools"), ("n", "new rule")]
        return [start, *rules[:2], ("?", "keys"), *rules[2:], ("d", "demo"), ("/", "command"), ("esc", "later")]

    def on_mount(self) -> None:
        async def look() -> None:
            try:
                await self._first.find_agents()
            except RookError as error:
                self._found.show(Text.assemble(text(error.message), "\n", _NO_AGENT))
            else:
                await self._propose(self._first.agent_ids[0])
                self.set_focus(self.rules)

        self.work(look, "look")

    async def _propose(self, agent_id: str) -> None:
        proposal = self.proposal = await self._first.propose(agent_id)
        self.remove_class("-nothing")
        self._found.show(Text("\n").join(_found(proposal, self._first.agent_ids)))
        self._details.update(Group(*_way(proposal, plays_model=self._first.plays_model)))
        ways, chosen = proposal.profile_ids, proposal.store.profiles.active_id()
        keys = [("p", f"next of {len(ways)}")] if ways[1:] else []
        keys += [("E", "edit"), ("P", "add")] if ways else []
        if proposal.can_play_model:
            keys.append(("m", "use its own model" if self._first.plays_model else "no key? Rook plays its model"))
        self._way.border_title = _titled(f"Calling it: {chosen}" if chosen else "Calling it", keys)
        book, later = proposal.rules, self._items[self.rules.highlighted or 0 :]
        self._items = [*(rule for rule in book.with_built_in if not rule.is_built_in), *book.unread]
        self._items += [rule for rule in book.with_built_in if rule.is_built_in]
        unread = f", {plural(len(book.unread), 'sentence')} not checked" if book.unread else ""
        self._review.border_title = Text(f"Rules to review: {len(book.enforced):,} enforced{unread}")
        self.rules.show([_line(item) for item in self._items])
        if later and isinstance(later[0], Sentence):
            # A sentence that was typed in has moved up among the rules, so the next one is due.
            due = (self._items.index(item) for item in later if item in self._items)
            self.rules.highlighted = next(due, self.rules.highlighted)
        self.on_option_list_option_highlighted()
        self.show_keys()

    @property
    def _item(self) -> Rule | Sentence | None:
        return self._items[self.rules.highlighted] if self._items and self.rules.highlighted is not None else None

    def on_option_list_option_highlighted(self) -> None:
        item = self._item
        if isinstance(item, Rule):
            note = " A breach is listed, and fails nothing." if item.status == "proposed" else ""
            reading = "Built in, for every agent." if item.is_built_in else one_line(item.reading, 400)
            self._reading.show(Text.assemble(muted("Checks: "), (reading, theme.CODE), muted(note)))
        else:
            waits = self.proposal and self.proposal.awaits_servers
            again = " It tries again once the MCP servers have listed their tools." if waits else ""
            self._reading.show(muted(f"Rook could not read this as a rule; e types it in.{again}" if item else ""))

    def on_option_list_option_selected(self) -> None:
        self.action_edit_rule()

    def _change(self, change: Callable[[Proposal], Screen[Any] | str | None]) -> None:
        """`change` returns a screen to open, or the agent to go on to. The proposal is then read again."""

        async def apply() -> None:
            async with self._one_change_at_a_time:
                if proposal := self.proposal:
                    self.say("")
                    made = change(proposal)
                    if isinstance(made, Screen):
                        await self.app.push_screen_wait(made)
                    await self._propose(made if isinstance(made, str) else proposal.agent.id)

        if not self.is_working("accept"):
            self.work(apply, "change", exclusive=False)

    def action_toggle_rule(self) -> None:
        def toggle(proposal: Proposal) -> None:
            if isinstance(item, Rule) and (rule := proposal.rules.get(item.id)):
                proposal.store.rules.set_status([rule.id], "off" if rule.status == "enforced" else "enforced")

        if isinstance(item := self._item, Sentence):
            self.action_edit_rule()
        else:
            self._change(toggle)

    def action_edit_rule(self) -> None:
        self._change(partial(self._rule_editor, self._item))

    def action_new_rule(self) -> None:
        self._change(partial(self._rule_editor, None))

    def _rule_editor(self, item: Rule | Sentence | None, proposal: Proposal) -> Screen[Any]:
        session, store = self._first.session, proposal.store
        try:
            store.rules.load(proposal.agent)
        except RookError:
            return DocumentEditor(session, rules_file(store), can_run=False)
        document = RuleDocument(store, item.id) if isinstance(item, Rule) else RuleDocument(store, None, item)
        return RuleEditor(session, document, can_run=False)

    def action_next_agent(self) -> None:
        self._change(lambda proposal: _after(proposal.agent.id, self._first.agent_ids))

    def action_next_profile(self) -> None:
        def choose(proposal: Proposal) -> None:
            if chosen := proposal.store.profiles.active_id():
                proposal.store.profiles.use(_after(chosen, proposal.profile_ids))

        self._change(choose)

    def action_edit_profile(self) -> None:
        def editor(proposal: Proposal) -> Screen[Any]:
            session, store = self._first.session, proposal.store
            if chosen := store.profiles.active_id():
                return ProfileEditor(session, store, chosen)
            return AddProfileScreen(session, store, test=False)

        self._change(editor)

    def action_play_model(self) -> None:
        def toggle(proposal: Proposal) -> None:
            self._first.plays_model = proposal.can_play_model and not self._first.plays_model

        self._change(toggle)

    def action_tools(self) -> None:
        self._change(lambda proposal: ToolsEditor(self._first.session, proposal.store, can_run=False))

    def action_add_profile(self, pasted: str = "") -> None:
        async def add_with_an_agent() -> None:
            if added := await self.app.push_screen_wait(AddProfileScreen(self.session, None, pasted)):
                self.leave(added)

        if self.proposal:
            self._change(lambda proposal: AddProfileScreen(self._first.session, proposal.store, pasted, test=False))
        elif not self.is_working("add"):
            self.work(add_with_an_agent, "add")

    def on_paste(self, event: events.Paste) -> None:
        if is_curl(event.text):
            self.action_add_profile(event.text)
        else:
            self.say("Only a curl can be pasted here. Press P for the other ways.", theme.UNSURE)

    def action_help(self) -> None:
        pager = Pager("Keys of the first run", first_run_keys)
        self.work(partial(pager.answer, self.app), "help")

    def action_demo(self) -> None:
        self.leave(Instead.DEMO)

    def action_command(self) -> None:
        self.leave(Instead.COMMAND)

    def action_accept(self) -> None:
        async def accept(proposal: Proposal, has_read_it: bool) -> None:
            async with self._one_change_at_a_time:
                # A key that was pressed just before this one may have changed what would be called.
                latest = self.proposal or proposal
                self.say("Writing scenarios…", theme.ACCENT)
                try:
                    await self._first.accept(latest, has_read_it=has_read_it and latest.details == proposal.details)
                except RookError:
                    await self._propose(latest.agent.id)
                    raise
                self.leave(Ready(frozenset(self.session.granted), self._first.plays_model and latest.can_play_model))

        proposal = self.proposal
        if proposal is None or self.is_working("accept"):
            return
        if proposal.profile is None:
            self.action_edit_profile()
        else:
            # What does not fit, and was not scrolled to, is asked about in a dialog of its own.
            is_in_sight = bool(self._way.size.height) and self._way.scroll_offset.y >= self._way.max_scroll_y
            self.work(partial(accept, proposal, is_in_sight), "accept")


def _after(name: str, names: list[str]) -> str:
    return names[(names.index(name) + 1) % len(names)]


def _titled(title: str, keys: list[tuple[str, str]]) -> Text:
    named = (Text.assemble((key, f"bold {theme.ACCENT}"), f" {label}") for key, label in keys)
    return Text("   ").join([Text(one_line(title)), *named])


def _found(proposal: Proposal, agent_ids: list[str]) -> Iterator[Text]:
    agent = proposal.agent
    place = muted(f"  {one_line(agent.file or '', 40)}")
    others = f" next of {len(agent_ids)} agents"
    more = Text.assemble(("  a", f"bold {theme.ACCENT}"), muted(others)) if agent_ids[1:] else ""
    yield Text.assemble("Found ", text(one_line(agent.name, 40), "bold"), more, place)
    for label, tone, tools in (
        ("◆ Writes ", theme.SPECIAL, agent.write_tools),
        ("▸ Reads  ", theme.MUTED, [tool for tool in agent.tools if not tool.write]),
    ):
        if tools:
            yield Text.assemble((label, tone), one_line(", ".join(tool.name for tool in tools), 400))
    if not agent.tools:
        yield muted("Its source shows no tools.")


def _way(proposal: Proposal, *, plays_model: bool) -> Iterator[RenderableType]:
    yield from (text(f"✗ {problem}", theme.BAD) for problem in proposal.problems)
    if not proposal.profile_ids:
        yield text(_NO_WAY, theme.UNSURE)
    if plays_model and proposal.can_play_model:
        yield bullet(text("m", theme.ACCENT), text(_PLAYS_MODEL, "bold"))
    yield from (bullet(muted("•"), detail) for detail in proposal.details)
    if proposal.profile:
        tone = f"bold {theme.UNSURE}" if is_paid(proposal.profile) else ""
        yield bullet(text("$", tone or theme.MUTED), text(proposal.cost, tone))


def _line(item: Rule | Sentence) -> Text:
    if isinstance(item, Sentence):
        return Text.assemble((" –  ", theme.MUTED), one_line(item.text, 300), muted(f"  {one_line(item.source)}"))
    words = text(one_line(item.words, 300), theme.MUTED if item.status == "off" else "")
    return Text.assemble(_STATUSES[item.status], words, muted(f"  {one_line(item.id)}  {one_line(item.source)}"))
