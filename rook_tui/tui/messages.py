"""What any widget may tell the main screen. A message that only one widget sends is declared in that widget."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rich.console import RenderableType
from textual.message import Message

Part = Literal["agents", "suite", "past", "marks", "rules", "approvals", "spend"]
"""What the loader reads as one."""


class Undo(NamedTuple):
    what: str
    revert: Callable[[], object]
    """It is called in a thread."""
    parts: tuple[Part, ...]


@dataclass
class Said(Message):
    """For the line above the footer, and the log."""

    text: str
    tone: str = ""
    logged: RenderableType | None = None
    """More, for the log alone."""
    offer: Callable[[], object] | None = None
    """What `.` does next."""


@dataclass
class Failed(Message):
    """A key, a handler or a worker raised this. The nearest screen that has a line for news shows it."""

    error: BaseException


@dataclass
class CommandRequested(Message):
    words: Sequence[str]
    granted: frozenset[str] = frozenset()
    """The keys of questions that the user has already answered with yes."""


@dataclass
class ScenarioSaved(Message):
    """The cursor is to go to it, once the suite has been read again."""

    id: str


@dataclass
class FilesChanged(Message):
    """These parts are to be read again; with none named, all are."""

    parts: tuple[Part, ...] = ()
    undo: Undo | None = None
    shown: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once those parts have been read again, and the panes have them."""
