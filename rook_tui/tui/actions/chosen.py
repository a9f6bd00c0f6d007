"""Which scenarios a key is meant for."""

from rook_tui.errors import RookError
from rook_tui.tui.pane import Pane
from rook_tui.tui.state.outline import Group
from rook_tui.tui.state.suite import Entry


class ChoosingPane(Pane):
    @property
    def under_cursor(self) -> list[str]:
        """The scenario, or those of the group."""
        if isinstance(self.subject, Group):
            return list(self.subject.ids)
        return [self.subject.id] if isinstance(self.subject, Entry) else []

    def several(self) -> list[str]:
        """The marked scenarios, else those under the cursor."""
        marked = [name for name in self.state.entries if name in self.picked] if self.picked else []
        return marked or self._or_say_so(self.under_cursor)

    def one(self) -> Entry:
        """The row under the cursor, or the first of its group."""
        return self.state.entry(self._or_say_so(self.under_cursor)[0])

    @staticmethod
    def _or_say_so(ids: list[str]) -> list[str]:
        if not ids:
            raise RookError("Choose a scenario, or a group of them, in pane 2 first.")
        return ids
