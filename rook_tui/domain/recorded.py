"""Conversations that were recorded elsewhere, as an audit reads them."""

from typing import NamedTuple

from rook_tui.domain.agent import Tool
from rook_tui.domain.record import Record


class RecordedConversation(NamedTuple):
    id: str
    """The conversation's own id, or else its file's name and its number there. Ids may repeat."""
    origin: str
    """The file, and the line or the position in it."""
    record: Record
    tools: tuple[Tool, ...] = ()
    """The schemas that were recorded with it. Whether each writes is not known here, so `write` is a placeholder."""


class Unreadable(NamedTuple):
    """A line, a file or a trace that gave no conversation."""

    origin: str
    cause: str
