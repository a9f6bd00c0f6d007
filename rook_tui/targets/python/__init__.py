"""An agent that is a Python object, run by its project's own interpreter."""
