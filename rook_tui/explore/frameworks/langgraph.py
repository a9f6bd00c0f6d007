"""Graphs built node by node, and LangChain models with tools bound to them."""

import re
from collections.abc import Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import length, prompt_of, source_text, text_of
from rook_tui.explore.code.objects import class_of
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.resolve import argument, dotted, options
from rook_tui.explore.code.uses import uses
from rook_tui.explore.draft import Delegate, Draft, Toolbox
from rook_tui.explore.frameworks.prompts import prompt_constant
from rook_tui.explore.frameworks.sites import (
    calls_named,
    chain_start,
    each_time,
    name_at,
    origins,
    system_message_near,
)
from rook_tui.explore.tools import collect

_GRAPHS = ("StateGraph", "MessageGraph")
_BINDS = ("bind_tools", "bindTools")
_ASKS_MODEL = re.compile(r"\.a?(invoke|stream|batch)\(|generate_content|completions\.create|messages\.create")


def recognise(program: Program) -> Iterator[Draft]:
    claimed: set[n.Node] = set()
    for module in program.candidates(_GRAPHS, "langgraph"):
        for call, scope in calls_named(module, _GRAPHS):
            site = value_in(program, scope, call)
            if any("langgraph" in origin for origin in origins(site)) and (draft := _graph(site, claimed)):
                yield draft
    for module in program.candidates(_BINDS):
        for call, scope in calls_named(module, _BINDS):
            if call not in claimed and n.last_name(scope) not in _BINDS:
                yield from filter(None, map(_bound_model, each_time(program, call, scope)))


def _graph(site: Value, claimed: set[n.Node]) -> Draft | None:
    toolbox, steps = Toolbox(), []
    for node in _nodes(site):
        if dotted(node).endswith("ToolNode") or "ToolNode" in n.last_name(node.node):
            collect(toolbox, argument(node, 0, "tools"))
        elif isinstance(node.node, n.Func):
            steps.append(node)
        elif cls := class_of(node):
            steps += [cls, node]
        elif isinstance(node.node, n.Call):
            toolbox.delegates.append(Delegate(node, "step", node.source))
            steps.append(node)
    steps = _with_helpers(steps)
    for bind in (call for step in steps for call in _binds(step)):
        claimed.add(bind.node)
        collect(toolbox, argument(bind, 0, "tools"))
    if not (
        toolbox.tools
        or toolbox.dynamic
        or toolbox.delegates
        or any(_ASKS_MODEL.search(source_text(step)) for step in steps)
    ):
        return None
    toolbox.delegates += [Delegate(step, "step", step.source) for step in steps if isinstance(step.node, n.Func)]
    program = site.program
    prompt = system_message_near(program, [step.node for step in steps if isinstance(step.node, n.Scope)])
    if length(prompt) < 30:
        prompt = prompt_of(prompt_constant(program, program.imports.closure([site.file])[:20]))
    compiled = _chained(site, "compile")
    names = (text_of(argument(call, None, "name")) or name_at(call) for call in compiled)
    name = next(filter(None, names), name_at(site))
    return Draft(name, site.file, site.node.line, "langgraph", "", prompt, toolbox, site=site.node, made=site)


def _chained(graph: Value, *methods: str) -> list[Value]:
    calls = [value_in(graph.program, scope, call) for call, scope in calls_named(graph.frame.scope.module, methods)]
    return [called for called in calls if chain_start(called).node is graph.node] or uses(graph, methods)


def _nodes(graph: Value) -> Iterator[Value]:
    for call in _chained(graph, "add_node", "addNode"):
        for option in options(argument(call, 1, "action") or argument(call, 0)):
            wrapped = "Runnable" in n.last_name(option.node) and isinstance(option.node, n.Call)
            yield from options(argument(option, 0)) if wrapped else [option]
            if n.last_name(option.node) in ("with_fallbacks", "withFallbacks"):
                yield chain_start(option)


def _with_helpers(steps: list[Value]) -> list[Value]:
    """The nodes' functions, and those of the project that they call by name."""
    found = {step.node: step for step in steps}
    for step in steps:
        for name in set(re.findall(r"\b(\w+)\(", source_text(step))) if isinstance(step.node, n.Scope) else ():
            for option in options(step.at(n.Name(name))):
                if isinstance(option.node, n.Func):
                    found.setdefault(option.node, option)
    return sorted(found.values(), key=lambda step: (step.file, step.node.line))


def _binds(step: Value) -> Iterator[Value]:
    """The `bind_tools` calls within a step, or whose result it names."""
    program, text = step.program, source_text(step)
    for file in [step.file, *program.imports.of(step.file)]:
        if not any(word in program.tree.text(file) for word in _BINDS):
            continue
        lines = program.tree.text(file).split("\n")
        for call, scope in calls_named(program.module(file), _BINDS):
            above = "\n".join(lines[max(call.line - 3, 0) : call.line])
            target = call.target or next(iter(re.findall(r"(\w+) = ", above)[-1:]), "")
            if step.node in scope.outwards():
                yield Value(call, step.frame.down_to(scope))
            elif target and re.search(rf"\b{re.escape(target)}\b", text):
                yield value_in(program, scope, call)


def _bound_model(site: Value) -> Draft | None:
    toolbox = Toolbox()
    collect(toolbox, argument(site, 0, "tools"))
    if not toolbox.tools:
        return None
    program, scope = site.program, site.frame.scope
    prompt = system_message_near(program, [scope]) or prompt_of(prompt_constant(program, [site.file]))
    return Draft(name_at(site), site.file, site.node.line, "langchain", "", prompt, toolbox, site=site.node)
