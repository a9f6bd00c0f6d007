"""The project, its active profile and its MCP servers. Nothing is started, and the agent is sent nothing."""

import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from rook_tui.domain.agent import McpServer
from rook_tui.domain.errors import RookError
from rook_tui.domain.text import plural
from rook_tui.engine import capabilities
from rook_tui.engine.doctor.check import Check, edit_command
from rook_tui.engine.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.variables import load_variables
from rook_tui.targets.mcp_client import launch_of
from rook_tui.targets.template import unset_variables


def active(session: Session) -> AgentStore | None:
    try:
        return session.workspace.active_agent()
    except RookError:
        return None


async def project(session: Session) -> Check:
    name, agents = session.workspace.project, session.workspace.agents()
    if not agents:
        return Check("project", "WARN", f"{name}, with no agent yet", "rook explore")
    store = active(session)
    if store is None:
        detail = f"{name}, with {plural(len(agents), 'agent')} and none active"
        return Check("project", "WARN", detail, f"rook agent use {shlex.quote(agents[0].id)}")
    return Check("project", "PASS", f"{name}, agent {store.id} with {plural(len(store.load().tools), 'tool')}")


async def profile(session: Session) -> Check:
    store = active(session)
    if store is None or store.profiles.active_id() is None:
        return Check("profile", "WARN", "none", "rook profile add")
    found = store.profiles.load()
    named = f"{found.id} ({found.kind})"
    if unset := unset_variables(found.brief(), load_variables(session.home, session.workspace.root)):
        return Check("profile", "FAIL", f"{named} needs a value for {', '.join(unset)}", f"rook env set {unset[0]}")
    for start in (found.serve, found.invoke):
        if start and start.argv and _is_missing(start.argv[0], session.workspace.root / start.cwd, start.env):
            fix = edit_command(store.profiles.path(found.id))
            return Check("profile", "FAIL", f"{named} starts `{start.argv[0]}`, which is not installed", fix)
    if capabilities.seen(session, store, found).works:
        return Check("profile", "PASS", f"{named}, which has been seen to work")
    return Check("profile", "WARN", f"{named}, not tried yet", "rook profile test")


async def servers(session: Session) -> Check:
    store = active(session)
    declared = store.load().servers if store else []
    variables = load_variables(session.home, session.workspace.root)
    for server in declared:
        if problem := _server_problem(server, session.workspace.root, variables):
            return problem
    return Check("mcp", "PASS", ", ".join(server.name for server in declared) or "no servers")


def _server_problem(server: McpServer, root: Path, variables: Mapping[str, str]) -> Check | None:
    if unset := unset_variables(server.brief(), {"CLAUDE_PROJECT_DIR": ".", "workspaceFolder": ".", **variables}):
        return Check("mcp", "FAIL", f"{server.name} needs a value for {', '.join(unset)}", f"rook env set {unset[0]}")
    if server.command:
        argv, cwd, env = launch_of(server, root, variables)
        if _is_missing(argv[0], cwd, env):
            detail = f"{server.name} starts `{server.command}`, which is not installed. Install it, or:"
            return Check("mcp", "FAIL", detail, f"rook mcp disable {shlex.quote(server.name)}")
    return None


def _is_missing(program: str, cwd: Path, env: Mapping[str, str]) -> bool:
    if "{" in program or program in ("python", "python3"):
        return False
    return shutil.which(cwd / program if "/" in program else program, path=env.get("PATH")) is None
