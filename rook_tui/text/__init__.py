"""Text from outside: comparing it, reading JSON in it, masking secrets in it, and filling templates."""
