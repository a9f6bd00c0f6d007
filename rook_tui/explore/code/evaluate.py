"""How each kind of expression is followed: across names, imports, parameters and calls."""

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.bindings import attribute, bound, frames, from_star_imports
from rook_tui.explore.code.builtins import builtin
from rook_tui.explore.code.data import file_value
from rook_tui.explore.code.imports import submodule
from rook_tui.explore.code.objects import class_of, instances
from rook_tui.explore.code.program import Frame, Value, frame_of, value_in
from rook_tui.explore.code.resolve import all_options, argument, entries, items, options, returned
from rook_tui.explore.tree import CODE

_CALL_DEPTH = 6


def evaluate(value: Value) -> list[Value]:
    """A `Program` is made with this. Other code asks `options`, which remembers answers and bounds the search."""
    match node := value.node:
        case Value():
            return options(node)
        case n.Name():
            return _named(value, node)
        case n.Attr():
            owners = options(value.at(node.owner))
            return all_options(found for owner in owners for found in attribute(owner, node.name)) or [value]
        case n.Index():
            owners = options(value.at(node.owner))
            return all_options(found for owner in owners for found in _item(owner, value.at(node.key))) or [value]
        case n.Either():
            return all_options(map(value.at, node.options))
        case n.Each():
            return all_options(items(value.at(node.source))) or [value]
        case n.Import():
            return all_options(_imported(value, node)) or [value]
        case n.Param():
            return all_options(_passed(value, node)) or [value]
        case n.Call():
            return _result(value, node) or [value]
    return [value]


def _named(value: Value, name: n.Name) -> list[Value]:
    frame: Frame | None = value.frame
    while frame:
        own = frame is value.frame
        if name.id in frame.scope.bindings and (own or not isinstance(frame.scope, n.Class)):
            return all_options(bound(frame, name.id, name.line if own else 0)) or [value]
        frame = frame.parent
    return all_options(from_star_imports(frame_of(value.program, value.frame.scope.module.scope), name.id)) or [value]


def _item(owner: Value, index: Value) -> list[Value]:
    keys = [key.node.value if isinstance(key.node, n.Const) else None for key in options(index)]
    key = keys[0] if len(keys) == 1 else None
    if isinstance(owner.node, n.Import | n.Class):  # Agent[Context]
        return [owner]
    if isinstance(owner.node, n.Seq):
        listed = items(owner)
        return listed[key : key + 1] if isinstance(key, int) else listed
    if key is None:
        return [item for name, item in entries(owner) if None in keys or name in keys]
    return attribute(owner, str(key))


def _imported(value: Value, node: n.Import) -> list[Value]:
    """Nothing if it is a library's, as it is when a local module of the same name lacks it."""
    program, name, path = value.program, node.module, node.path
    while path and value.file.endswith(".py"):
        package = program.imports.file_of(name, value.file)
        if package and path[0] in program.module(package).scope.bindings:
            break
        if not program.imports.file_of(submodule(name, path[0]), value.file) and (package or len(path) == 1):
            break
        name, path = submodule(name, path[0]), path[1:]
    file = program.imports.file_of(name, value.file)
    if file is None or (not path and value.file.endswith(".py")):
        return [_module(value, file)] if file and node.path else []
    found = [_module(value, file)]
    if not path:
        return bound(found[0].frame, "module.exports") or found
    for step in path:
        whole = step == "default" and not file.endswith(CODE)
        found = found if whole else [held for owner in all_options(found) for held in attribute(owner, step)]
    return found


def _module(importer: Value, file: str) -> Value:
    if file.endswith(CODE):
        scope = importer.program.module(file).scope
        return value_in(importer.program, scope, scope)
    return file_value(importer.program, file, parsed=file.endswith((".json", ".yaml", ".yml")))


def _passed(value: Value, param: n.Param) -> list[Value]:
    frame, holder = value.frame, value.frame.parent
    if holder is None or not isinstance(frame.scope, n.Func):
        return []
    if param.position == -1:
        return [holder.call] if holder.call else instances(Value(holder.scope, holder.parent or holder))
    if frame.call is None:
        if param.position == 0 and holder.call and isinstance(holder.call.node, n.Call) and holder.call.node.decorates:
            return [holder.call.at(holder.call.node.decorates)]
        return [Value(param, caller) for caller in frames(frame.scope, holder) if caller.call] or _default(value, param)
    assert isinstance(frame.call.node, n.Call)
    if param.name == "**":
        return [frame.call.at(frame.call.node.keywords)]
    given = argument(frame.call, param.position, param.name, options_object=False)
    return [given] if given else _default(value, param) or [value.at(n.Const(None))]


def _default(value: Value, param: n.Param) -> list[Value]:
    if param.default and value.frame.parent:
        return [Value(param.default, value.frame.parent)]
    typed = options(Value(param.annotation, value.frame.parent)) if param.annotation and value.frame.parent else []
    return [made for cls in typed if isinstance(cls.node, n.Class) for made in instances(cls)]


def _result(value: Value, call: n.Call) -> list[Value]:
    if value.frame.depth > _CALL_DEPTH:
        return []
    callees = options(value.at(call.callee))
    if call.decorates is None and any(isinstance(callee.node, n.Func) for callee in callees):
        return [result for callee in callees for result in returned(callee, value)]
    if isinstance(call.callee, n.Name) and call.callee.id == "cls":
        return callees
    return [] if class_of(value) else all_options(builtin(value, call))
