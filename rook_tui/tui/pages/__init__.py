"""What the fourth pane shows. Pages are built in a thread, so they may read files."""
