"""Where a framework's agent can be imported from, and where its project calls it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.objects import instances, required_parameters
from rook_tui.explore.code.program import Frame, Value, value_in
from rook_tui.explore.code.python import parse_python
from rook_tui.explore.code.resolve import argument, options, returned
from rook_tui.explore.code.spelling import UNKNOWN, importable, spell
from rook_tui.targets.python.host.script import is_called_on_import

_SAME_AGENT = ("compile", "with_config", "with_retry", "with_fallbacks", "with_types")
RUNS = """
    run run_sync run_async run_stream run_stream_sync run_streamed iter invoke ainvoke invoke_async stream astream
    astream_events stream_async kickoff kickoff_async launch to_cli to_cli_sync run_demo_loop
""".split()
NEAREST_FILES = 12


class Reference(NamedTuple):
    module: n.Module
    expression: str
    as_script: bool = False
    """It exists only once the module's `__main__` block has run."""


def reference_to(site: Value, callers: list[str]) -> Reference | None:
    """A variable that holds the agent, or else a function or a class that makes it."""
    own = site.frame.scope.module
    files = callers[:NEAREST_FILES] if site.frame.scope.parent or _is_unfinished(site) else [own.file]
    modules = [site.program.module(file) for file in files if file.endswith(".py")]
    if site.frame.rounds:
        return None
    variables = [found for module in modules for found in _variables(site, module)]
    candidates = (
        *(found for found in variables if not found.as_script and found.module is own),
        *_factories(site),
        *_members(site),
        *sorted(variables, key=lambda found: found.as_script),
    )
    return next(iter(candidates), None)


def holds(value: Value | None, site: Value, *, any_reading: bool = False) -> bool:
    """Whether a value may be the agent that is made at `site`, ready to be called."""
    pending = [(option, not _is_unfinished(site)) for option in options(value)]
    for option, finished in pending:
        node = option.node
        if node is site.node:
            if finished and (any_reading or _maker(site.frame) in (None, _maker(option.frame))):
                return True
        elif isinstance(node, n.Call) and isinstance(node.callee, n.Attr) and len(pending) < 100:
            method = node.callee.name
            if method in _SAME_AGENT or method.startswith(("add_", "set_")):
                owners = options(option.at(node.callee.owner))
                pending += [(owner, finished or method == "compile") for owner in owners]
    return False


def runs_in(module: n.Module, site: Value) -> Iterator[tuple[Value, bool]]:
    """Each call in a module that runs an agent, and whether it runs this one."""
    for name in RUNS:
        for call, scope in module.calls.get(name, ()):
            run = value_in(site.program, scope, call)
            subjects = [argument(run, 0, "starting_agent", "agent")]
            if isinstance(call.callee, n.Attr):
                owner = run.at(call.callee.owner)
                subjects += [owner, argument(owner, 0, "agent")]
            yield run, any(holds(subject, site, any_reading=True) for subject in subjects)
    for name in module.calls.keys() & {name for scope in module.scopes for name in _assigned_calls(scope)}:
        for call, scope in module.calls[name]:
            run = value_in(site.program, scope, call)
            if isinstance(call.callee, n.Name) and holds(run.at(call.callee), site, any_reading=True):
                yield run, True


def runs_on_import(source: str, agent: Reference) -> bool:
    """Whether importing a module with this source would call the agent."""
    try:
        return is_called_on_import(parse_python(source), re.split(r"\W", agent.expression)[0])
    except (SyntaxError, RecursionError, ValueError):
        return False


def needs_no_arguments(function: n.Scope) -> bool:
    return all(param.default for param in function.params)


def _assigned_calls(scope: n.Scope) -> Iterator[str]:
    return (name for name, bindings in scope.bindings.items() if isinstance(bindings[-1].node, n.Call))


def _is_unfinished(site: Value) -> bool:
    """A graph cannot be called until it is compiled."""
    return n.last_name(site.node) in ("StateGraph", "MessageGraph", "create_supervisor", "create_swarm")


def _maker(frame: Frame | None) -> n.Node | None:
    """One function may make several agents. They are told apart by the call of that function."""
    return None if frame is None else frame.call.node if frame.call else _maker(frame.parent)


def _variables(site: Value, module: n.Module) -> Iterator[Reference]:
    for name, bindings in module.scope.bindings.items():
        assigned = isinstance(bindings[-1].node, n.Call | n.Name | n.Attr)
        if assigned and holds(value_in(site.program, module.scope, n.Name(name)), site):
            yield Reference(module, name, as_script=not importable(module, name))


def _factories(site: Value) -> Iterator[Reference]:
    module, call = site.frame.scope.module, site.frame.call
    if call and isinstance(call.node, n.Call) and (call.node.args or call.node.keywords.entries) and holds(call, site):
        for host in dict.fromkeys((module, call.frame.scope.module)):
            if UNKNOWN not in (spelled := spell(call, host)):
                yield Reference(host, spelled)
    for function in module.scopes:
        if isinstance(function, n.Func) and function.parent is module.scope and needs_no_arguments(function):
            results = returned(value_in(site.program, module.scope, function))
            if importable(module, function.name) and any(holds(result, site, any_reading=True) for result in results):
                yield Reference(module, function.name)


def _members(site: Value) -> Iterator[Reference]:
    """An attribute or a method of one of the project's classes: `Desk().agent`, `Crew().researcher()`."""
    module = site.frame.scope.module
    cls = next((scope for scope in site.frame.scope.outwards() if isinstance(scope, n.Class)), None)
    if cls is None or cls.parent is not module.scope:
        return
    definition = value_in(site.program, module.scope, cls)
    attributes = (write.key for write in module.writes.get("self", ()) if cls in write.scope.outwards())
    names = dict.fromkeys([*(str(key.value) for key in attributes if isinstance(key, n.Const)), *cls.bindings])
    for instance in instances(definition)[:5]:
        owner = spell(instance, module)
        if UNKNOWN in owner or (owner.endswith("()") and required_parameters(instance)):
            continue
        for name in names:
            member = instance.at(n.Attr(instance, name))
            called = instance.at(n.Call(member, []))
            methods = [option.node for option in options(member) if isinstance(option.node, n.Func)]
            if not methods and holds(member, site, any_reading=True):
                yield Reference(module, f"{owner}.{name}")
            elif methods and needs_no_arguments(methods[0]) and holds(called, site, any_reading=True):
                yield Reference(module, f"{owner}.{name}()")
