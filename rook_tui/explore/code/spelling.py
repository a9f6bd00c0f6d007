"""Writing a value as one Python expression that can be evaluated among a module's names."""

import re
from collections.abc import Iterator
from itertools import chain

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import declared_fields, source_text
from rook_tui.explore.code.objects import required_parameters
from rook_tui.explore.code.program import Value, value_in
from rook_tui.explore.code.resolve import dotted, options

UNKNOWN = "\0"
"""Stands for a part that is known only at run time."""
ASKS_THE_USER = re.compile(r"\bargv\b|parse_args\(|\binput\(|\bstdin\b")
_STEPS = 300
_TIDIES = ("strip", "lstrip", "rstrip", "lower", "upper", "casefold", "title", "capitalize")
_EMPTY = {"dict": "{}", "Dict": "{}", "Mapping": "{}", "list": "[]", "List": "[]", "Sequence": "[]"}


def spell(value: Value, module: n.Module, *, as_script: bool = False, typed: str = UNKNOWN) -> str:
    """Local variables are replaced by what they hold. With `as_script`, those of the `__main__` block exist too.

    `typed` stands for a line that a person types in.
    """
    spelled = _Speller(module, as_script, typed).expression(value)
    return UNKNOWN if ASKS_THE_USER.search(spelled) else spelled


def importable(module: n.Module, name: str) -> bool:
    return any(binding.line not in module.main_block for binding in module.scope.bindings.get(name, ()))


class _Speller:
    def __init__(self, module: n.Module, as_script: bool, typed: str) -> None:
        self.module, self.as_script, self.typed = module, as_script, typed
        self.open: list[n.Node] = []
        self.steps = 0

    def expression(self, value: Value) -> str:
        self.steps += 1
        if value.node in self.open or len(self.open) > 20 or self.steps > _STEPS:
            return UNKNOWN
        self.open.append(value.node)
        spelled = self.literal(value) or self.reference(value)
        self.open.pop()
        return spelled

    def literal(self, value: Value) -> str | None:
        match node := value.node:
            case Value():
                return self.expression(node)
            case n.Const():
                return repr(node.value)
            case n.Seq():
                return f"[{', '.join(self.expression(value.at(item)) for item in node.items)}]"
            case n.Map() if all(key for key, _ in node.entries):
                pairs = ((value.at(key), value.at(item)) for key, item in node.entries if key)
                return "{" + ", ".join(f"{self.expression(key)}: {self.expression(item)}" for key, item in pairs) + "}"
        return None

    def reference(self, value: Value) -> str:
        match node := value.node:
            case n.Call():
                return self.call(value, node)
            case n.Name():
                return self.variable(value, node)
            case n.Attr():
                owner = self.expression(value.at(node.owner))
                if re.fullmatch(r"[\w.]+", owner):
                    return f"{owner}.{node.name}"
                held = (option for option in options(value) if not isinstance(option.node, n.Func))
                found = self.best(held)
                return f"{owner}.{node.name}" if found == UNKNOWN and owner != UNKNOWN else found
            case n.Class() | n.Func():
                return node.name if self.names(node.name, value) else UNKNOWN
        return UNKNOWN

    def call(self, value: Value, call: n.Call) -> str:
        if _is_typed_in(call):
            return self.typed
        callee = self.expression(value.at(call.callee))
        awaited = re.search(rf"\bawait\b.*\b{re.escape(n.last_name(call))}\(", source_text(value))
        if callee == UNKNOWN or awaited or any(map(_gives_no_plain_value, options(value.at(call.callee)))):
            return UNKNOWN
        arguments = [self.expression(value.at(argument)) for argument in call.args]
        for key, item in call.keywords.entries:
            if isinstance(key, n.Const):
                # State that is kept on some other object starts out blank.
                blanks = _blank_instances(value, str(key.value)) if isinstance(item, n.Attr) else ()
                given = chain([value.at(item)], blanks)
                arguments.append(f"{key.value}={self.best(given)}")
            else:
                arguments.append(UNKNOWN)
        return f"{callee}({', '.join(arguments)})"

    def variable(self, value: Value, name: n.Name) -> str:
        scope = next((scope for scope in value.frame.scope.outwards() if name.id in scope.bindings), None)
        if scope is None:
            return UNKNOWN
        if scope.parent is None and self.names(name.id, value):
            return name.id
        bindings = scope.bindings[name.id]
        binding = next((binding for binding in reversed(bindings) if binding.line < name.line), bindings[-1])
        if isinstance(binding.node, n.Param):
            return self.best(self.arguments(value, binding.node)) if binding.node.position != -1 else UNKNOWN
        if _is_set_up(scope, name.id, range(binding.line + 1, name.line)):
            return UNKNOWN
        if scope is value.frame.scope and not isinstance(binding.node, n.Import):
            return self.expression(value.at(binding.node))
        return self.best(iter(options(value)))

    def arguments(self, value: Value, param: n.Param) -> Iterator[Value]:
        """What callers pass, and failing that what the project makes of the annotated type."""
        yield from options(value)
        kind = n.last_name(param.annotation) if param.annotation else ""
        if kind in _EMPTY:
            yield value.at(n.Map([]) if _EMPTY[kind] == "{}" else n.Seq([]))
        elif kind[:1].isupper():
            calls = value.frame.scope.module.calls.get(kind, ())
            yield from (value_in(value.program, scope, call) for call, scope in calls)

    def best(self, values: Iterator[Value]) -> str:
        """The first that is known whole, or else the first that is known in part."""
        partial = UNKNOWN
        for spelled in map(self.expression, values):
            if UNKNOWN not in spelled:
                return spelled
            partial = spelled if partial == UNKNOWN else partial
        return partial

    def names(self, name: str, value: Value) -> bool:
        """Whether the name means this value in the module."""
        if not (importable(self.module, name) or (self.as_script and name in self.module.scope.bindings)):
            return False
        there = options(value_in(value.program, self.module.scope, n.Name(name)))
        same_module = value.frame.scope.module is self.module and isinstance(value.node, n.Name)
        return same_module or any(_same(one, other) for one in there for other in options(value))


def _is_typed_in(node: n.Node) -> bool:
    """`input(…)`, alone or under methods that tidy text."""
    while isinstance(node, n.Call) and isinstance(node.callee, n.Attr) and node.callee.name in _TIDIES:
        node = node.callee.owner
    return isinstance(node, n.Call) and isinstance(node.callee, n.Name) and node.callee.id == "input"


def _blank_instances(made: Value, field: str) -> Iterator[Value]:
    """A new instance of a field's class, if that is the project's own and needs no arguments."""
    for param, owner in declared_fields(made):
        for kind in options(owner.at(param.annotation)) if param.name == field and param.annotation else ():
            if isinstance(kind.node, n.Class) and _is_record(kind):
                yield kind.at(n.Call(kind, [], line=kind.node.line))


def _is_record(cls: Value) -> bool:
    return bool(declared_fields(cls)) and not required_parameters(cls)


def _gives_no_plain_value(callee: Value) -> bool:
    """A coroutine or a context manager must be entered first, and a command line is not there to be read."""
    if not isinstance(callee.node, n.Func):
        return False
    source = source_text(callee)
    managed = any("contextmanager" in n.last_name(decorator) for decorator in callee.node.decorators)
    return managed or source.lstrip().startswith("async ") or bool(ASKS_THE_USER.search(source))


def _same(one: Value, other: Value) -> bool:
    return one.node is other.node or (isinstance(one.node, n.Import) and dotted(one) == dotted(other))


def _is_set_up(scope: n.Scope, name: str, lines: range) -> bool:
    """Whether statements work on the variable between its assignment and its use. No expression could repeat that."""
    module = scope.module
    if any(write.scope is scope and write.value.line in lines for write in module.writes.get(name, ())):
        return True
    calls = (call for found in module.calls.values() for call, where in found if where is scope and call.line in lines)
    owners = (call.callee.owner for call in calls if isinstance(call.callee, n.Attr))
    return any(isinstance(owner, n.Name) and owner.id == name for owner in owners)
