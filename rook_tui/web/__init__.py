"""The read-only browser view."""
