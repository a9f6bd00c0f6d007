"""The gate that a harness asks before each tool call.

It starts once for every call, so the modules that `entry` reaches use `os.path` and plain tuples: importing pathlib,
dataclasses or the store would take as long as the rest of the call.
"""
