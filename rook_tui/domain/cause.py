"""A model's account of why a cluster of scenarios failed."""

from typing import Literal

from rook_tui.domain.base import Model


class Cause(Model):
    cause: str
    fault: Literal["agent", "test"] = "agent"
    """With `test`, the model finds that the agent did right and the test is wrong. No verdict changes."""
    fix: str = ""
    source: str | None = None
    """`path:line`, checked by code. None when the model cited nothing real."""
    code: str = ""
    """That line's text."""
    model: str = ""
