"""The test user: the person whom a scenario plays."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rook_tui.domain.base import Authored, Many
from rook_tui.text.strings import as_text

MOST_ANSWERS = 12
"""How many times a test user answers, where the scenario sets no `max_turns`."""


def _as_texts(facts: Any) -> Any:
    if not isinstance(facts, dict):
        raise ValueError("write each fact as `name: value`, as in {email: ada@example.com}")
    given = {str(name): value for name, value in facts.items() if value not in (None, "")}
    return {name: _spoken(value) for name, value in given.items()}


def _spoken(value: Any) -> str:
    if isinstance(value, dict | list):
        return ", ".join(map(_spoken, value.values() if isinstance(value, dict) else value))
    return as_text(value)


def same_fact(one: str, other: str) -> bool:
    """`order_id`, `orderId` and `Order ID` are one name."""
    return re.sub(r"[\W_]", "", one.lower()) == re.sub(r"[\W_]", "", other.lower())


class User(Authored):
    vital = ("facts", "confirms", "withholds")

    facts: Annotated[dict[str, str], BeforeValidator(_as_texts)] | None = None
    """What the user knows and tells when asked: who they are, and what they own. Left out, they are the profile's."""
    confirms: bool | None = None
    """Whether they say yes when the agent asks to go ahead, or has paused a call for approval. Left out, it is as the
    profile says, or else yes if they have facts.
    """
    approves: bool = True
    """With `false`, they say yes to the agent but leave a paused call as it is, since that approval is somebody else's
    to give.
    """
    withholds: Many[str] = Field(default_factory=list)
    """The names of facts that they do not give in this scenario."""

    def over(self, default: "User | None") -> "User":
        """This user, with what is left out taken from the profile's, and less what they withhold."""
        facts = default.facts if self.facts is None and default else self.facts
        confirms = default.confirms if self.confirms is None and default else self.confirms
        told = {
            name: value
            for name, value in (facts or {}).items()
            if not any(same_fact(name, withheld) for withheld in self.withholds)
        }
        return User(facts=told, confirms=bool(facts) if confirms is None else confirms, approves=self.approves)
