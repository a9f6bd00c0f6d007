"""Conversations and traces that were recorded elsewhere: one module a format."""
