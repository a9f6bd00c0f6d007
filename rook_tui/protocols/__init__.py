"""Finding the reply, the calls, the usage and the conversation in whatever an agent answers."""
