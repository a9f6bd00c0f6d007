"""Tools in a list or a mapping that no framework is handed."""

import re
from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.bindings import bound
from rook_tui.explore.code.literals import data_of
from rook_tui.explore.code.program import Program, Value, frame_of, value_in
from rook_tui.explore.code.resolve import entries, items, options
from rook_tui.explore.draft import Toolbox
from rook_tui.explore.frameworks.prompts import SETTINGS, settings_in
from rook_tui.explore.tools import collect, is_text_at
from rook_tui.text.words import vocabulary, words

TABLE = vocabulary("tools tool toolbox toolset toolbelt toolkit functions actions skills capabilities abilities")
MAYBE_TABLE = vocabulary("registry handlers commands operations ops specs schemas dispatch dispatcher catalog manifest")
_CONTAINERS = vocabulary("""
    table map mapping list dict defs definitions declarations impls implementations funcs fns by name index descriptions
""")
_WRITERS = re.compile(r"(?i)^_?(writ|mutat|destructive|side_?effect)\w*$")
_READERS = re.compile(r"(?i)^_?(read_?only|read_?tools|safe_?tools)\w*$")


def tables(program: Program, module: n.Module) -> list[Toolbox]:
    """The one that says most about its tools comes first."""
    found = list(_tables(program, module))
    return sorted(
        found, key=lambda table: -sum(bool(tool.description) + len(tool.parameters) for tool in table.tools.values())
    )


def declared_effects(program: Program, module: n.Module, names: set[str]) -> dict[str, bool]:
    """Whether each tool writes, from a list such as `WRITE_TOOLS` or `READ_ONLY`."""
    for name in module.scope.bindings:
        if _WRITERS.match(name) or _READERS.match(name):
            listed = data_of(value_in(program, module.scope, n.Name(name)))
            if isinstance(listed, list) and listed and set(map(str, listed)) <= names:
                return {tool: (tool in listed) == bool(_WRITERS.match(name)) for tool in names}
    return {}


def _tables(program: Program, module: n.Module) -> Iterator[Toolbox]:
    for name, value in _named_values(program, module):
        for table in (option for option in options(value) if isinstance(option.node, n.Map | n.Seq)):
            toolbox = Toolbox()
            collect(toolbox, table)
            members = [item for _, item in entries(table)] or items(table)
            only_words = all(map(is_text_at, members))
            described = not only_words and any(tool.description for tool in toolbox.tools.values())
            undefined = toolbox.tools.keys() - {scope.name for scope in module.scopes}
            mere_names = only_words and isinstance(table.node, n.Seq) and undefined
            if not mere_names and (described or TABLE & set(words(name))):
                yield toolbox


def _named_values(program: Program, module: n.Module) -> Iterator[tuple[str, Value]]:
    def telling(name: str) -> bool:
        parts = [word for word in words(name) if word not in _CONTAINERS]
        return bool(parts) and parts[-1] in TABLE | MAYBE_TABLE

    if re.search(r"(^|/)tools(/__init__|/index)?\.\w+$", module.file):
        everything = (name for name in module.scope.bindings if name in ("ALL", "all", "default"))
        yield from (("tools", held) for name in everything for held in bound(frame_of(program, module.scope), name))
    for scope in module.scopes:
        for name in filter(telling, scope.bindings):
            if not isinstance(scope, n.Func) or isinstance(scope.bindings[name][0].node, n.Map | n.Seq):
                yield from ((name, held) for held in bound(frame_of(program, scope), name))
    own = (write for owner in ("self", "this") for write in module.writes.get(owner, ()))
    sets: list[tuple[n.Node | None, n.Node, n.Scope]] = [
        (write.key, n.Attr(write.owner, str(getattr(write.key, "value", ""))), write.scope) for write in own
    ]
    sets += [
        (key, item, scope)
        for mapping, scope in module.maps
        for key, item in mapping.entries
        if isinstance(item, n.Map | n.Seq)
    ]
    for key, item, scope in sets:
        if isinstance(key, n.Const) and (key.value == "tools" or (isinstance(item, n.Attr) and telling(item.name))):
            yield str(key.value), value_in(program, scope, item)
    if module.file.endswith(SETTINGS):
        yield from ((name, item) for _, name, item in settings_in(program, module.file) if name in TABLE)
