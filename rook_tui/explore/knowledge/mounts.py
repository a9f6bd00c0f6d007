"""The prefix that a router's paths get, where it is made and where it is mounted."""

from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import text_of
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.resolve import argument, options

_PATH_FIRST = ("use", "route", "mount", "add_subapp")
_ROUTER_FIRST = ("include_router", "register_blueprint", "register")


class Mounts:
    def __init__(self, program: Program, files: list[str]) -> None:
        self.program = program
        self._mounted = {router.node: (site, path) for file in files for router, site, path in self._mounts_in(file)}

    def prefix(self, file: str, line: int, receiver: str) -> str:
        """Of a route that is declared on `receiver` at a line."""
        scopes = self.program.module(file).scopes
        scope = next((inner for inner in reversed(scopes) if inner.line <= line <= inner.last_line), scopes[0])
        routers = options(value_in(self.program, scope, n.Name(receiver, line=line)))
        plugins = [value_in(self.program, outer, outer) for outer in scope.outwards() if outer in self._mounted]
        return next(filter(None, map(self._prefix, (*routers, *plugins))), "")

    def _prefix(self, router: Value, depth: int = 0) -> str:
        own = _path(argument(router, None, "prefix", "url_prefix"))
        if router.node not in self._mounted or depth > 5:
            return own
        site, path = self._mounted[router.node]
        assert isinstance(site.node, n.Call)
        assert isinstance(site.node.callee, n.Attr)
        above = (self._prefix(option, depth + 1) for option in options(site.at(site.node.callee.owner)))
        replaces = path and site.node.callee.name == "register_blueprint"
        return next(above, "") + path + ("" if replaces else own)

    def _mounts_in(self, file: str) -> Iterator[tuple[Value, Value, str]]:
        calls = self.program.module(file).calls
        for call, scope in (called for name in (*_PATH_FIRST, *_ROUTER_FIRST) for called in calls.get(name, ())):
            if call.args and isinstance(call.callee, n.Attr):
                site, path_first = value_in(self.program, scope, call), call.callee.name in _PATH_FIRST
                path = _path(argument(site, 0) if path_first else argument(site, None, "prefix", "url_prefix"))
                yield from ((option, site, path) for option in options(site.at(call.args[-1 if path_first else 0])))


def _path(value: Value | None) -> str:
    text = text_of(value)
    return text.rstrip("/") if text.startswith("/") else ""
