"""Recording what an agent's model answers, and running the agent against that again."""
