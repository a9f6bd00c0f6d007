"""MCP servers whose source is in the project."""

import re
from collections.abc import Iterator

from rook_tui.domain.agent import Tool
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import field, prompt_of, text_of
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.resolve import argument, options, returned
from rook_tui.explore.code.uses import uses
from rook_tui.explore.draft import Draft, Toolbox
from rook_tui.explore.frameworks.plain import tools_in
from rook_tui.explore.frameworks.sites import calls_named, origins
from rook_tui.explore.tools import attach, collect

_SERVERS = ("FastMCP", "MCPServer", "McpServer", "Server")
_PACKAGES = r"(?:mcp|fastmcp|@modelcontextprotocol|@mastra/mcp)\b"


def recognise(program: Program) -> Iterator[Draft]:
    for module in program.candidates(
        ("mcp", "modelcontextprotocol"), rf"(?:from|import|require)[ (]+['\"]?{_PACKAGES}"
    ):
        yield from _servers_in(program, module)


def _servers_in(program: Program, module: n.Module) -> Iterator[Draft]:
    for call, scope in calls_named(module, _SERVERS):
        site = value_in(program, scope, call)
        if any(re.match(_PACKAGES, origin) for origin in origins(site)):
            toolbox = _tools(site)
            name = text_of(argument(site, 0, "name"))
            prompt = prompt_of(argument(site, None, "instructions"))
            if toolbox.tools or toolbox.dynamic:
                yield Draft("" if "{" in name else name, site.file, call.line, "mcp", "", prompt, toolbox, site=call)


def _tools(server: Value) -> Toolbox:
    toolbox = Toolbox()
    collect(toolbox, argument(server, None, "tools"))
    attach(toolbox, server, ("tool", "add_tool", "addTool", "registerTool", "registerToolTask"))
    for use in uses(server, ("list_tools", "setRequestHandler")):
        assert isinstance(use.node, n.Call)
        about = argument(use, 0)
        lists = about and re.search(r"ListTools|tools/list", n.last_name(about.node) + text_of(about))
        handler = use.at(use.node.decorates) if use.node.decorates else argument(use, 1) if lists else None
        for result in (result for function in options(handler) for result in returned(function)):
            collect(toolbox, field(result, "tools") or result)
    return toolbox


def served_by(program: Program, entry: str) -> list[Tool]:
    """The tools of the server that a file starts, whether or not it uses an SDK."""
    files = program.imports.closure([entry])
    for file in files:
        for draft in _servers_in(program, program.module(file)):
            return list(draft.toolbox.tools.values())
    return next((tools for file in files if (tools := tools_in(program, file))), [])
