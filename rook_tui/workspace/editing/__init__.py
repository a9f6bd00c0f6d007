"""What the app's editors do besides drawing: checking text, turning forms into YAML, and saving without loss."""
