"""The four panes, and the container that lays them out. Each owns its keys, its cursor, its tabs and its style."""
