"""The Anthropic client, the tool loop, spend and budget."""
