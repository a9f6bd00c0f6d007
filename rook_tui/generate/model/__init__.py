"""A model as author and as user: scenarios for the agent's domain, and the turns that no script holds."""
