"""The front ends for Python programs: the functions that `rook_tui` exports, and the pytest plugin's items."""
