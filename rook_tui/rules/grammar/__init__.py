"""A small, strict grammar. It reads a sentence only if it can account for every word."""
