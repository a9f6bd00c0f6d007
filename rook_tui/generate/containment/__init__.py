"""Scenarios in which Rook plays a fooled model, written from the rules and the schemas."""
