"""Turning a sentence into a command."""
