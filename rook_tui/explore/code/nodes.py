"""The few shapes that Python, JavaScript, TypeScript and data files are lowered to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(slots=True, eq=False)
class Node:
    """On its own, an expression that discovery has no use for."""

    line: int = field(default=0, kw_only=True)


@dataclass(slots=True, eq=False)
class Const(Node):
    value: str | float | bool | None


@dataclass(slots=True, eq=False)
class Name(Node):
    id: str


@dataclass(slots=True, eq=False)
class Attr(Node):
    owner: Node
    name: str


@dataclass(slots=True, eq=False)
class Index(Node):
    owner: Node
    key: Node


@dataclass(slots=True, eq=False)
class Spread(Node):
    value: Node


@dataclass(slots=True, eq=False)
class Seq(Node):
    items: list[Node]


@dataclass(slots=True, eq=False)
class Map(Node):
    entries: list[tuple[Node | None, Node]]
    """An entry with no key spreads another mapping."""


@dataclass(slots=True, eq=False)
class Call(Node):
    callee: Node
    args: list[Node]
    keywords: Map = field(default_factory=lambda: Map([]))
    target: str = ""
    """The name that its result is given."""
    decorates: Func | Class | None = None


@dataclass(slots=True, eq=False)
class Concat(Node):
    """`a + b`, or a string with holes."""

    parts: list[Node]


@dataclass(slots=True, eq=False)
class Either(Node):
    options: list[Node]


@dataclass(slots=True, eq=False)
class Each(Node):
    """A loop's variable."""

    source: Node
    last_line: int = 0


@dataclass(slots=True, eq=False)
class Import(Node):
    module: str
    path: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class Param(Node):
    """A function's parameter or a class's field. The receiver of a method has position -1."""

    name: str
    position: int | None = None
    annotation: Node | None = None
    default: Node | None = None


class Binding(NamedTuple):
    line: int
    node: Node
    certain: bool
    """Not under an `if`, a loop or a `try`, so it hides earlier ones."""


@dataclass(slots=True, eq=False)
class Scope(Node):
    module: Module
    parent: Scope | None = None
    name: str = ""
    doc: str = ""
    last_line: int = 0
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    params: list[Param] = field(default_factory=list)
    decorators: list[Call] = field(default_factory=list)
    loops: list[Each] = field(default_factory=list)

    def bind(self, name: str, node: Node, line: int, certain: bool = True) -> None:
        if isinstance(node, Call) and not node.target:
            node.target = name
        self.bindings.setdefault(name, []).append(Binding(line, node, certain))

    def outwards(self) -> list[Scope]:
        return [self, *self.parent.outwards()] if self.parent else [self]


@dataclass(slots=True, eq=False)
class Func(Scope):
    returns: list[Node] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Class(Scope):
    bases: list[Node] = field(default_factory=list)


class Write(NamedTuple):
    """`owner.key = value` or `owner[key] = value`; with no key, `value` is added to the collection."""

    owner: Node
    key: Node | None
    value: Node
    scope: Scope


class Module:
    def __init__(self, file: str) -> None:
        self.file = file
        self.scope = Scope(self, line=1)
        self.scopes = [self.scope]
        self.calls: dict[str, list[tuple[Call, Scope]]] = {}
        """By the last name of what is called."""
        self.maps: list[tuple[Map, Scope]] = []
        self.writes: dict[str, list[Write]] = {}
        """By the last name of the owner."""
        self.stars: dict[str, dict[str, Import]] = {}
        """The modules whose every name is imported, each with the names that have been looked up in it."""
        self.main_block = range(0)
        """The lines under `if __name__ == "__main__":`."""

    def add_call(self, call: Call, scope: Scope) -> Call:
        callee = call.callee
        self.calls.setdefault(last_name(callee), []).append((call, scope))
        if isinstance(callee, Attr) and callee.name in ("append", "push", "unshift", "insert", "extend", "update"):
            for value in call.args[callee.name == "insert" :]:
                many = callee.name in ("extend", "update")
                self.add_write(callee.owner, None, Spread(value) if many else value, scope)
        elif isinstance(callee, Attr) and callee.name == "set" and len(call.args) == 2:
            self.add_write(callee.owner, call.args[0], call.args[1], scope)
        return call

    def add_write(self, owner: Node, key: Node | None, value: Node, scope: Scope) -> None:
        if isinstance(value, Call) and isinstance(key, Const) and not value.target:
            value.target = str(key.value)
        self.writes.setdefault(last_name(owner), []).append(Write(owner, key, value, scope))

    def decorate(self, subject: Func | Class, decorator: Node, scope: Scope) -> None:
        """`@x` and `@x(…)` are both a call of `x`; the first is handed the subject."""
        if not isinstance(decorator, Call):
            decorator = self.add_call(Call(decorator, [subject], line=subject.line), scope)
        decorator.decorates = subject
        subject.decorators.append(decorator)


def last_name(node: Node) -> str:
    match node:
        case Name(id=name) | Attr(name=name) | Scope(name=name) | Param(name=name):
            return name
        case Index(owner=inner) | Call(callee=inner) | Spread(value=inner):
            return last_name(inner)
        case Import(module=module, path=path):
            return path[-1] if path else module
    return ""


def from_data(data: object, depth: int = 0) -> Node:
    """Parsed JSON or YAML."""
    if depth > 12:
        return Node(line=1)
    if isinstance(data, dict):
        return Map([(Const(str(key), line=1), from_data(item, depth + 1)) for key, item in data.items()], line=1)
    if isinstance(data, list):
        return Seq([from_data(item, depth + 1) for item in data], line=1)
    return Const(data if data is None or isinstance(data, str | int | float) else str(data), line=1)
