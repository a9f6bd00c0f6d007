"""The workspace and the user's home, as plain files."""
