"""Commands."""

from rook_tui.commands.spec import Command

COMMANDS: tuple[Command, ...] = ()
