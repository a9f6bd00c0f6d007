"""What the engine asks the user. Each front end implements `Asker`."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal, Protocol


class Answer(Enum):
    NO = "no"
    ONCE = "once"
    ALWAYS = "always"


@dataclass(frozen=True, slots=True)
class Question:
    kind: Literal["target", "server", "tool", "plan", "cost", "confirm"]
    """`--yes` answers every kind but `tool`: a judge or a probe calling a tool that may write."""
    title: str
    details: tuple[str, ...] = ()
    shape: str = ""
    """The call shape that an `--allow` rule is matched against, such as `notes.read_page`."""
    key: str = ""
    """What `ALWAYS` is stored under. Without it, that answer is not offered."""
    former_key: str = ""
    """What an earlier release stored the same answer under."""
    by_name: bool = False
    """`--yes` does not answer it, and an `--allow` rule does only if it begins as the shape does, as in `file:`."""


class Asker(Protocol):
    @property
    def interactive(self) -> bool:
        """Whether anybody is there. If not, neither method is called."""

    async def ask(self, question: Question) -> Answer: ...

    async def read(self, prompt: str, *, secret: bool = False, multiline: bool = False) -> str | None:
        """Text from the user, or None if they backed out."""
