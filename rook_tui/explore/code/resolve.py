"""What an expression may stand for, across names, imports, calls and objects. Nothing is run."""

from collections.abc import Iterable, Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code import objects
from rook_tui.explore.code.data import file_value
from rook_tui.explore.code.imports import submodule
from rook_tui.explore.code.program import Frame, Value, frame_of, value_in
from rook_tui.explore.tree import CODE

_OPTIONS = 60
_CALL_DEPTH = 6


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
        found = resolved[value.node] = list(dict.fromkeys(_step(value)))[:_OPTIONS]
    finally:
        search.leave((resolved, value.node) if search.cuts > cuts else None)
    return found


def _step(value: Value) -> list[Value]:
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


def all_options(values: Iterable[Value]) -> list[Value]:
    return [option for value in values for option in options(value)]


def _named(value: Value, name: n.Name) -> list[Value]:
    frame: Frame | None = value.frame
    while frame:
        own = frame is value.frame
        if name.id in frame.scope.bindings and (own or not isinstance(frame.scope, n.Class)):
            return all_options(bound(frame, name.id, name.line if own else 0)) or [value]
        frame = frame.parent
    return all_options(_from_stars(frame_of(value.program, value.frame.scope.module.scope), name.id)) or [value]


def bound(frame: Frame, name: str, line: int = 0) -> list[Value]:
    """What a name holds at a line, or in the end, with all that is added to it."""
    bindings = frame.scope.bindings.get(name, [])
    values = []
    for binding in reversed([each for each in bindings if each.line < line] or bindings):
        values.append(Value(binding.node, frame))
        if binding.certain and not isinstance(binding.node, n.Import):
            break
    writes = [
        write
        for write in frame.scope.module.writes.get(name, ())
        if isinstance(write.owner, n.Name)
        and next((scope for scope in write.scope.outwards() if name in scope.bindings), None) is frame.scope
    ]
    return grown(values[::-1], writes, frame)


def grown(values: list[Value], writes: list[n.Write], frame: Frame) -> list[Value]:
    if not writes or not (bases := all_options(values)):
        return values
    added = [(write, inner) for write in writes for inner in readings(write.value, write.scope, frame)]
    pieces = [Value(write.value, inner) for write, inner in added if write.key is None]
    keyed = [(Value(write.key, inner), Value(write.value, inner)) for write, inner in added if write.key]
    found = []
    for base in bases:
        if isinstance(base.node, n.Map) or (keyed and dotted(base) in ("Map", "defaultdict")):
            spread = [(None, piece.at(piece.node.value)) for piece in pieces if isinstance(piece.node, n.Spread)]
            base = base.at(n.Map([(None, base), *spread, *keyed], line=base.node.line))
        elif pieces and is_text(base):
            texts = [piece.at(piece.node.value) for piece in pieces if isinstance(piece.node, n.Spread)]
            base = base.at(n.Concat([base, *texts], line=base.node.line))
        elif pieces and not objects.class_of(base) and not isinstance(base.node, n.Scope):
            base = base.at(n.Seq([n.Spread(base), *pieces], line=base.node.line))
        found.append(base)
    return found


def readings(node: n.Node, scope: n.Scope, outer: Frame) -> list[Frame]:
    """A frame for each time that an expression is reached: by each caller, and in each round of its loop."""
    found = frames(scope, outer)
    for loop in [each for each in scope.loops if each.line <= node.line <= each.last_line][:2]:
        found = [each for frame in found for each in _rounds(loop, frame)][: _OPTIONS * 4]
    return found


def _rounds(loop: n.Each, frame: Frame) -> list[Frame]:
    members = [] if loop in frame.rounds else items(Value(loop.source, frame))[:_OPTIONS]
    return [frame.in_round(loop, options(each)) for each in members] or [frame]


def frames(scope: n.Scope, outer: Frame) -> list[Frame]:
    """The scope once for each call of the outermost function that lies between it and `outer`."""
    chain = scope.outwards()
    between = chain[: chain.index(outer.scope)] if outer.scope in chain else chain
    function = next((each for each in reversed(between) if isinstance(each, n.Func)), None)
    if function is None or function.parent is None:
        return [outer.down_to(scope)]
    holder = outer.down_to(function.parent) if outer.call else frame_of(outer.program, function.parent)
    if isinstance(holder.scope, n.Class) and function.name in objects.CONSTRUCTORS:
        made = [holder.call] if holder.call else objects.instances(Value(holder.scope, holder.parent or holder))
        starts = [start for each in made for start in objects.constructions(each) if start.scope is function]
    else:
        calls = callers(Value(function, holder))
        mine = [pair for pair in calls if holder.call and pair[1].frame.call and same(pair[1].frame.call, holder.call)]
        starts = [(holder if holder.call else callee.frame).inner(function, call) for call, callee in mine or calls]
    return [start.down_to(scope) for start in starts or [holder.inner(function)]]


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
        ][:_OPTIONS]
    return program.callers[scope]


def attribute(owner: Value, name: str) -> list[Value]:
    match node := owner.node:
        case n.Import():
            return [owner.at(n.Import(node.module, (*node.path, name), line=node.line))]
        case n.Map():
            return [item for key, item in entries(owner) if key == name][-1:]
        case n.Func() | n.Class() if name in ("__name__", "__doc__"):
            return [owner.at(n.Const(node.name if name == "__name__" else node.doc, line=node.line))]
        case n.Const() if name == "value":  # an enum's member
            return [owner]
        case n.Func():
            return [owner.at(n.Const(node.name, line=node.line))] if name == "name" else []
        case n.Class():
            return objects.member_of(owner, name)
        case n.Scope():
            return _exported(owner.frame, name)
        case n.Call():
            return objects.member_of(owner, name) or [each for each in [argument(owner, None, name)] if each]
    return []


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


def _exported(module: Frame, name: str) -> list[Value]:
    if name in module.scope.bindings:
        return bound(module, name)
    if name == "default":
        return [Value(module.scope, module)]
    return _from_stars(module, name) or [
        found for default in all_options(bound(module, "default")) for found in attribute(default, name)
    ]


def _from_stars(module: Frame, name: str) -> list[Value]:
    stars = module.scope.module.stars
    found = all_options(Value(stars[star].setdefault(name, n.Import(star, (name,))), module) for star in stars)
    return [each for each in found if each.frame is not module]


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
        found = found if whole else [each for owner in all_options(found) for each in attribute(owner, step)]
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
        return [holder.call] if holder.call else objects.instances(Value(holder.scope, holder.parent or holder))
    if frame.call is None:
        if param.position == 0 and holder.call and isinstance(holder.call.node, n.Call) and holder.call.node.decorates:
            return [holder.call.at(holder.call.node.decorates)]
        return [Value(param, each) for each in frames(frame.scope, holder) if each.call] or _default(value, param)
    assert isinstance(frame.call.node, n.Call)
    if param.name == "**":
        return [frame.call.at(frame.call.node.keywords)]
    given = argument(frame.call, param.position, param.name, options_object=False)
    return [given] if given else _default(value, param) or [value.at(n.Const(None))]


def _default(value: Value, param: n.Param) -> list[Value]:
    if param.default and value.frame.parent:
        return [Value(param.default, value.frame.parent)]
    typed = options(Value(param.annotation, value.frame.parent)) if param.annotation and value.frame.parent else []
    return [made for cls in typed if isinstance(cls.node, n.Class) for made in objects.instances(cls)]


def _result(value: Value, call: n.Call) -> list[Value]:
    from rook_tui.explore.code.builtins import builtin

    if value.frame.depth > _CALL_DEPTH:
        return []
    callees = options(value.at(call.callee))
    if call.decorates is None and any(isinstance(callee.node, n.Func) for callee in callees):
        return [result for callee in callees for result in returned(callee, value)]
    if isinstance(call.callee, n.Name) and call.callee.id == "cls":
        return callees
    return [] if objects.class_of(value) else all_options(builtin(value, call))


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
                found += [(None, each) for each in spread if not isinstance(each.node, n.Map | n.Const)]
            else:
                known = [key] if isinstance(key, n.Const) else [each.node for each in options(option.at(key))]
                name = next((str(each.value) for each in known if isinstance(each, n.Const) and each.value), None)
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
            start = next((name for each in options(value.at(inner)) if (name := dotted(each, depth + 1))), "")
            return f"{start}.{node.name}" if isinstance(node, n.Attr) else start
    return ""
