"""The MCP tap: Rook between an agent and its MCP servers."""
