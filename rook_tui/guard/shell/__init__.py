"""From a line of shell to the commands that it would run. Nothing here runs anything."""
