"""Classes and their instances."""

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.program import Frame, Value, value_in
from rook_tui.explore.code.resolve import all_options, callers, options, same

CONSTRUCTORS = ("__init__", "constructor")


def instances(cls: Value) -> list[Value]:
    """The calls that make one of the class or of a subclass; failing those, a made-up call."""
    assert isinstance(cls.node, n.Class)
    program = cls.program
    made = [call for call, _ in callers(cls)]
    for module in program.users(cls.file, cls.node.name) if cls.node.name and not program.search.is_brief else ():
        for scope in module.scopes:
            if isinstance(scope, n.Class) and scope.parent and cls.node.name in map(n.last_name, scope.bases):
                heir = value_in(program, scope.parent, scope)
                if any(same(base, cls) for base in lineage(heir)[1:]):
                    made += [call for call, _ in callers(heir)] or [heir.at(n.Call(heir, [], line=scope.line))]
    return made or [cls.at(n.Call(cls, [], line=cls.node.line))]


def class_of(value: Value) -> Value | None:
    """The project's own class that this is, or is an instance of."""
    found = options(value.at(value.node.callee)) if isinstance(value.node, n.Call) else [value]
    return next((option for option in found if isinstance(option.node, n.Class)), None)


def lineage(cls: Value) -> list[Value]:
    """A class and its bases, those from libraries included."""
    line = [cls]
    for derived in line:
        if isinstance(derived.node, n.Class):
            line += [
                base
                for base in all_options(map(derived.at, derived.node.bases))
                if not any(same(base, b) for b in line)
            ]
    return line


def class_frames(instance: Value) -> list[Frame]:
    cls = class_of(instance)
    call = instance if isinstance(instance.node, n.Call) else None
    return [
        base.frame.inner(base.node, call) for base in (lineage(cls) if cls else ()) if isinstance(base.node, n.Class)
    ]


def constructions(instance: Value) -> list[Frame]:
    """Each constructor that runs for an instance, with the call that reaches it."""
    return _construct(instance)[0]


def super_call_of(instance: Value) -> Value | None:
    """The `super().__init__(…)` by which an instance's own classes pass their settings to a library's."""
    call = _construct(instance)[1] if class_of(instance) else instance
    return None if call is instance else call


def _construct(instance: Value) -> tuple[list[Frame], Value]:
    found, call = [], instance
    for holder in class_frames(instance):
        for method in (binding.node for name in CONSTRUCTORS for binding in holder.scope.bindings.get(name, ())):
            if isinstance(method, n.Func):
                found.append(holder.inner(method, call))
                upward = (called for name in ("__init__", "super") for called in method.module.calls.get(name, ()))
                call = next((Value(super_call, found[-1]) for super_call, where in upward if where is method), call)
    return found, call


def required_parameters(value: Value) -> list[str]:
    """What must be given to make an instance of one of the project's classes."""
    cls = class_of(value)
    classes = [base.node for base in (lineage(cls) if cls else ()) if isinstance(base.node, n.Class)]
    for node in classes:
        for binding in node.bindings.get("__init__", ()):
            if isinstance(binding.node, n.Func):
                return [param.name for param in binding.node.params if not param.default]
    fields = {param.name: param for node in reversed(classes) for param in node.params}
    defaulted = {name for node in classes for name in node.bindings}
    return [name for name, param in fields.items() if name not in defaulted or _is_required_field(param.default)]


def _is_required_field(default: n.Node | None) -> bool:
    """`Field(description=…)` gives no default."""
    if not (isinstance(default, n.Call) and n.last_name(default) in ("field", "Field")):
        return False
    keywords = {key.value for key, _ in default.keywords.entries if isinstance(key, n.Const)}
    positional = bool(default.args) and type(default.args[0]) is not n.Node
    return not (positional or keywords & {"default", "default_factory", "init"})
