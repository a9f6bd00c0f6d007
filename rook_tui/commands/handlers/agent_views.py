from rook_tui.commands.agents import agent_view

__all__ = ["agent_view"]
