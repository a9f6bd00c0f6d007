"""The Claude Agent SDK: Claude Code's own tools by name, and servers that may run in the agent's process."""

from rook_tui.explore.code.literals import field, text_of
from rook_tui.explore.code.program import Value
from rook_tui.explore.code.resolve import entries, items
from rook_tui.explore.draft import Draft, Toolbox
from rook_tui.explore.frameworks.claude_code import named_tool
from rook_tui.explore.servers import declared_servers
from rook_tui.explore.tools import collect


def finish(site: Value, draft: Draft) -> Draft:
    settings, toolbox = field(site, "options") or site, draft.toolbox
    for name, server in entries(field(settings, "mcp_servers", "mcpServers")):
        served = Toolbox()
        collect(served, field(server, "tools"))
        for tool in served.tools.values():
            toolbox.add(tool.model_copy(update={"server": name}))
        if not served.tools:
            toolbox.connect(declared_servers(server, name or ""), f"an MCP server at {server.source}")
    allowed = items(field(settings, "allowed_tools", "allowedTools", "tools"))
    for entry in allowed:
        if (name := text_of(entry)) and "{" not in name and (named := named_tool(name, entry.source)):
            toolbox.add(named)
    if not allowed:
        toolbox.unknown(f"Claude Code's own tools, since {site.source} lists none")
    return draft
