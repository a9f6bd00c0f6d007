"""Checking every rule on one record."""
