"""Turning cases that were written for a spreadsheet or another tool into scenarios."""
