"""Source to agents, by reading alone."""
