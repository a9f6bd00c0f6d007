"""Calling a model from any provider: the client, the tool loop, the cache and the budget."""
