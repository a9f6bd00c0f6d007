from rook_tui.commands.ask.command import interpret

__all__ = ["interpret"]
