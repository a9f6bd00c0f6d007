"""A model as judge. It proposes a result and a quote; code decides whether they stand."""
