"""Which agents of a project pass work to which, and so which are the front doors."""

from collections.abc import Iterator
from posixpath import dirname

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.program import Value, value_in
from rook_tui.explore.code.resolve import argument, options
from rook_tui.explore.draft import Delegate, Draft
from rook_tui.explore.frameworks.sites import chain_start
from rook_tui.explore.knowledge.python_object import NEAREST_FILES, RUNS, holds, runs_in

_WRAPS = ("AgentTool", "Runner", "InMemoryRunner")


def link(drafts: list[Draft]) -> None:
    """Whoever first delegates to an agent is its parent. Where handoffs go in a circle, the entry is nobody's child."""
    for draft in drafts if len(drafts) > 1 else ():
        others = [other for other in drafts if other is not draft]
        for delegate in draft.toolbox.delegates:
            for other in _meant(delegate, draft, others):
                draft.links.setdefault(other, delegate)
    leaders = [draft for draft in drafts if draft.links]
    for draft in sorted(leaders, key=lambda draft: (draft.team is None, not _is_started(draft), -len(draft.links))):
        for child in draft.links:
            if child.parent is None and child not in draft.ancestry:
                child.parent = draft


def _meant(delegate: Delegate, holder: Draft, others: list[Draft]) -> list[Draft]:
    target = delegate.target
    if isinstance(target, str):
        named = [other for other in others if other.name == target]
        beside = [other for other in named if dirname(other.file) == dirname(holder.file)]
        is_sure = len(named) == 1 and named[0].framework == holder.framework != "claude-code"
        return beside or (named if is_sure else [])
    if isinstance(target.node, n.Func):
        run = list(_run_by(target))
        made = [other for other in others if other.file == target.file and _is_within(other.line, target.node)]
        return made + [other for value in run for other in made_by(value, others)]
    return made_by(target, others)


def made_by(value: Value, drafts: list[Draft]) -> list[Draft]:
    """The agents that a value may be. Where one call makes several, those that were made for this value."""
    node = chain_start(value).node
    found = [draft for draft in drafts if draft.site in (node, value.node)]
    return [draft for draft in found if len(found) > 1 and draft.made and holds(value, draft.made)] or found


def _is_within(line: int, function: n.Func) -> bool:
    return function.line <= line <= function.last_line


def _run_by(function: Value) -> Iterator[Value]:
    """What a function runs as one would run an agent: `Runner.run(it, …)`, `it.invoke(…)` or `it(…)`."""
    assert isinstance(function.node, n.Func)
    for name, calls in function.node.module.calls.items():
        for call, scope in calls:
            if not _is_within(call.line, function.node):
                continue
            site = value_in(function.program, scope, call)
            if name in RUNS or name in _WRAPS:
                yield from options(argument(site, 0, "starting_agent", "agent"))
            if name in RUNS and isinstance(call.callee, n.Attr):
                yield from options(site.at(call.callee.owner))
            elif isinstance(call.callee, n.Name):
                yield from options(site.at(call.callee))


def _is_started(draft: Draft) -> bool:
    """Whether the project's own code runs this agent, and does not only hand over to it."""
    if draft.made is None:
        return False
    program = draft.made.program
    files = (draft.file, *program.imports.importers(draft.file)[:NEAREST_FILES])
    return any(is_own for file in files for _, is_own in runs_in(program.module(file), draft.made))
