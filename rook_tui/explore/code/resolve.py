"""Asking what an expression may stand for, and reading the answer as a list, a mapping or a call. Nothing is run."""

from collections.abc import Iterable, Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.program import Value, value_in

MOST_OPTIONS = 60


def options(value: Value | None) -> list[Value]:
    """Each is a literal, a definition, a module, or something that cannot be followed further."""
    if value is None:
        return []
    resolved, search = value.frame.resolved, value.program.search
    if value.node in resolved:
        return resolved[value.node]
    if not search.enter():
        return []
    resolved[value.node] = []  # what a cycle finds
    cuts = search.cuts
    try:
        found = resolved[value.node] = list(dict.fromkeys(value.program.evaluate(value)))[:MOST_OPTIONS]
    finally:
        search.leave((resolved, value.node) if search.cuts > cuts else None)
    return found


def all_options(values: Iterable[Value]) -> list[Value]:
    return [option for value in values for option in options(value)]


def same(one: Value, other: Value) -> bool:
    return one.node is other.node


def callers(definition: Value) -> list[tuple[Value, Value]]:
    """Each call of a function or class, with the callee as that call sees it."""
    program, scope = definition.program, definition.node
    assert isinstance(scope, n.Scope)
    if scope not in program.callers:
        if program.search.is_brief:
            program.search.cuts += 1
            return []
        program.callers[scope] = []
        program.callers[scope] = [
            (site, callee)
            for module in (program.users(definition.file, scope.name) if scope.name else ())
            for call, where in module.calls.get(scope.name, ())
            for site in [value_in(program, where, call)]
            for callee in options(site.at(call.callee))
            if callee.node is scope
        ][:MOST_OPTIONS]
    return program.callers[scope]


def returned(function: Value, call: Value | None = None) -> list[Value]:
    if not isinstance(function.node, n.Func):
        return []
    frame = function.frame.inner(function.node, call)
    return all_options(Value(result, frame) for result in function.node.returns)


def argument(call: Value, position: int | None, *names: str, options_object: bool = True) -> Value | None:
    """An argument by keyword, by its key in a JavaScript options object, or by position."""
    if not isinstance(call.node, n.Call):
        return None
    holders: list[n.Node] = [call.node.keywords]
    given = call.node.args
    if options_object and not call.file.endswith(".py"):
        holders += given
    for holder in holders if names else ():
        named = dict(entries(call.at(holder)))
        if found := next((named[name] for name in names if name in named), None):
            return found
    return call.at(given[position]) if position is not None and 0 <= position < len(given) else None


def items(value: Value | None) -> list[Value]:
    """The members of a list, not yet resolved. What is no list stands for itself."""
    return list(_items(value, set()))


def _items(value: Value | None, seen: set[Value]) -> Iterator[Value]:
    for option in options(value):
        if option in seen or len(seen) > 200:
            continue
        seen.add(option)
        match node := option.node:
            case n.Seq():
                for member in map(option.at, node.items):
                    if isinstance(member.node, n.Spread):
                        yield from _items(member.at(member.node.value), seen)
                    else:
                        yield member
            case n.Concat() if not is_text(option):
                yield from (member for part in node.parts for member in _items(option.at(part), seen))
            case n.Const(value=None | False):
                pass
            case _:
                yield option


def entries(value: Value | None, depth: int = 0) -> list[tuple[str | None, Value]]:
    """The pairs of a mapping. A key of None is one, or several, that cannot be known."""
    found: list[tuple[str | None, Value]] = []
    for option in options(value) if depth < 8 else ():
        for key, item in option.node.entries if isinstance(option.node, n.Map) else ():
            if key is None:
                spread = options(option.at(item))
                found += entries(option.at(item), depth + 1)
                found += [(None, option) for option in spread if not isinstance(option.node, n.Map | n.Const)]
            else:
                known = [key] if isinstance(key, n.Const) else [candidate.node for candidate in options(option.at(key))]
                name = next((str(node.value) for node in known if isinstance(node, n.Const) and node.value), None)
                found.append((name, option.at(item)))
    return found


def is_text(value: Value) -> bool:
    parts = [value]
    for part in parts:
        if isinstance(part.node, n.Const) and isinstance(part.node.value, str):
            return True
        if isinstance(part.node, n.Concat) and len(parts) < 100:
            parts += all_options(map(part.at, part.node.parts))
    return False


def dotted(value: Value, depth: int = 0) -> str:
    """The name of a library's object, or of what is called on one: `agents.Agent`, `openai.OpenAI.chat`."""
    match node := value.node:
        case n.Import():
            return ".".join((node.module, *(step for step in node.path if step != "default")))
        case n.Name():
            return node.id
        case n.Call(callee=inner) | n.Attr(owner=inner) | n.Index(owner=inner) if depth < 12:
            start = next((name for option in options(value.at(inner)) if (name := dotted(option, depth + 1))), "")
            return f"{start}.{node.name}" if isinstance(node, n.Attr) else start
    return ""
