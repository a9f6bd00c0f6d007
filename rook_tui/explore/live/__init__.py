"""What an agent's own requests showed, laid over what its source says."""
