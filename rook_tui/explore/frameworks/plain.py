"""Code in which nothing declares an agent: there is a prompt, and a table of tools."""

import re
from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.frames import Value, frame_of, value_in
from rook_tui.explore.code.literals import Passage, prompt_of
from rook_tui.explore.code.program import Program
from rook_tui.explore.code.resolve import bound, options
from rook_tui.explore.draft import Draft, Toolbox
from rook_tui.explore.frameworks.sites import prompt_constant
from rook_tui.explore.tools import collect, tool_from
from rook_tui.explore.words import vocabulary, words

_TABLE = vocabulary("tools tool toolbox toolset functions actions skills capabilities")
_TABLE_HOLDS = r"(?i)(tool|functions|actions|skills|capabilities)\w*(:[^=\n]+)? = |@[\w.]*(tool|action)"
_PROMPT = (
    r"(?im)^[ \t]*(?:export |const |let |var )*\w*(prompt|instruction|system|persona|preamble|policy)\w*(:[^=\n]+)? ="
)
_WORDS = ("PROMPT", "rompt", "INSTRUCTION", "nstruction", "SYSTEM", "PERSONA", "ersona", "POLICY", "PREAMBLE")


def recognise(program: Program, taken: set[str]) -> Iterator[Draft]:
    """`taken` holds the files of agents that are known already."""
    tree = program.tree
    for module in program.candidates(
        _WORDS, _PROMPT, r"(?i)\byou(r| are|'re| work| help)\b|system_?prompt|\.(md|txt)\b"
    ):
        prompt = None if module.file in taken else prompt_constant(program, [module.file], sure=True)
        if prompt is None:
            continue
        users = [each.file for each in program.users(module.file, "")[1:] if module.file in program.imports(each.file)]
        near = [module.file, *program.imports(module.file), *users, *(f for u in users for f in program.imports(u))]
        box = Toolbox()
        for file in dict.fromkeys(near):
            if file not in taken and not box.tools and re.search(_TABLE_HOLDS, tree.text(file)):
                box = tools_in(program, file)
        if box.tools:
            yield _draft(prompt, prompt_of(prompt), module, box)


def _draft(prompt: Value, passages: list[Passage], module: n.Module, box: Toolbox) -> Draft:
    line = prompt.node.line if prompt.file == module.file else 1
    return Draft("", module.file, line, "plain", "", passages, box)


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
    tables = [_table(value) for value in _tables(program, module)]
    tables.sort(key=lambda each: -sum(bool(tool.description) + len(tool.parameters) for tool in each.tools.values()))
    for table in tables if not box.tools else ():
        if not box.tools or box.tools.keys() & table.tools.keys():
            for tool in table.tools.values():
                box.add(tool)
    return box


def _tables(program: Program, module: n.Module) -> Iterator[Value]:
    for scope in module.scopes:
        for name in scope.bindings:
            if _TABLE & set(words(name)):
                found = (each for one in bound(frame_of(program, scope), name) for each in options(one))
                yield from (each for each in found if isinstance(each.node, n.Map | n.Seq))


def _table(value: Value) -> Toolbox:
    box = Toolbox()
    members = value.node.items if isinstance(value.node, n.Seq) else []
    if not any(isinstance(each, n.Const) for each in members):
        collect(box, value)
    return box
