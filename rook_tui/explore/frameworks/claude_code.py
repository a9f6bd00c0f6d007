"""Claude Code's agents, with their skills, their subagents and the servers of `.mcp.json`."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import basename, dirname, join, splitext
from typing import Any

from rook_tui.domain.agent import McpServer, Tool, split_tool
from rook_tui.explore.code.literals import Passage
from rook_tui.explore.code.program import Program
from rook_tui.explore.draft import Delegate, Draft, Toolbox
from rook_tui.explore.effects import writes
from rook_tui.explore.frameworks.mcp import served_by
from rook_tui.explore.markdown import front_matter
from rook_tui.explore.servers import configured_servers, entry_file, server
from rook_tui.explore.tree import Tree, file_of
from rook_tui.store.skills import is_rooks_skill
from rook_tui.text.words import vocabulary

_AGENT = re.compile(r"(.*?)(\.claude/)?agents/.+\.md$")
_DELEGATES = ("Task", "Agent")
_READ_ONLY = vocabulary("Read Grep Glob LS WebFetch WebSearch Skill TodoWrite NotebookRead AskUserQuestion BashOutput")


def recognise(program: Program) -> Iterator[Draft]:
    tree = program.tree
    for file in tree.stamps:
        found = _AGENT.match(file)
        if found and tree.in_focus(file) and _for_claude(tree, file, found[1]):
            settings, body, line = front_matter(tree.text(file))
            if settings.get("name") or settings.get("description"):
                yield _draft(program, file, found[1], settings, Passage(body, file, line))


def _for_claude(tree: Tree, file: str, folder: str) -> bool:
    """Outside `.claude`, a folder of agents is a plugin's, or a collection that is meant to be copied there."""
    if ".claude/agents/" in file:
        return True
    marks = (".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", "CLAUDE.md")
    marked = any(join(place, mark) in tree for place in (folder, tree.top) for mark in marks)
    return marked and {"name", "description"} <= front_matter(tree.text(file))[0].keys()


def projects(program: Program) -> Iterator[Draft]:
    """With skills and MCP servers but no agent file, the project itself is the agent."""
    tree = program.tree
    for config in filter(tree.in_focus, tree.by_basename.get(".mcp.json", ())):
        folder = config.removesuffix(".mcp.json")
        if skills := _skills(tree, folder):
            file = folder + "CLAUDE.md" if folder + "CLAUDE.md" in tree else config
            prompt = Passage(tree.text(file) if file != config else "", file, 1)
            draft = _draft(program, file, folder, {"skills": list(skills)}, prompt)
            draft.name, draft.command = "", [word for word in draft.command if word not in ("--agent", draft.name)]
            yield draft


def _draft(program: Program, file: str, folder: str, settings: dict[str, Any], body: Passage) -> Draft:
    tree = program.tree
    name = str(settings.get("name") or splitext(basename(file))[0])
    draft = Draft(name, file, 1, "claude-code", str(settings.get("description") or ""), [body])
    allowed = _names(settings.get("tools")) if settings.get("tools") not in (None, "", "*") else None
    _grant(program, draft.toolbox, allowed, _servers(tree, file, folder, settings), tree.locate(file, 1, "tools"))
    for denied in _names(settings.get("disallowedTools")):
        draft.toolbox.tools = {key: tool for key, tool in draft.toolbox.tools.items() if not _covers(denied, tool)}
    if allowed is None or any(entry in _DELEGATES for entry in allowed):
        mentioned = dict.fromkeys(re.findall(r"[\w-]+", f"{settings.get('tools')} {body.text}"))
        draft.toolbox.delegates += [Delegate(word, "tool", f"{file}:{body.line}") for word in mentioned]
    wanted = {
        *_names(settings.get("skills")),
        *re.findall(r"[\w-]+", body.text if "skill" in body.text.lower() else ""),
    }
    for skill in (folder for name, folder in _skills(tree, folder).items() if name in wanted):
        draft.policies += [file for file in tree.stamps if file.startswith(skill + "/") and file.endswith(".md")]
    draft.command = ["claude", "-p", "--agent", name, "--output-format", "stream-json", "--verbose"]
    return draft


def command_of(draft: Draft) -> list[str]:
    """Nobody is there to approve a call, so the MCP tools of the agent and of its subagents are allowed beforehand."""
    tools = (tool for member in draft.reached for tool in member.toolbox.tools.values() if tool.server)
    allowed = ",".join(dict.fromkeys(f"mcp__{tool.server}__{tool.name}" for tool in tools))
    return [*draft.command, "--allowedTools", allowed] if allowed else draft.command


def _names(value: object) -> list[str]:
    listed = ",".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return re.findall(r"[\w*.-]+", re.sub(r"\(.*?\)", "", listed))


def _skills(tree: Tree, folder: str) -> dict[str, str]:
    places = (folder + ".claude/skills/", folder + "skills/")
    files = [file for file in tree.by_basename.get("SKILL.md", ()) if file.startswith(places)]
    return {basename(dirname(file)): dirname(file) for file in files if not is_rooks_skill(tree.text(file))}


def _servers(tree: Tree, file: str, folder: str, settings: dict[str, Any]) -> list[McpServer]:
    found = configured_servers(tree, folder + ".mcp.json")
    inline = settings.get("mcpServers")
    for table in inline if isinstance(inline, list) else [inline]:
        for name, config in table.items() if isinstance(table, dict) else ():
            if isinstance(config, dict) and (config.get("command") or config.get("url")):
                found.append(server(name, config, tree.locate(file, 1, name), tree, folder))
    return found


def _covers(pattern: str, tool: Tool) -> bool:
    name = f"mcp__{tool.server}__{tool.name}" if tool.server else tool.name
    return fnmatchcase(name, pattern) or pattern == f"mcp__{tool.server}"


def _grant(
    program: Program, toolbox: Toolbox, allowed: list[str] | None, servers: list[McpServer], source: str
) -> None:
    """With no list of tools, an agent has them all."""
    for declared in servers:
        prefix = f"mcp__{declared.name}"
        whole = allowed is None or any(entry == prefix or fnmatchcase(prefix + "__", entry) for entry in allowed)
        if not whole and not any(entry.startswith(prefix + "__") for entry in allowed or ()):
            continue
        toolbox.servers.append(declared)
        entry = entry_file(program.tree, declared)
        served = (
            [tool.model_copy(update={"server": declared.name}) for tool in served_by(program, entry)] if entry else []
        )
        for tool in served:
            if whole or any(_covers(entry, tool) for entry in allowed or ()):
                toolbox.add(tool)
        if whole and not served:
            toolbox.unknown(f"MCP server {declared.name} at {declared.source}")
    for name in allowed or ():
        if named := named_tool(name, source):
            toolbox.add(named)
        elif not any(name.startswith(f"mcp__{server.name}") for server in servers):
            toolbox.unknown(f"{name} at {source}")
    if allowed is None:
        toolbox.unknown(f"Claude Code's own tools, since {file_of(source)} lists none")


def named_tool(name: str, source: str) -> Tool | None:
    """From an entry in a list of allowed tools; None if the entry stands for many."""
    owner, bare = split_tool(name.partition("(")[0])
    if "*" in bare or bare.startswith("mcp__"):
        return None
    write = writes(bare) if owner else bare not in _READ_ONLY and bare not in _DELEGATES
    return Tool(name=bare, server=owner, write=write, source=source)
