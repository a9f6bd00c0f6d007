"""Work on a workspace as a whole: its projects and agents, syncing it, checking it and keeping it up to date."""
