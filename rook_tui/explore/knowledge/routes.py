"""HTTP routes in source. Every server spells them its own way, so this reads the text around each path."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rook_tui.explore.knowledge.mounts import Mounts

_PATH = re.compile(r"""["'`](?:(GET|POST|PUT|DELETE) )?\^?(/[\w/{}<>:.-]*)(\((?:\?P<\w+>)?[^"'`)]*\))?\$?["'`]""")
_PATTERN = re.compile(r"/\^((?:\\/[\w-]+)+\\/)\(")
_METHOD = re.compile(r"""(?:\.|\bdo_|["'])(get|post|put|delete|patch)\b""", re.IGNORECASE)
_ROUTES = re.compile(
    r"""^\s*\w+\.(post|get)\(["']/.*,|"""
    r"^\s*@|\b(app|router|server|api|routes?|fastify|web)\.\w+\(|path|url|route|^\s*case |^\s*\(?['\"].*['\"]\)?:",
    re.IGNORECASE,
)
_ENCLOSING = re.compile(r"""\bdo_([A-Z]+)\b|method\s*===?\s*["']([A-Z]+)""")
_NEXT = re.compile(r"(?:^|/)app(/(?:.*/)?)route\.[jt]s$")
_NOT_A_ROUTE = r"fetch\(|requests\.|client\.|axios|\.use\(|\.mount\(|prefix"
_RECEIVER = re.compile(r"(\w+)\.\w+\(\s*$")


class Route(NamedTuple):
    method: str
    path: str
    """With `{{id}}` for a part that varies."""
    file: str
    offset: int


def routes_in(file: str, text: str, mounts: Mounts) -> Iterator[Route]:
    if found := _NEXT.search(file):
        path = re.sub(r"\[.*?\]", "{{id}}", re.sub(r"/\(.*?\)", "", found[1])).rstrip("/") or "/"
        for export in re.finditer(r"export (?:async function|function|const) (GET|POST)\b", text):
            yield Route(export[1], path, file, export.start())
        return
    spots = [(match, match[1], match[2] + ("{id}" if match[3] else "")) for match in _PATH.finditer(text)]
    spots += [(match, None, "") for match in re.finditer(r"""(?<=\.post\()(""|'')""", text)]
    spots += [(match, None, match[1].replace("\\", "") + "{id}") for match in _PATTERN.finditer(text)]
    for spot, method, path in spots:
        start = text.rfind("\n", 0, spot.start()) + 1
        if not text[start : spot.start()].strip():
            start = text.rfind("\n", 0, max(start - 1, 0)) + 1  # the path of a call that is wrapped
        line = text[start : spot.end()] + text[spot.end() :].partition("\n")[0]
        if (method or _ROUTES.search(line)) and not re.search(_NOT_A_ROUTE, line):
            path = re.sub(r"\{[^}]*\}|<[^>]*>|:\w+", "{{id}}", path)
            if path.endswith("/") and re.search(r"(?i)startswith", line):
                path += "{{id}}"
            receiver = _RECEIVER.search(text, start, spot.start())
            prefix = mounts.prefix(file, text.count("\n", 0, spot.start()) + 1, receiver[1]) if receiver else ""
            path = prefix if prefix and path == "/" and not file.endswith(".py") else prefix + path
            yield Route(method or _method(line, text[:start]), path or "/", file, spot.start())


def _method(line: str, above: str) -> str:
    if named := _METHOD.findall(line):
        return "POST" if "POST" in map(str.upper, named) else str(named[0]).upper()
    enclosing = _ENCLOSING.findall(above)
    return "".join(enclosing[-1]) if enclosing and not line.lstrip().startswith("@") else "GET"
