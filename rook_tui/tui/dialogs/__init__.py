"""Screens that wait for an answer."""
