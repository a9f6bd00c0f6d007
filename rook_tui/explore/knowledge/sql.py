"""The rows that a `.sql` file, or the SQL in a program's strings, seeds a database with."""

import re
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import data_of, text_of
from rook_tui.explore.code.program import Program, value_in

_MENTIONS_INSERT = re.compile(r"(?i)\bINSERT\s+(?:\w+\s+){0,2}INTO\b")


def seeded_tables(program: Program, file: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    text = program.tree.text(file)
    module = program.module(file)
    bound = [
        [value_in(program, scope, arg) for arg in call.args] for call, scope in module.calls.get("executemany", ())
    ]
    if not bound and not _MENTIONS_INSERT.search(text):
        return
    from rook_tui.explore.knowledge.sql_statements import Database  # sqlglot is slow to import

    database = Database([text] if file.lower().endswith(".sql") else _strings(module))
    yield from database.inserted()
    for statement, values in (arguments for arguments in bound if len(arguments) == 2):
        if isinstance(rows := data_of(values), list):
            yield from database.bound(text_of(statement), rows)


def _strings(module: n.Module) -> list[str]:
    """Every string that the code uses, in the order of its lines."""
    waiting: list[object] = [call for calls in module.calls.values() for call, _ in calls]
    waiting += [write.value for writes in module.writes.values() for write in writes]
    for scope in module.scopes:
        waiting += [binding.node for bindings in scope.bindings.values() for binding in bindings]
        waiting += [*scope.loops, *getattr(scope, "returns", ())]
    found: dict[n.Node, str] = {}
    while waiting:
        match node := waiting.pop():
            case list() | tuple():
                waiting += node
            case n.Node() if node not in found and not isinstance(node, n.Scope):
                found[node] = _spelled(node)
                parts = node.parts if isinstance(node, n.Concat) else [getattr(node, f.name) for f in fields(node)]
                waiting += [part for part in parts if not (found[node] and isinstance(part, n.Const))]
    return [found[node] for node in sorted(found, key=lambda node: node.line) if found[node]]


def _spelled(node: n.Node, depth: int = 0) -> str:
    """A string's text, with NULL for a part that is known only at run time."""
    if isinstance(node, n.Concat) and depth < 100:
        return "".join(_spelled(part, depth + 1) or "NULL" for part in node.parts)
    return node.value if isinstance(node, n.Const) and isinstance(node.value, str) else ""
