"""How commands and front ends put a step into words."""

from rook_tui.text.next_steps import COMMAND_BAR, SHELL, explained, with_step

__all__ = ["COMMAND_BAR", "SHELL", "explained", "with_step"]
