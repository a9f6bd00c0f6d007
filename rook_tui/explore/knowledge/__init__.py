"""What scenarios are made of: rules, fixtures, examples, features and routes."""
