"""Making a profile from a curl, a command line, a form or an MCP tool."""
