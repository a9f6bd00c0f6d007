"""Keys that several panes share, as base classes. Each acts on its own pane's subject."""
