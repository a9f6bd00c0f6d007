"""What a model does during a run: playing the user, reading the agent's state, and judging."""
