"""What each command does: call the engine, then shape the result as JSON and as prose."""
