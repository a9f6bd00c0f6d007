"""An expression together with the place, and the call, in which it is read."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from rook_tui.explore.code.nodes import Node, Scope
from rook_tui.explore.code.program import Program


@dataclass(slots=True, eq=False)
class Frame:
    program: Program
    scope: Scope
    parent: Frame | None = None
    call: Value | None = None
    """For a function, the call that it is read for; for a class, the call that made the instance."""
    depth: int = 0
    resolved: dict[Node, list[Value]] = field(default_factory=dict)
    rounds: dict[Node, list[Value]] = field(default_factory=dict)
    """The variable of each loop that is read for one round only."""

    def in_round(self, loop: Node, member: list[Value]) -> Frame:
        rounds = {**self.rounds, loop: member}
        return replace(self, resolved=dict(rounds), rounds=rounds)

    def inner(self, scope: Scope, call: Value | None = None) -> Frame:
        depth = max(self.depth, call.frame.depth + 1) if call else self.depth
        return Frame(self.program, scope, self, call, depth)

    def down_to(self, scope: Scope) -> Frame:
        """The frame of a scope that lies within this one."""
        return self if scope is self.scope or scope.parent is None else self.down_to(scope.parent).inner(scope)


@dataclass(slots=True, eq=False)
class Value(Node):
    """It is a node too, so a computed list or mapping can hold values from anywhere."""

    node: Node
    frame: Frame

    def at(self, node: Node) -> Value:
        return node if isinstance(node, Value) else Value(node, self.frame)

    @property
    def program(self) -> Program:
        return self.frame.program

    @property
    def file(self) -> str:
        return self.frame.scope.module.file

    @property
    def source(self) -> str:
        return f"{self.file}:{self.node.line or 1}"


def frame_of(program: Program, scope: Scope) -> Frame:
    """A scope on its own: its parameters are whatever any caller passes."""
    if scope not in program.frames:
        program.frames[scope] = Frame(program, scope, frame_of(program, scope.parent) if scope.parent else None)
    return program.frames[scope]


def value_in(program: Program, scope: Scope, node: Node) -> Value:
    return Value(node, frame_of(program, scope))
