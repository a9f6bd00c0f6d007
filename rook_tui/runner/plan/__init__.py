"""Deciding what a run has to do: a new run, a resumed one, or the later phases of one that exists."""
