"""The types that every stage shares. No I/O."""
