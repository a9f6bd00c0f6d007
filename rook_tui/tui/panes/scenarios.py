"""Pane 2: the problems, all the scenarios, and the rules."""

from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.reactive import var

from rook_tui.commands.views import text
from rook_tui.domain.report import Enforcement
from rook_tui.domain.rule import Rule, Sentence
from rook_tui.errors import RookError
from rook_tui.text.strings import plural
from rook_tui.tui import theme
from rook_tui.tui.actions.subject import SubjectKeys
from rook_tui.tui.dialogs.picker import Choice, Menu
from rook_tui.tui.keys import LOOK, MOVE, key
from rook_tui.tui.pane import ListPane
from rook_tui.tui.panes import scenario_lines
from rook_tui.tui.parts import muted
from rook_tui.tui.state import outline
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.filters import narrowed
from rook_tui.tui.state.outline import Group
from rook_tui.tui.state.rules import Outcomes, enforcement, outcomes
from rook_tui.tui.state.suite import Entry
from rook_tui.tui.widgets.rows import Rows
from rook_tui.tui.workers import background

Item = Group | Entry | Rule | Sentence


class ScenariosPane(SubjectKeys, ListPane):
    HEADING = "2 Scenarios"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "enter", "fold", "Fold or unfold the group", MOVE),
        key("left", "set_open(False)", "fold", "Fold the group that the cursor is in", MOVE),
        key("right", "set_open(True)", "unfold", "Unfold the group", MOVE),
        key("minus", "fold_all", "fold all", "Fold every group, or unfold them all", MOVE),
        key("O", "choose_order", "sort", "Sort by id, title, result or time", LOOK),
        key("b", "choose_grouping", "group", "Group by cause, status, class, category, feature or tag", LOOK),
    ]
    DEFAULT_CSS = "ScenariosPane { height: 1fr; }"

    filter: var[str] = var("", init=False)
    order: var[str] = var("id", init=False)
    grouping: var[str] = var("nothing", init=False)
    """Of the All tab."""

    def __init__(self) -> None:
        super().__init__("scenarios")
        self.rows: Rows[Item] = Rows(self._draw, state=self._appearance)
        self.shown: Mapping[str, Entry] = {}
        """The scenarios that pass the filter."""
        self.touched = False
        """Until the user moves or acts, the cursor stays on the first problem."""
        self._groups: list[Group] = []
        self._folds: dict[str, bool] = {}
        self._open: set[str] = set()
        self._changes: dict[str, str] = {}
        self._outcomes: dict[str, Outcomes] = {}
        self._enforcement: dict[str, Enforcement] = {}

    @property
    def tabs(self) -> tuple[str, ...]:
        return "Problems", "All", "Rules"

    def compose(self) -> ComposeResult:
        yield self.rows

    @property
    def uses_enter(self) -> bool:
        return isinstance(self.subject, Group)

    def footer_keys(self) -> Sequence[str]:
        return [*(["enter"] if isinstance(self.subject, Group) else []), *super().footer_keys()]

    def watch_state(self, before: AppState, state: AppState) -> None:
        if state.past.view != before.past.view or state.store_if_any != before.store_if_any:
            self.start_afresh()
        sources = ("suite", "past", "findings", "marks", "cards", "rules", "replies")
        changed = {name for name in sources if getattr(state, name) is not getattr(before, name)}
        if changed or (state.live is None) != (before.live is None) or state.cards is None:
            self._arrange(redraw=changed != {"findings"})
        else:
            self.rows.update()
            self._show_frame()

    def watch_picked(self) -> None:
        self.rows.update()
        self._show_frame()

    def watch_tab(self) -> None:
        self._arrange()

    def watch_filter(self) -> None:
        before = self.rows.current
        self._arrange()
        if isinstance(before, Entry) and before.id not in self.shown:
            self._place(None, None)

    def watch_order(self) -> None:
        self._arrange()

    def watch_grouping(self) -> None:
        self._arrange()

    def several(self) -> list[str]:
        self.touched = True
        return super().several()

    def one(self) -> Entry:
        self.touched = True
        return super().one()

    def start_afresh(self) -> None:
        self.touched = False
        self._folds.clear()

    def cursor_moved(self) -> None:
        self.touched = True
        self.subject = self.rows.current
        self._show_frame()

    def in_list_order(self) -> list[str]:
        """The scenarios from top to bottom, those in folded groups too."""
        if self._groups and self.tab != "Rules":
            return list(dict.fromkeys(name for group in self._groups for name in group.ids))
        return list(self.shown)

    def go_to(self, scenario_id: str) -> None:
        if self.tab == "Rules":
            self.tab = "Problems"
        if scenario_id not in self.shown:
            self.filter = ""
        self.touched = True
        self._place(self.shown.get(scenario_id), self._group_at_cursor())

    def step_past(self, leaving: Collection[str]) -> None:
        """Keep the user's place in a group of problems that these scenarios are about to leave."""
        current, group = self.rows.current, self._group_at_cursor()
        if self.tab == "Problems" and group and isinstance(current, Entry) and current.id in leaving:
            at = group.ids.index(current.id)
            nearest = (name for name in (*group.ids[at:], *reversed(group.ids[:at])) if name not in leaving)
            self.go_to(next(nearest, current.id))

    def go_to_rule(self, rule_id: str) -> None:
        self.filter, self.tab, self.touched = "", "Rules", True
        self._place(self.state.rules.book.get(rule_id) if self.state.rules else None, None)

    def _group_at_cursor(self) -> Group | None:
        items = self.rows.items
        above = (items[at] for at in range(min(self.rows.index, len(items) - 1), -1, -1)) if self._groups else ()
        return next((item for item in above if isinstance(item, Group)), None)

    def _arrange(self, *, redraw: bool = True) -> None:
        state, current, within = self.state, self.rows.current, self._group_at_cursor()
        self.shown = outline.in_order(state, narrowed(state, state.entries, self.filter), self.order)
        self._changes = state.past.differences or outline.changes(state)
        if self.tab == "Rules":
            self._outcomes, self._enforcement = outcomes(state.findings), enforcement(state.findings)
            self._groups = [Group("unread", "unread", self._unread_title(), ())] if self._unread() else []
        elif self.tab == "Problems":
            self._groups = outline.problems(state, self.shown)
        else:
            self._groups = [] if self.grouping == "nothing" else outline.by_facet(state, self.shown, self.grouping)
        if isinstance(current, Entry) and current.path and current.id not in state.entries:
            # A file that an edit has broken, or fixed, is listed under another name.
            current = next((entry for entry in self.shown.values() if entry.path == current.path), current)
        self._place(current if self.touched else None, within, redraw=redraw)

    def _place(self, item: Item | None, within: Group | None, *, redraw: bool = True) -> None:
        """Lay the rows out with the cursor on `item`, in the group `within` if it is still there."""
        groups = self._groups
        at_first = {group.key for group in groups} if self.filter else outline.open_at_first(groups)
        self._open = {group.key for group in groups if self._folds.get(group.key, group.key in at_first)}
        home = None
        if isinstance(item, Entry):
            holders = [group for group in groups if item.id in group.ids]
            same = (group for group in holders if within and group.key == within.key)
            home = next(same, None) or next((group for group in holders if group.key in self._open), None)
            if home := home or next(iter(holders), None):
                self._open.add(home.key)
                self._folds[home.key] = True
        items = self._items()
        self.rows.show(items, index=self._index_of(item, home, items), empty=self._when_empty(), afresh=redraw)
        self.subject = self.rows.current
        self._show_frame()

    def _items(self) -> list[Item]:
        if self.tab == "Rules":
            return [*self._rules(), *self._groups, *(self._unread() if "unread" in self._open else ())]
        return list(outline.flattened(self._groups, self.shown, self._open) if self._groups else self.shown.values())

    def _index_of(self, item: Item | None, home: Group | None, items: list[Item]) -> int | None:
        """None leaves the cursor on its line."""
        if isinstance(item, Entry) and home:
            return next(at for at, other in enumerate(items) if other is home) + 1 + home.ids.index(item.id)
        if item is not None:
            identity = _identity(item)
            found = (at for at, other in enumerate(items) if type(other) is type(item) and _identity(other) == identity)
            if (index := next(found, None)) is not None:
                return index
            if isinstance(item, Rule | Sentence) == (self.tab == "Rules"):
                return None
        return next((at for at, other in enumerate(items) if not isinstance(other, Group)), 0)

    def _matches(self, *texts: str) -> bool:
        return all(word in " ".join(texts).lower() for word in self.filter.lower().split())

    def _rules(self) -> list[Rule]:
        rules = self.state.rules
        listed = rules.book.with_built_in if rules and not rules.problem else []
        return [rule for rule in listed if self._matches(rule.id, rule.words, rule.reading, rule.status)]

    def _unread(self) -> list[Sentence]:
        unread = self.state.rules.book.unread if self.state.rules else []
        return [sentence for sentence in unread if self._matches(sentence.text)]

    def _unread_title(self) -> str:
        return f"{plural(len(self._unread()), 'sentence')} with no rule"

    def _when_empty(self) -> list[Text]:
        state = self.state
        if self.tab == "Rules" and state.rules and state.rules.problem:
            lines = ["rules.yaml cannot be read.", "Pane 4 says why."]
        elif self.filter and state.card:
            lines = ["Nothing matches.", "Esc clears the filter."]
        elif state.cards is None or (state.card and state.suite is None):
            lines = ["Reading…"]
        elif state.opened:
            lines = ["It has no results.", "Esc goes back."]
        else:
            lines = ["None yet.", "Press r to write some and run them.", "Or bring your own: /scenarios import"]
        return [*map(muted, lines)]

    def _show_frame(self) -> None:
        total = len(self.rows.items)
        facts = [
            text(f"filter: {self.filter}", theme.UNSURE) if self.filter else "",
            text(f"{len(self.picked):,} marked", theme.SPECIAL) if self.picked else "",
            "" if self.order == "id" else f"by {self.order}" if self.order == "title" else self.order,
            f"{self.rows.index + 1:,} of {total:,}" if total else "",
        ]
        self.frame(subtitle=Text(" · ").join(Text.assemble(fact) for fact in facts if fact))

    def _appearance(self, item: Item) -> object:
        """What can change in a row while a run goes on."""
        state = self.state
        if isinstance(item, Entry):
            name = item.id
            return name, state.finding(name), state.is_waiting(name), bool(state.attempt(name)), name in self.picked
        if isinstance(item, Group):
            return item.key, item.title, len(item.ids), item.key in self._open, self.picked
        return item, (self._outcomes.get(item.id), self._enforcement.get(item.id)) if isinstance(item, Rule) else None

    def _draw(self, item: Item, width: int) -> Text:
        if isinstance(item, Entry):
            indent, picked = "  " if self._groups else "", item.id in self.picked
            return scenario_lines.scenario(self.state, item, self._changes.get(item.id), picked, indent, width)
        if isinstance(item, Group):
            return scenario_lines.group(self.state, item, item.key in self._open, self.picked, width)
        if isinstance(item, Rule):
            return scenario_lines.rule(item, self._outcomes, self._enforcement.get(item.id), width)
        return scenario_lines.sentence(item, width)

    def action_enter(self) -> None:
        if isinstance(self.subject, Group):
            self.action_set_open(self.subject.key not in self._open)

    def action_set_open(self, is_open: bool) -> None:
        if (group := self._group_at_cursor()) is None:
            raise RookError("There is no group here. Press b to group the list.")
        self._folds[group.key], self.touched = is_open, True
        self._place(self.rows.current if is_open else group, group)

    def action_fold_all(self) -> None:
        if not self._groups:
            raise RookError("There is no group here. Press b to group the list.")
        self._folds, self.touched = dict.fromkeys((group.key for group in self._groups), not self._open), True
        self._place(self._group_at_cursor(), None)

    @background("dialog")
    async def action_choose_order(self) -> None:
        if order := await _menu("Sort by", list(outline.ORDERS), self.order).answer(self.app):
            self.touched, self.order = False, order

    @background("dialog")
    async def action_choose_grouping(self) -> None:
        now = "cause" if self.tab == "Problems" else self.grouping
        if grouping := await _menu("Group by", outline.GROUPINGS, now).answer(self.app):
            if grouping != "cause":
                self.grouping = grouping
            self.tab = "Problems" if grouping == "cause" else "All"


def _identity(item: Item) -> str:
    return item.key if isinstance(item, Group) else item.text if isinstance(item, Sentence) else item.id


def _menu(heading: str, names: Sequence[str], now: str) -> Menu[str]:
    numbered = enumerate(names, 1)
    return Menu(heading, [Choice(name, str(at), name, "now" if name == now else "", str(at)) for at, name in numbered])
