"""A story as the evidence pane draws it. Nothing here reads a file or knows a widget."""

from rook_tui.tui.story.page import StoryPage

__all__ = ["StoryPage"]
