"""The keys that open an editor for what is under the cursor."""

from typing import TYPE_CHECKING

from textual.widget import Widget

from rook_tui.tui.actions.chosen import ChoosingPane
from rook_tui.tui.keys import SCENARIO, key
from rook_tui.tui.state.app_state import AppState

if TYPE_CHECKING:
    from rook_tui.tui.actions.editing import Editing

EDIT_KEYS = (
    key("e", "edit", "edit", "Edit the scenario", SCENARIO),
    key("D", "duplicate", "duplicate", "Write a new scenario from a copy of this one", SCENARIO),
    key("I", "carry_on", "carry on", "Carry this conversation on in a chat", SCENARIO),
)


def editors(widget: Widget, state: AppState) -> "Editing":
    from rook_tui.tui.actions.editing import Editing

    return Editing(widget, state)


class EditKeys(ChoosingPane):
    async def action_edit(self) -> None:
        if self.subject is None and self.state.rules and self.state.rules.problem:
            await editors(self, self.state).rule()
        else:
            await editors(self, self.state).edit_scenario(self.one())

    async def action_duplicate(self) -> None:
        await editors(self, self.state).duplicate(self.one())

    async def action_carry_on(self) -> None:
        await editors(self, self.state).chat(self.one())

    async def action_rule_edit(self) -> None:
        await editors(self, self.state).rule(self.subject)
