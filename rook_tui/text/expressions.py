"""Conditions that people write, in the Common Expression Language (CEL). Its library loads on first use."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from rook_tui.text.strings import one_line
from rook_tui.text.truth import Truth


@lru_cache(maxsize=256)
def _compiled(expression: str) -> Any:
    import cel

    return cel.compile(expression)


def check_expression(expression: str, about: Collection[str]) -> None:
    """Raises ValueError if it does not parse, or uses none of the names that it is `about`."""
    try:
        used = _compiled(expression).variables()
    except ValueError as error:
        cause = one_line(str(error).partition("Syntax error: ")[2] or str(error), 100)
        raise ValueError(f"`{expression}` is not a CEL expression ({cause})") from error
    if set(about).isdisjoint(used):
        raise ValueError(f"`{expression}` does not use {' or '.join(f'`{name}`' for name in about)}")


def holds(expression: str, values: dict[str, Any]) -> Truth:
    """A missing key, a value of the wrong type and an answer that is no boolean all give "can't tell"."""
    try:
        answer = _compiled(expression).execute(values)
    except Exception:  # The library raises a different built-in error for each way in which data can differ.
        return Truth.UNSURE
    return Truth.of(answer) if isinstance(answer, bool) else Truth.UNSURE
