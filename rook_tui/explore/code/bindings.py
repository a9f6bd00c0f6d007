"""What a variable, an attribute or an export holds, with all that the code adds to it."""

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.objects import CONSTRUCTORS, class_frames, class_of, constructions, instances
from rook_tui.explore.code.program import Frame, Value, frame_of
from rook_tui.explore.code.resolve import (
    MOST_OPTIONS,
    all_options,
    argument,
    callers,
    dotted,
    entries,
    is_text,
    items,
    options,
    same,
)


def bound(frame: Frame, name: str, line: int = 0) -> list[Value]:
    """What a name holds at a line, or in the end, with all that is added to it."""
    bindings = frame.scope.bindings.get(name, [])
    values = []
    for binding in reversed([binding for binding in bindings if binding.line < line] or bindings):
        values.append(Value(binding.node, frame))
        if binding.certain and not isinstance(binding.node, n.Import):
            break
    writes = [
        write
        for write in frame.scope.module.writes.get(name, ())
        if isinstance(write.owner, n.Name)
        and next((scope for scope in write.scope.outwards() if name in scope.bindings), None) is frame.scope
    ]
    return with_additions(values[::-1], writes, frame)


def with_additions(values: list[Value], writes: list[n.Write], frame: Frame) -> list[Value]:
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
        elif pieces and not class_of(base) and not isinstance(base.node, n.Scope):
            base = base.at(n.Seq([n.Spread(base), *pieces], line=base.node.line))
        found.append(base)
    return found


def readings(node: n.Node, scope: n.Scope, outer: Frame) -> list[Frame]:
    """A frame for each time that an expression is reached: by each caller, and in each round of its loop."""
    found = frames(scope, outer)
    for loop in [loop for loop in scope.loops if loop.line <= node.line <= loop.last_line][:2]:
        found = [in_round for frame in found for in_round in _rounds(loop, frame)][: MOST_OPTIONS * 4]
    return found


def _rounds(loop: n.Each, frame: Frame) -> list[Frame]:
    members = [] if loop in frame.rounds else items(Value(loop.source, frame))[:MOST_OPTIONS]
    return [frame.in_round(loop, options(member)) for member in members] or [frame]


def frames(scope: n.Scope, outer: Frame) -> list[Frame]:
    """The scope once for each call of the outermost function that lies between it and `outer`."""
    chain = scope.outwards()
    between = chain[: chain.index(outer.scope)] if outer.scope in chain else chain
    function = next((enclosing for enclosing in reversed(between) if isinstance(enclosing, n.Func)), None)
    if function is None or function.parent is None:
        return [outer.down_to(scope)]
    holder = outer.down_to(function.parent) if outer.call else frame_of(outer.program, function.parent)
    if isinstance(holder.scope, n.Class) and function.name in CONSTRUCTORS:
        made = [holder.call] if holder.call else instances(Value(holder.scope, holder.parent or holder))
        starts = [start for instance in made for start in constructions(instance) if start.scope is function]
    else:
        calls = callers(Value(function, holder))
        mine = [pair for pair in calls if holder.call and pair[1].frame.call and same(pair[1].frame.call, holder.call)]
        starts = [(holder if holder.call else callee.frame).inner(function, call) for call, callee in mine or calls]
    return [start.down_to(scope) for start in starts or [holder.inner(function)]]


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
            return member_of(owner, name)
        case n.Scope():
            return _exported(owner.frame, name)
        case n.Call():
            return member_of(owner, name) or [given for given in [argument(owner, None, name)] if given]
    return []


def member_of(instance: Value, name: str) -> list[Value]:
    found: list[Value] = []
    for holder in class_frames(instance):
        module = holder.scope.module
        sets = [write for owner in ("self", "this", "cls") for write in module.writes.get(owner, ())]
        sets = [write for write in sets if isinstance(write.key, n.Const) and write.key.value == name]
        own = [
            Value(write.value, inner)
            for write in sets
            if holder.scope in write.scope.outwards()
            for inner in frames(write.scope, holder)
        ]
        given = [param for param in holder.scope.params if param.name == name and holder.call]
        passed = argument(instance, given[0].position, name) if given else None
        own += [] if found else [passed] if passed else [_getter(held) for held in bound(holder, name)]
        adds = [write for write in module.writes.get(name, ()) if isinstance(write.owner, n.Attr)]
        found += with_additions(own, [write for write in adds if holder.scope in write.scope.outwards()], holder)
    return found


def _getter(member: Value) -> Value:
    if isinstance(member.node, n.Func) and any(
        "property" in n.last_name(decorator) for decorator in member.node.decorators
    ):
        return member.at(n.Call(member, []))
    return member


def _exported(module: Frame, name: str) -> list[Value]:
    if name in module.scope.bindings:
        return bound(module, name)
    if name == "default":
        return [Value(module.scope, module)]
    return from_star_imports(module, name) or [
        found for default in all_options(bound(module, "default")) for found in attribute(default, name)
    ]


def from_star_imports(module: Frame, name: str) -> list[Value]:
    stars = module.scope.module.stars
    found = all_options(Value(stars[star].setdefault(name, n.Import(star, (name,))), module) for star in stars)
    return [value for value in found if value.frame is not module]
