"""What a person made of a failure. It never changes the verdict."""

from typing import Literal, NamedTuple

from pydantic import Field

from rook_tui.domain.base import Authored, Keyword, Many
from rook_tui.domain.report import Row
from rook_tui.domain.verdict import Status

Action = Literal["confirm", "dispute", "accept", "clear"]
State = Literal["confirmed", "disputed", "accepted"]
STATES: dict[str, State] = {"confirm": "confirmed", "dispute": "disputed", "accept": "accepted"}


class Mark(Authored):
    state: Keyword[State]
    note: str = ""
    at: str = ""
    run_id: str = ""
    definition: str = ""
    """The scenario's definition when it was marked. A mark written without one holds for any."""
    failing: Many[str] = Field(default_factory=list)

    def lapsed(self, row: Row) -> str | None:
        """Why the mark does not speak for this result, if it does not."""
        if self.definition and self.definition != row.definition:
            return "the scenario has changed"
        if self.failing and row.status is Status.FAIL and not set(row.failing) <= set(self.failing):
            return "it now fails in another way"
        return None


class Standing(NamedTuple):
    """A mark, held against one result."""

    mark: Mark
    lapsed: str | None = None

    @property
    def state(self) -> State | None:
        """None once it has lapsed: the failure is untriaged again."""
        return None if self.lapsed else self.mark.state

    @property
    def label(self) -> str:
        return f"was {self.mark.state}, but {self.lapsed}" if self.lapsed else self.mark.state
