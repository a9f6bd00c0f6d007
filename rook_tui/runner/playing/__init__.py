"""Playing the model: what Rook answers in its place, from a scenario's script or to learn what the agent offers."""
