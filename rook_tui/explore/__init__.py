"""Finding the agents in a project by reading its source. Nothing is run."""
