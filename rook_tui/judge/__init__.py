"""Scenario and record to verdict."""
