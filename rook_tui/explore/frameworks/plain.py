"""Code in which nothing declares an agent: there is a prompt, and a table of tools."""

import re
from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.frames import Value, frame_of, value_in
from rook_tui.explore.code.literals import prompt_of
from rook_tui.explore.code.program import Program
from rook_tui.explore.code.resolve import bound, entries, items, options
from rook_tui.explore.draft import Draft, Toolbox
from rook_tui.explore.frameworks.sites import OPENING, prompt_constant
from rook_tui.explore.tools import collect, is_text_at, tool_from
from rook_tui.explore.tree import CODE
from rook_tui.explore.words import vocabulary, words

_TABLE = vocabulary("tools tool toolbox toolset functions actions skills capabilities")
_MAYBE_TABLE = vocabulary("registry handlers commands operations specs schemas")
_CONTAINERS = vocabulary(
    "table map mapping list dict defs definitions declarations impls implementations funcs fns by name"
)
_HOLDS_TOOLS = re.compile(
    rf"(?i)({'|'.join(_TABLE | _MAYBE_TABLE)})\w*(:[^=\n]+)? ?= ?|\btools: [\[{{]|@[\w.]*(tool|action)"
)
_HOLDS_PROMPT = re.compile(
    rf"""["'`][\\\s]*{OPENING}"""
    r"""|(?:rompt|ROMPT|nstructions|NSTRUCTIONS|SYSTEM|ersona|ERSONA|PREAMBLE)\w*"""
    r"""(?:\.(?:txt|md)|(?::[^=\n]+)? ?= ?(?:f?["'`(\[]|\w*dedent))"""
)
_WORDS = ("You", "Act as", "rompt", "ROMPT", "nstructions", "NSTRUCTIONS", "SYSTEM", "ersona", "ERSONA", "PREAMBLE")


def recognise(program: Program, taken: set[str]) -> Iterator[Draft]:
    """`taken` holds the files of agents that are known already."""
    tree = program.tree
    for file in sorted({file for word in _WORDS for file in program.imports.mentioning(word)} - taken):
        likely = tree.in_focus(file) and _HOLDS_PROMPT.search(tree.text(file))
        prompt = prompt_constant(program, [file], sure=True) if likely else None
        if prompt and (prompt.file == file or not prompt.file.endswith(CODE)):
            near = (each for each in _near(program, file) if each not in taken)
            boxes = (tools_in(program, each) for each in near if _HOLDS_TOOLS.search(tree.text(each)))
            if box := next((each for each in boxes if each.tools), None):
                line = prompt.node.line if prompt.file == file else 1
                yield Draft("", file, line, "plain", "", prompt_of(prompt), box)


def _near(program: Program, file: str) -> Iterator[str]:
    """The file, what it imports, and each file that imports it with that one's imports."""
    yield from (file, *program.imports.of(file))
    for user in program.imports.importers(file)[:20]:
        yield from (user, *program.imports.of(user))


def tools_in(program: Program, file: str) -> Toolbox:
    """A file's decorated tools and tables. Where a table of schemas and one of functions agree, they are merged."""
    module, box = program.module(file), Toolbox()
    for scope in module.scopes:
        marks = [each for each in scope.decorators if {"tool", "action"} & set(words(n.last_name(each)))]
        if (
            marks
            and isinstance(scope, n.Func)
            and scope.parent
            and not {"list", "call"} & set(words(n.last_name(marks[0])))
        ):
            box.add(
                tool_from(
                    value_in(program, scope.parent, scope), registration=value_in(program, scope.parent, marks[0])
                )
            )
    tables = list(_tables(program, module))
    tables.sort(key=lambda each: -sum(bool(tool.description) + len(tool.parameters) for tool in each.tools.values()))
    for table in tables if not box.tools else ():
        if not box.tools or box.tools.keys() & table.tools.keys():
            for tool in table.tools.values():
                box.add(tool)
    return box


def _tables(program: Program, module: n.Module) -> Iterator[Toolbox]:
    for name, value in _named_values(program, module):
        for table in (each for each in options(value) if isinstance(each.node, n.Map | n.Seq)):
            box = Toolbox()
            collect(box, table)
            described = any(tool.description for tool in box.tools.values())
            members = [item for _, item in entries(table)] or items(table)
            only_words = all(map(is_text_at, members)) and isinstance(table.node, n.Seq)
            if not only_words and (described or _TABLE & set(words(name))):
                yield box


def _named_values(program: Program, module: n.Module) -> Iterator[tuple[str, Value]]:
    def telling(name: str) -> bool:
        parts = [word for word in words(name) if word not in _CONTAINERS]
        return bool(parts) and parts[-1] in _TABLE | _MAYBE_TABLE

    for scope in module.scopes:
        for name in filter(telling, scope.bindings):
            if not isinstance(scope, n.Func) or isinstance(scope.bindings[name][0].node, n.Map | n.Seq):
                yield from ((name, each) for each in bound(frame_of(program, scope), name))
    own = (each for owner in ("self", "this") for each in module.writes.get(owner, ()))
    sets: list[tuple[n.Node | None, n.Node, n.Scope]] = [
        (each.key, n.Attr(each.owner, "tools"), each.scope) for each in own
    ]
    sets += [
        (key, item, scope)
        for mapping, scope in module.maps
        for key, item in mapping.entries
        if isinstance(item, n.Map | n.Seq)
    ]
    for key, item, scope in sets:
        if isinstance(key, n.Const) and key.value == "tools":
            yield "tools", value_in(program, scope, item)
