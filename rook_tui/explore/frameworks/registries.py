"""Tools that a project's own machinery gathers: by a decorator, a call, a base class or a prefix."""

import re
from collections.abc import Iterator
from posixpath import basename, splitext

from rook_tui.domain.agent import Tool
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.objects import class_of
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.resolve import dotted, options
from rook_tui.explore.frameworks.sites import each_time
from rook_tui.explore.tools import callee_name, tool_from
from rook_tui.text.words import vocabulary, words

_MARKS = vocabulary("tool action skill capability")
_NOT_TOOLS = re.compile(
    r"(?i)route|cache|memo|hook|event|listen|middleware|fault|intent|provider|^(on|get|post|put|delete)$"
)
_REGISTERS = re.compile(r"(?i)(register|define|add)_?(tool|action|skill|function)|register|tool")
_PLUMBING = re.compile(
    r"constructor|main|reset|seed|(call|run|execute|dispatch|invoke)(_?[tT]ool)?|\w*([sS]chemas?|[tT]ools)"
)
_NAMES_TOOL = re.compile(r"(?i)name|tool")
_PREFIXED = re.compile(r"_?(?:tool_|tool(?=[A-Z]))(\w+)")


def registered(program: Program, module: n.Module) -> list[Tool]:
    found = (*_decorated(program, module), *_by_call(program, module), *_subclasses(program, module))
    return [tool for tool in found if re.fullmatch(r"[\w.-]+", tool.name)]


def _decorated(program: Program, module: n.Module) -> Iterator[Tool]:
    for scope in module.scopes:
        if scope.parent:
            marks = (value_in(program, scope.parent, decorator) for decorator in scope.decorators)
            if mark := next(filter(_registers, marks), None):
                yield tool_from(value_in(program, scope.parent, scope), registration=mark)


def _registers(mark: Value) -> bool:
    """A decorator that is named for tools, or one of the project's that files what it is given."""
    assert isinstance(mark.node, n.Call)
    name = n.last_name(mark.node)
    if _MARKS & set(words(name)):
        return not {"list", "call"} & set(words(name))
    functions = [option.node for option in options(mark.at(mark.node.callee)) if isinstance(option.node, n.Func)]
    return not _NOT_TOOLS.search(name) and any(map(_stores_its_argument, functions))


def _stores_its_argument(function: n.Func) -> bool:
    """A wrapper that takes any arguments runs at each call, so what it keeps is a log or a cache."""
    return any(
        function in write.scope.outwards() and write.scope.params and not isinstance(write.key, n.Const)
        for owner, writes in function.module.writes.items()
        for write in writes
        if not _NOT_TOOLS.search(owner) and owner not in write.scope.bindings
    )


def _by_call(program: Program, module: n.Module) -> Iterator[Tool]:
    """`registry.register("name", …, function)`, in any order and with or without an object around them."""
    for call, scope in (
        called for name, calls in module.calls.items() if _REGISTERS.fullmatch(name) for called in calls
    ):
        for_tools = re.search(r"(?i)tool|action|skill", callee_name(call))
        in_place = any(isinstance(arg, n.Const | n.Map | n.Call) for arg in call.args[:1]) or call.keywords.entries
        wanted = call.decorates is None and (for_tools or in_place) and not _NOT_TOOLS.search(callee_name(call))
        for site in each_time(program, call, scope) if wanted else ():
            given = [option for arg in call.args for option in options(site.at(arg))[:1]]
            made = [value for value in given if isinstance(value.node, n.Call | n.Map | n.Class)]
            tool = tool_from(made[0] if len(given) == 1 and made else site)
            takes_function = any(isinstance(value.node, n.Func) for value in given)
            signs = (for_tools, tool.description, tool.parameters or takes_function)
            if sum(map(bool, signs)) > 1:
                yield tool


def _subclasses(program: Program, module: n.Module) -> Iterator[Tool]:
    for scope in module.scopes:
        bases = [words(n.last_name(base)) for base in getattr(scope, "bases", ())]
        if scope.parent and any(_MARKS & set(base[-1:]) for base in bases):
            cls = value_in(program, scope.parent, scope)
            tool = tool_from(cls.at(n.Call(cls, [], line=scope.line)))
            if tool.description or tool.name != scope.name:
                yield tool


def prefixed(program: Program, module: n.Module) -> list[Tool]:
    """Functions named `tool_…`, where the code looks them up by that prefix."""
    if not re.search(r"""["'`]_?tool_?(["'`]|\$?\{)""", program.tree.text(module.file)):
        return []
    return [
        tool_from(value_in(program, scope.parent, scope), name[1][0].lower() + name[1][1:])
        for scope in module.scopes
        if isinstance(scope, n.Func) and scope.parent and (name := _PREFIXED.fullmatch(scope.name))
    ]


def gathered(program: Program, module: n.Module) -> list[Tool]:
    """The public functions of a class or a module that is named for tools, or in which they are looked up by name."""
    named = [scope for scope in module.scopes if _is_toolbox(scope)]
    holders = [*_looked_up(program, module), *named]
    for holder in holders:
        functions = [scope for scope in holder.module.scopes if isinstance(scope, n.Func) and scope.parent is holder]
        public = [
            function for function in functions if function.name[:1].isalpha() and not _PLUMBING.fullmatch(function.name)
        ]
        if len(public) > 1:
            return [tool_from(value_in(program, holder, function)) for function in public]
    return []


def _is_toolbox(scope: n.Scope) -> bool:
    name = scope.name if scope.parent else splitext(basename(scope.module.file))[0]
    return not isinstance(scope, n.Func) and words(name)[-1:] in (["tools"], ["toolbox"], ["toolkit"], ["toolset"])


def _looked_up(program: Program, module: n.Module) -> Iterator[n.Scope]:
    """`getattr(backend, name)(**arguments)` and `backend[name](arguments)`."""
    for call, scope in (called for calls in module.calls.values() for called in calls):
        match call.callee:
            case n.Call(callee=n.Name(id="getattr"), args=[owner, key, *_]) | n.Index(owner=owner, key=key):
                for option in options(value_in(program, scope, owner)) if _NAMES_TOOL.search(n.last_name(key)) else ():
                    file = (
                        program.imports.file_of(dotted(option), option.file)
                        if isinstance(option.node, n.Import)
                        else None
                    )
                    holder = program.module(file).scope if file else (class_of(option) or option).node
                    if isinstance(holder, n.Scope) and holder not in scope.outwards():
                        yield holder
