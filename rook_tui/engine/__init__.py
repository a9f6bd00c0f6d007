"""The use cases. They emit events and await answers, and know no front end."""
