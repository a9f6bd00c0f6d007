"""Sharing a project through a git remote."""
