"""What the standard libraries' functions do to lists, mappings, text and files."""

import re
from collections.abc import Callable

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.bindings import attribute
from rook_tui.explore.code.data import file_value
from rook_tui.explore.code.program import Value
from rook_tui.explore.code.resolve import argument, entries, is_text, items, options, returned
from rook_tui.explore.tree import DATA, PROSE

_PATH = re.compile(r"[\w./-]+\.\w+$")
_Builtin = Callable[[Value, Value | None, list[Value]], list[Value]]


def builtin(value: Value, call: n.Call) -> list[Value]:
    """What the call gives; nothing if it is not one that we know."""
    function = _BUILTINS.get(n.last_name(call.callee))
    if function is None:
        return []
    owner = value.at(call.callee.owner) if isinstance(call.callee, n.Attr) else None
    if owner and all(isinstance(option.node, n.Name | n.Import) for option in options(owner)):
        owner = None  # Object.values(x) and json.load(x) are functions, not methods
    return function(value, owner, [value.at(arg) for arg in call.args])


def named_file(value: Value | None, depth: int = 0) -> str | None:
    """The project's file that a path, however it is put together, ends in."""
    for option in options(value) if depth < 4 else ():
        node = option.node
        parts = node.parts if isinstance(node, n.Concat) else node.args if isinstance(node, n.Call) else [node]
        words = [_spelling(option.at(part)) for part in parts]
        found = _PATH.search(("" if isinstance(node, n.Concat) else "/").join(words)[-300:])
        if found and found[0].endswith(DATA + PROSE):
            return option.program.tree.nearest(found[0], option.file)
        for part in reversed(parts) if parts != [node] else ():
            if file := named_file(option.at(part), depth + 1):
                return file
    return None


def _spelling(part: Value, depth: int = 0) -> str:
    known = next(iter(options(part)), part)
    if isinstance(known.node, n.Concat) and depth < 4:
        return "".join(_spelling(known.at(piece), depth + 1) for piece in known.node.parts)
    return str(known.node.value) if isinstance(known.node, n.Const) else "\0"


def _same(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    return [owner] if owner else args[:1]


def _last(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    return args[1:][-1:]


def _converted(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    empty = isinstance(call.node, n.Call) and isinstance(call.node.callee, n.Name)
    return [] if owner else args[:1] or ([call.at(n.Seq([]))] if empty else [])


def _read(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    for path in filter(None, (owner, *args[:1])):
        if opened := [option for option in options(path) if option.file.endswith(DATA + PROSE)]:
            return opened
        if file := named_file(path):
            return [file_value(call.program, file, parsed=False)]
    return []


def _parse(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    files = [content.file for content in _read(call, None, args) if content.file.endswith(DATA)]
    return [file_value(call.program, file, parsed=True) for file in files]


def _view(part: Callable[[Value, Value], n.Node]) -> _Builtin:
    def view(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
        pairs = entries(owner or next(iter(args), None))
        parts = [part(item.at(n.Const(key, line=item.node.line)), item) for key, item in pairs]
        return [call.at(n.Seq(parts, line=call.node.line))] if pairs else []

    return view


def _mapping(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    assert isinstance(call.node, n.Call)
    made: list[tuple[n.Node | None, n.Node]] = []
    for member in (option for source in args[:1] for item in items(source) for option in options(item)):
        pair = items(member) if isinstance(member.node, n.Seq) else []
        made.append((pair[0], pair[1]) if len(pair) == 2 else (None, member))
    return [call.at(n.Map([*made, *call.node.keywords.entries], line=call.node.line))]


def _map(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    source, function = (owner, args[0]) if owner and args else args[::-1] if len(args) == 2 else (None, None)
    members = items(source)
    if len(members) == 1 and isinstance(members[0].node, n.Map) and members == options(source):
        members = [item.at(n.Const(key, line=item.node.line)) for key, item in entries(source)]
    if source is None or function is None or len(members) > 500:
        return []
    results: list[n.Node] = []
    for member in members:
        applied = call.at(n.Call(function, [member], line=call.node.line))
        results.append(
            n.Either([result for body in options(function) for result in returned(body, applied)] or [applied])
        )
    return [call.at(n.Seq(results, line=call.node.line))]


def _join(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    if owner is None:
        return []
    glue, source = (owner, next(iter(args), None)) if call.file.endswith(".py") else (next(iter(args), None), owner)
    parts: list[n.Node] = [part for member in items(source) for part in (glue or n.Const(","), member)]
    return [call.at(n.Concat(parts[1:], line=call.node.line))]


def _concat(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    return [call.at(n.Concat([owner, *args], line=call.node.line))] if owner else []


def _get(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    if owner and args and any(isinstance(option.node, n.Map) for option in options(owner)):
        return [call.at(n.Index(owner, args[0]))]
    return args[1:2]


def _getattr(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    return [call.at(n.Index(args[0], args[1]))] if len(args) > 1 else []


def _format(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    """Fills `{name}`, or a Template's `$name`, from the keywords, in a template that is one literal."""
    hole = r"(?<!\{)\{(\w+)\}" if n.last_name(call.node) == "format" else r"\$\{?([A-Za-z_]\w*)\}?"
    for template in options(owner):
        if isinstance(template.node, n.Const) and isinstance(template.node.value, str):
            pieces = re.split(hole, template.node.value)
            parts: list[n.Node] = [
                (argument(call, None, piece) or n.Name(piece)) if at % 2 else n.Const(piece, line=template.node.line)
                for at, piece in enumerate(pieces)
            ]
            return [template.at(n.Concat(parts, line=template.node.line))]
    return [option for option in options(owner) if is_text(option)]


def _field(call: Value, owner: Value | None, args: list[Value]) -> list[Value]:
    factories = [option for found in attribute(call, "default_factory") for option in options(found)]
    return attribute(call, "default") or [result for factory in factories for result in returned(factory)]


_NAMES: dict[str, _Builtin] = {
    "strip lstrip rstrip trim trimStart trimEnd dedent cleandoc copy deepcopy structuredClone freeze": _same,
    "toString decode replace replaceAll slice flat filter render partial bind toFixed toLocaleString": _same,
    "list tuple set sorted Set from str String int Number parseInt float Template": _converted,
    "cast getenv": _last,
    "getattr": _getattr,
    "open read read_text readFileSync readFile": _read,
    "load loads safe_load parse DictReader": _parse,
    "keys": _view(lambda key, item: key),
    "values": _view(lambda key, item: item),
    "items entries": _view(lambda key, item: n.Seq([key, item])),
    "dict fromEntries Map": _mapping,
    "map": _map,
    "join": _join,
    "concat": _concat,
    "get": _get,
    "format substitute safe_substitute": _format,
    "field Field": _field,
}
_BUILTINS = {name: function for names, function in _NAMES.items() for name in names.split()}
