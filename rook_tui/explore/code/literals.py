"""Values as text and as plain data."""

import re
from textwrap import dedent
from typing import Any, NamedTuple

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.bindings import attribute
from rook_tui.explore.code.objects import class_of, constructions, lineage
from rook_tui.explore.code.program import Value
from rook_tui.explore.code.resolve import argument, entries, items, options, returned

_STEPS = 1500


class Passage(NamedTuple):
    """Text, and where it begins."""

    text: str
    file: str
    line: int


def field(value: Value | None, *names: str) -> Value | None:
    """The first of some keys, arguments or attributes that the value has."""
    return next((found for option in options(value) for name in names for found in attribute(option, name)), None)


def scalar(value: Value | None) -> str | float | bool | None:
    known = (option.node.value for option in options(value) if isinstance(option.node, n.Const))
    return next((constant for constant in known if constant is not None), None)


def text_of(value: Value | None) -> str:
    """The text, with `{name}` for a part that is known only at run time."""
    return dedent("".join(passage.text for passage in _Text().longest(value, wrapped=False))).strip()


def prompt_of(value: Value | None) -> list[Passage]:
    """Also looks inside what libraries wrap a prompt in: templates, messages, lists and functions."""
    return _Text().longest(value, wrapped=True)


def length(passages: list[Passage]) -> int:
    return sum(len(passage.text) for passage in passages)


class _Text:
    def __init__(self) -> None:
        self.open: list[n.Node] = []
        self.steps = 0

    def longest(self, value: Value | None, *, wrapped: bool) -> list[Passage]:
        found = []
        for option in options(value)[:6]:
            self.steps += 1
            if option.node not in self.open and len(self.open) < 40 and self.steps < _STEPS:
                self.open.append(option.node)
                found.append(self.plain(option) or (self.unwrapped(option) if wrapped else []))
                self.open.pop()
        return max(found, key=length, default=[])

    def plain(self, value: Value) -> list[Passage]:
        node = value.node
        if isinstance(node, n.Const) and isinstance(node.value, str):
            return [Passage(node.value, value.file, node.line)]
        return (
            [passage for part in node.parts for passage in self.part(value.at(part))]
            if isinstance(node, n.Concat)
            else []
        )

    def part(self, part: Value) -> list[Passage]:
        with part.program.search.briefly():
            if found := self.longest(part, wrapped=False):
                return found
        known, name = scalar(part), n.last_name(part.node)
        return [Passage(f"{{{name or '…'}}}" if known is None else str(known), part.file, part.node.line)]

    def unwrapped(self, value: Value) -> list[Passage]:
        node = value.node
        if isinstance(node, n.Func):
            return self.longest(value.at(n.Either(list(returned(value)))), wrapped=True)
        if isinstance(node, n.Seq):
            members = items(value)
            if len(members) == 2 and (role := scalar(members[0])) in ("system", "user", "human", "ai", "placeholder"):
                return self.longest(members[1], wrapped=True) if role == "system" else []
            parts = [part for member in members if (part := self.longest(member, wrapped=True))]
            return [passage for part in parts for passage in (*part, part[-1]._replace(text="\n"))]
        if scalar(field(value, "role")) not in (None, "system", "developer") or re.match("Human|AI", n.last_name(node)):
            return []
        inner = field(value, "content", "template", "text", "append", "messages", "system_prompt", "instructions")
        if isinstance(node, n.Call) and re.search(r"(?i)prompt|system|templ|instruc|from_?mess", n.last_name(node)):
            inner = inner or argument(value, 0)
        return self.longest(inner, wrapped=True)


def data_of(value: Value | None, depth: int = 0) -> Any:
    """JSON-like data; an object made by a call gives its arguments. None for what is not known."""
    for option in options(value) if depth < 7 else ():
        match node := option.node:
            case n.Const(value=known) if known is not None:
                return known
            case n.Concat():
                return text_of(option) or None
            case n.Seq():
                return [data_of(member, depth + 1) for member in items(option)[:1000]]
            case n.Map():
                return {key: data_of(item, depth + 1) for key, item in entries(option)[:1000] if key is not None}
            case n.Call() if n.last_name(node) in ("Decimal", "float", "Date") and node.args:
                return data_of(option.at(node.args[0]), depth + 1)
            case n.Call() if n.last_name(node)[:1].isupper():
                return (
                    data_of(option.at(n.Map([*_positional(option, node), *node.keywords.entries])), depth + 1) or None
                )
    return None


def _positional(made: Value, call: n.Call) -> list[tuple[n.Node | None, n.Node]]:
    """A record's defaults, then its positional arguments under the names that its class gives them."""
    fields = declared_fields(made)
    params = [param for param, _ in fields] or [
        param for frame in constructions(made)[:1] for param in frame.scope.params
    ]
    names = [param.name for param in params]
    for maker in options(made.at(call.callee)):
        if isinstance(maker.node, n.Call) and n.last_name(maker.node) == "namedtuple":
            names = re.findall(r"\w+", str(data_of(argument(maker, 1))))
    defaults = [(param.name, param.default) for param in params if isinstance(param.default, n.Const)]
    given = list(zip(names, call.args, strict=False))
    if not all(names):  # one destructured object
        return [(None, arg) for arg in call.args]
    return [(n.Const(name), node) for name, node in (*given, *defaults, *given)]


def declared_fields(value: Value) -> list[tuple[n.Param, Value]]:
    """The annotated fields of one of the project's classes, each with the class that declares it."""
    cls = class_of(value)
    classes = reversed(lineage(cls)) if cls else ()
    return [(param, base) for base in classes if isinstance(base.node, n.Class) for param in base.node.params]


def source_text(value: Value) -> str:
    """A definition's own lines."""
    node = value.node
    last = node.last_line if isinstance(node, n.Scope) else node.line
    return "\n".join(value.program.tree.text(value.file).split("\n")[max(node.line - 1, 0) : last])
