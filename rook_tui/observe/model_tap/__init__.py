"""The model tap: Rook between an agent and its model API."""
