"""Choosing among the ways to reach an agent that its source shows."""

import re
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

from rook_tui.explore.code.program import Program
from rook_tui.explore.draft import Draft
from rook_tui.explore.frameworks.claude_code import command_of
from rook_tui.explore.knowledge.draft_profile import (
    from_any_loop,
    from_command,
    from_routes,
    from_script,
    server_obstacle,
)
from rook_tui.explore.knowledge.langgraph_config import declared_graph, from_graph_server
from rook_tui.explore.knowledge.mounts import Mounts
from rook_tui.explore.knowledge.python_profile import from_function, from_object, from_page, is_open_page

_MOUNTS = re.compile(r"\.(use|route|mount|add_subapp|include_router|register\w*)\(")


class WayIn(NamedTuple):
    profile: dict[str, Any] | None
    notes: tuple[str, ...] = ()


def best_way_in(program: Program, draft: Draft, servers: list[str], callers: list[str], home: str) -> WayIn:
    """The agent's object shows its calls, so it comes first, unless a server offers what the object cannot."""
    tree = program.tree
    if draft.command:
        return WayIn(from_command(command_of(draft), home))
    if draft.team:
        draft = replace(draft, made=draft.team, file=draft.team.file)
        callers = list(dict.fromkeys([draft.file, *program.imports.importers(draft.file), *callers]))
    graph = declared_graph(draft.made) if draft.made else None
    if graph and graph.needs_server:
        return WayIn(from_graph_server(tree, graph))
    mounts = Mounts(program, [name for name in callers if _MOUNTS.search(tree.text(name))] if servers else [])
    server = from_routes(program, servers, mounts, home)
    direct = from_object(program, draft, callers, home, graph)
    if direct is None:
        obstacle = None if server and server.is_chat else server_obstacle(tree, callers, mounts)
        if server and not obstacle:
            return WayIn(server.profile)
        profile = _without_server(program, draft, callers, home)
        return WayIn(profile, (obstacle,) if obstacle and not profile else ())
    if server and server.knows_request:
        shows_state = "reset" in server.profile or "probes" in server.profile
        if not direct.is_complete or (shows_state and "serve" in server.profile):
            return WayIn(server.profile)
    return WayIn(direct.profile, tuple(direct.notes))


def _without_server(program: Program, draft: Draft, callers: list[str], home: str) -> dict[str, Any] | None:
    """What a user meets comes before the function behind it, since it may catch that function's errors."""
    tree, near = program.tree, callers[:5]
    page = from_page(tree, callers, home)
    is_open = any(is_open_page(tree.text(file)) for file in callers)
    return (
        from_script(tree, near, home)
        or (page if is_open else None)
        or from_function(program, draft, home)
        or page
        or from_any_loop(program, callers, home)
    )


def for_subagent(own: dict[str, Any] | None, parents: dict[str, Any] | None) -> dict[str, Any] | None:
    """A subagent is called directly if it can be, and otherwise through its parent."""
    if not own or not parents or "object" not in own["invoke"]:
        return own or deepcopy(parents)
    above = parents["invoke"]
    needs_parent = above.get("script") or ("context" in above and "context" not in own["invoke"])
    return deepcopy(parents) if needs_parent else own
