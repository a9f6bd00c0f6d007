"""Which taps a profile puts between the agent and its tools or its model."""

from rook_tui.domain.base import Authored


class Taps(Authored):
    mcp: bool | None = None
    """None: whenever Rook starts the agent and can hand it a configuration."""
