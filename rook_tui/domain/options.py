"""The flags that every command takes."""

from typing import NamedTuple


class Options(NamedTuple):
    json: bool = False
    yes: bool = False
    allow: tuple[str, ...] = ()
    offline: bool = False
    verbose: bool = False
