"""What a model adds to each use case. With no key, or with `--offline`, all of it does nothing."""
