"""Judging what the agent's code let through while Rook played a fooled model."""
