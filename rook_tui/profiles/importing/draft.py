"""A profile that has been worked out but not saved."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Draft:
    data: dict[str, Any]
    """The profile's keys, perhaps without `id`. It may still hold secrets."""
    notes: list[str] = field(default_factory=list)
    """What was worked out or left out, for the user to check."""
    exported: dict[str, str] = field(default_factory=dict)
    """Variables that the pasted text set before its command."""
