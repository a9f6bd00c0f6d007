"""Source code as values: one reader per language, one resolver for both."""
