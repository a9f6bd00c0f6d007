"""Agent to scenarios."""
