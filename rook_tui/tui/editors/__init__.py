"""Screens for writing in place. Each takes stores and a session, and is dismissed with what it did."""
