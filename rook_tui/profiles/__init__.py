"""Adding, testing and repairing the profiles that say how to reach an agent, and the MCP servers that they use."""
