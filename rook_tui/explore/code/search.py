"""Bounds on following one expression, so that tangled code costs a partial answer and never a hang."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rook_tui.explore.code.nodes import Node

_DEPTH = 45
_STEPS = 5000
_FEW_STEPS = 150

_Answer = tuple[dict[Node, Any], Node]


class Search:
    def __init__(self) -> None:
        self.cuts = 0
        self._depth = 0
        self._steps = 0
        self._allowed = _STEPS
        self._partial: list[_Answer] = []

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """For what is either a constant close by or known only at run time, such as a hole in a template."""
        before, self._allowed = self._allowed, self._allowed if self._depth else _FEW_STEPS
        try:
            yield
        finally:
            self._allowed = before

    @property
    def is_brief(self) -> bool:
        return self._allowed == _FEW_STEPS

    def enter(self) -> bool:
        """Whether one more step may be taken."""
        self._steps = self._steps + 1 if self._depth else 0
        if self._depth >= _DEPTH or self._steps > self._allowed:
            self.cuts += 1
            return False
        self._depth += 1
        return True

    def leave(self, partial: _Answer | None) -> None:
        """An inner answer that was cut short is forgotten in the end: asked for directly, it may be found whole."""
        self._depth -= 1
        if self._depth:
            self._partial += [partial] if partial else []
            return
        while self._partial:
            answers, node = self._partial.pop()
            answers.pop(node, None)
