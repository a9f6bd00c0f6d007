"""The context, or dependencies, that a framework's agent must be called with."""

import re
from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.objects import class_of, required_parameters
from rook_tui.explore.code.program import Value, value_in
from rook_tui.explore.code.resolve import argument, options, returned
from rook_tui.explore.code.spelling import ASKS_THE_USER, UNKNOWN, importable, spell
from rook_tui.explore.knowledge.python_object import (
    NEAREST_FILES,
    Reference,
    needs_no_arguments,
    runs_in,
    runs_on_import,
)

_KEYWORDS = {"openai-agents": "context", "pydantic-ai": "deps", "langgraph": "context", "langchain": "context"}
_TYPED = repr("test")
"""Where the program asks a person for a value, any text is one that it can get."""


def context_for(site: Value, framework: str, agent: Reference, callers: list[str]) -> Reference | None:
    """None if it needs none. The expression has `UNKNOWN` for each part that the source does not show."""
    if framework not in _KEYWORDS:
        return None
    declared = _declared_class(site)
    found = [
        *(
            reference
            for run, given in _given(site, _KEYWORDS[framework], declared, callers)
            for reference in _as_passed(run, given, site, agent)
        ),
        *(_from_class(declared) if declared else ()),
    ]
    return min(found, key=lambda reference: reference.expression.count(UNKNOWN), default=None)


def _declared_class(site: Value) -> Value | None:
    """`deps_type=Deps`, `context_schema=Context` or `Agent[Context](…)`."""
    declared = argument(site, None, "deps_type", "context_schema")
    callee = site.node.callee if isinstance(site.node, n.Call) else None
    if declared is None and isinstance(callee, n.Index):
        declared = site.at(callee.key.items[0] if isinstance(callee.key, n.Seq) and callee.key.items else callee.key)
    return next((option for option in options(declared) if isinstance(option.node, n.Class)), None)


def _given(site: Value, keyword: str, declared: Value | None, callers: list[str]) -> Iterator[tuple[Value, Value]]:
    """The project's calls of this agent, or of another that takes the same class, each with its context."""
    program = site.program
    for file in callers[:NEAREST_FILES]:
        if file.endswith(".py") and re.search(rf"\b{keyword}\s*=", program.tree.text(file)):
            for run, is_own in runs_in(program.module(file), site):
                given = argument(run, None, keyword)
                classes = (class_of(option) for option in options(given))
                if given and (is_own or (declared and any(cls and cls.node is declared.node for cls in classes))):
                    yield run, given


def _as_passed(run: Value, given: Value, site: Value, agent: Reference) -> Iterator[Reference]:
    module = run.frame.scope.module
    if module is agent.module and run.frame.scope.parent is None:
        # The statements above the call may set up more than the expression shows, so they are run.
        start = module.main_block.start if run.node.line in module.main_block else 1
        above = site.program.tree.text(module.file).split("\n")[start - 1 : run.node.line - 1]
        if not ASKS_THE_USER.search("\n".join(above)):
            yield from _named(module, spell(given, module, as_script=True), as_script=True)
    classes = (cls.frame.scope.module for option in options(given) if (cls := class_of(option)))
    for host in dict.fromkeys((agent.module, *classes, module)):
        if host is agent.module or not runs_on_import(site.program.tree.text(host.file), agent):
            yield from _named(host, spell(given, host, typed=_TYPED))


def _named(module: n.Module, expression: str, *, as_script: bool = False) -> Iterator[Reference]:
    if expression not in (UNKNOWN, "None"):
        yield Reference(module, expression, as_script)


def _from_class(declared: Value) -> Iterator[Reference]:
    """A function beside the class that makes one, or else the class itself."""
    module, name = declared.frame.scope.module, n.last_name(declared.node)
    for function in module.scopes:
        if isinstance(function, n.Func) and function.parent is module.scope and needs_no_arguments(function):
            classes = map(class_of, returned(value_in(declared.program, module.scope, function)))
            if importable(module, function.name) and any(cls and cls.node is declared.node for cls in classes):
                yield Reference(module, function.name)
    if importable(module, name):
        arguments = ", ".join(f"{parameter}={UNKNOWN}" for parameter in required_parameters(declared))
        yield Reference(module, f"{name}({arguments})")
