"""The four panes. Each owns its cursor, its tabs and its stylesheet."""
