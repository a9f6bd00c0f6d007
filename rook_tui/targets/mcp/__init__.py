"""Reaching MCP servers, as the agent under test and for probes."""
