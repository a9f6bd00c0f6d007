"""A run: choosing scenarios, executing them side by side, and saving each verdict as it is decided."""
