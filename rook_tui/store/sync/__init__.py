"""A project on a ref of its own in a git repository."""
