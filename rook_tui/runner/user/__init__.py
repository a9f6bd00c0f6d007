"""Playing the test user with no model."""
