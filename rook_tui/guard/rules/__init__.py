"""What is destructive. Each rule looks at one command, with every wrapper already taken off."""
