"""What agents and models send: one decoder for each published format, and inference for home-made ones."""
