"""Drafting an agent's rules from its schemas and its own words."""
