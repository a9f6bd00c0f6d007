"""What is called on an object after it is made, and what a function calls."""

from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.bindings import readings
from rook_tui.explore.code.program import Value, value_in
from rook_tui.explore.code.resolve import options


def uses(owner: Value, methods: tuple[str, ...]) -> list[Value]:
    """The calls and decorators `owner.method(…)`, in any file."""
    program, found = owner.program, []
    for method in methods:
        for module in program.users(owner.file, "." + method, and_imported=True):
            for call, scope in module.calls.get(method, ()):
                inside = owner.frame.scope in scope.outwards() and owner.frame.scope.parent
                site = Value(call, owner.frame.down_to(scope)) if inside else value_in(program, scope, call)
                if isinstance(call.callee, n.Attr) and _is_on(owner, site.at(call.callee.owner)):
                    outer = value_in(program, module.scope, call).frame
                    found += [site] if inside else [Value(call, frame) for frame in readings(call, scope, outer)]
    return found


def _is_on(owner: Value, receiver: Value) -> bool:
    """Whether the receiver is the owner, or a part of it such as `server.experimental.tasks`."""
    return is_one_of(owner, receiver) or (
        isinstance(receiver.node, n.Attr) and _is_on(owner, receiver.at(receiver.node.owner))
    )


def called_by(function: Value, lines: range | None = None) -> Iterator[Value]:
    """The project's own functions that it calls, on some of its lines or on any."""
    assert isinstance(function.node, n.Func)
    for call, scope in [called for calls in function.node.module.calls.values() for called in calls]:
        if scope is function.node and (lines is None or call.line in lines):
            callees = options(value_in(function.program, scope, call.callee))
            yield from (callee for callee in callees if isinstance(callee.node, n.Func))


def is_one_of(wanted: Value, value: Value | None) -> bool:
    return any(option.node is wanted.node for option in options(value))
