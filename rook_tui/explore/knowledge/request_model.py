"""The fields of a request's body, where a Python route declares it as a class."""

from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.objects import lineage, required_parameters
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.resolve import options
from rook_tui.explore.knowledge.routes import Route


def declared_fields(program: Program, route: Route) -> Iterator[dict[str, bool]]:
    """For each of the project's classes that the route's handler takes: whether each field is required."""
    if not route.file.endswith(".py"):
        return
    line = program.tree.text(route.file).count("\n", 0, route.offset) + 1
    handlers = (scope for scope in program.module(route.file).scopes if isinstance(scope, n.Func) and scope.decorators)
    handler = next((one for one in handlers if one.decorators[0].line <= line <= one.line), None)
    if handler is None or handler.parent is None:
        return
    for annotation in filter(None, (param.annotation for param in handler.params)):
        found = options(value_in(program, handler.parent, annotation))
        yield from (_fields_of(cls) for cls in found if isinstance(cls.node, n.Class))


def _fields_of(cls: Value) -> dict[str, bool]:
    required = required_parameters(cls)
    classes = (base.node for base in lineage(cls) if isinstance(base.node, n.Class))
    return {param.name: param.name in required for node in classes for param in node.params}
