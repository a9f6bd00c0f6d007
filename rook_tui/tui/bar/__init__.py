"""The bottom of the screen: messages, hints and the command bar."""
