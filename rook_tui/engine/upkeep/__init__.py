"""Looking after Rook itself: its logs and its upgrades."""
