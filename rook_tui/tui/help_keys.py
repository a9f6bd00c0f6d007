"""Finding a key: the footer, the help and the palette. All three read what the widgets declare."""

from typing import ClassVar

from rich.console import Group
from textual.binding import Binding, BindingType
from textual.dom import DOMNode

from rook_tui.commands.catalog import COMMANDS
from rook_tui.commands.spec import Command
from rook_tui.errors import RookError
from rook_tui.tui.bar.status import badges, key_hints
from rook_tui.tui.dialogs.pager import Pager
from rook_tui.tui.dialogs.picker import Choice, Search
from rook_tui.tui.keys import APP, LOOK, declared_keys, key
from rook_tui.tui.pages.help import keys_and_legend
from rook_tui.tui.pane import ListPane, Pane
from rook_tui.tui.run_keys import RunKeys
from rook_tui.tui.workers import background


class HelpKeys(RunKeys):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("L", "log", "log", "Show everything that commands have said", LOOK),
        key("question_mark", "help", "help", "List the keys, and what the signs mean", APP),
        key("ctrl+p", "palette", "palette", "Search every key and command", APP),
    ]
    _footer_was_for: object = None

    def show_footer(self) -> None:
        """The keys of the pane that has the focus, for what is under its cursor."""
        pane, names, shown = self.panes.current, self._footer_keys(), badges(self.state)
        enter = self.panes.check_action("follow", ()), isinstance(pane, ListPane) and pane.uses_enter
        # Asking Textual for the active bindings costs milliseconds, so it is asked only when they may differ.
        depends_on = names, pane, type(pane.subject), enter, self.state.activity.mode, shown, self.size
        if pane is self.focused and depends_on != self._footer_was_for:
            self._footer_was_for, active = depends_on, self.active_bindings
            bindings = [active[name].binding for name in names if name in active]
            self.bar.badges.show(shown, layout=True)
            self.bar.hints.show(key_hints(bindings, self.size.width - 3 - shown.cell_len))

    def _footer_keys(self) -> list[str]:
        panes, state = self.panes, self.state
        names = list(panes.current.footer_keys())
        if panes.single and panes.current in (panes.scenarios, panes.evidence):
            names.insert(0, "enter" if panes.current is panes.scenarios else "escape")
        if state.activity.mode:
            names = ["p", "ctrl+c", *names]
        elif state.activity.step:
            names = ["ctrl+c", *names]
        elif state.resumable:
            names = ["p", *names, "r"]
        else:
            names = [*names, "r"] if state.past.shown else ["r", *names]
        return list(dict.fromkeys([*names, *(["f"] if state.entries else []), "slash", "question_mark"]))

    def declared_keys(self) -> dict[Binding, DOMNode]:
        """Every key, with its widget. Of several panes that share a key, the one with the focus has it."""
        owners: dict[Binding, DOMNode] = {}
        for widget in (self.panes.scenarios, self.panes, *self.panes.all, self):
            for binding in declared_keys(widget):
                owners.setdefault(binding, widget)
        return owners | dict.fromkeys(declared_keys(self.panes.current), self.panes.current)

    @background("dialog")
    async def action_log(self) -> None:
        if not (entries := list(self.status.transcript)):
            raise RookError("Nothing has been said yet.")
        if await Pager("Log", lambda: Group(*entries), "end", passed_on=["slash"]).answer(self.app):
            self.action_command()

    @background("dialog")
    async def action_help(self) -> None:
        bindings = list(self.declared_keys())
        await Pager("Keys and signs", lambda: Group(*keys_and_legend(bindings))).answer(self.app)

    @background("dialog")
    async def action_palette(self) -> None:
        owners = self.declared_keys()
        choices: list[Choice[Binding | Command]] = [
            Choice(binding, binding.description, binding.tooltip, binding.key_display or "") for binding in owners
        ]
        choices += [Choice(known, f"/{known.name}", known.summary) for known in COMMANDS.values() if known.slash]
        found = await Search("Keys and commands", choices).answer(self.app)
        if isinstance(found, Binding):
            if isinstance(owner := owners[found], Pane):
                self.panes.go(owner)
            if not await self.app.run_action(found.action, owner):
                raise RookError(f"“{found.tooltip}” does not apply to what is under the cursor.")
        elif found:
            self.action_command(f"{found.name} ")
