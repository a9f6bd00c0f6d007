"""Verdicts to totals, changes, clusters and exports."""
