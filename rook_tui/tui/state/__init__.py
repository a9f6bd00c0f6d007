"""What the panes show, apart from how they show it."""
