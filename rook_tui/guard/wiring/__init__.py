"""Putting the guard in front of a harness's tools, and taking it out again."""
