"""One small recogniser for each way of building an agent."""
