"""A project's modules, parsed only when something leads to them, and expressions as read in their place."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from rook_tui.explore.code.imports import Imports
from rook_tui.explore.code.nodes import Module, Node, Scope
from rook_tui.explore.code.search import Search
from rook_tui.explore.tree import PYTHON, SCRIPT, Tree

_USERS = 60


class Program:
    def __init__(self, tree: Tree, evaluate: Callable[[Value], list[Value]]) -> None:
        self.tree = tree
        self.evaluate = evaluate
        """Follows one expression. It asks about that expression's parts in turn, through `resolve.options`."""
        self.imports = Imports(tree)
        self.search = Search()
        self.frames: dict[Scope, Frame] = {}
        self.callers: dict[Scope, list[tuple[Value, Value]]] = {}
        self.data_files: dict[tuple[str, bool], Value] = {}
        self._modules: dict[str, Module] = {}

    def module(self, file: str) -> Module:
        if file not in self._modules:
            self._modules[file] = self._parse(file)
        return self._modules[file]

    def candidates(self, words: Iterable[str], *patterns: str) -> Iterator[Module]:
        """The modules in focus that hold one of the words and match every pattern."""
        for file in sorted({file for word in words for file in self.imports.mentioning(word)}):
            if self.tree.in_focus(file) and all(re.search(pattern, self.tree.text(file)) for pattern in patterns):
                yield self.module(file)

    def users(self, file: str, word: str, *, and_imported: bool = False) -> list[Module]:
        """The file's module, and those that import it and hold the word. With `and_imported`, those near it too."""
        others = self.imports.importers(file)
        if and_imported:
            others = self.imports.closure([file, *others])
        whole, text = re.compile(rf"{re.escape(word)}\b"), self.tree.text
        holding = [other for other in others if other != file and whole.search(text(other))]
        return [self.module(user) for user in (file, *holding[:_USERS])]

    def _parse(self, file: str) -> Module:
        try:
            if file.endswith(PYTHON):
                from rook_tui.explore.code.python import read_python

                return read_python(file, self.tree.text(file))
            if file.endswith(SCRIPT):
                from rook_tui.explore.code.javascript import read_javascript

                return read_javascript(file, self.tree.text(file))
        except SyntaxError as error:
            self.tree.skip(f"{file}:{error.lineno or 1}", error.msg)
        except (RecursionError, MemoryError, ValueError):
            self.tree.skip(file, "too deeply nested, or not text")
        return Module(file)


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
