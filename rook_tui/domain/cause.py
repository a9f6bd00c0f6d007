"""A model's account of why a cluster of scenarios failed."""

from rook_tui.domain.base import Model


class Cause(Model):
    cause: str
    fix: str = ""
    source: str | None = None
    """`path:line`, checked by code. None when the model cited nothing real."""
    code: str = ""
    """That line's text."""
    model: str = ""
