"""Judging conversations that were recorded elsewhere, by the rules alone."""
