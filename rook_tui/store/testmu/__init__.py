"""Reading the files of TestMu's Rook CLI as they are. Each is translated in memory, and none is rewritten for it."""
