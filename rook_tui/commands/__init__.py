"""Each command, declared once for the shell and the command bar."""
