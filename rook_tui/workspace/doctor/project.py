"""The project, its active profile and its MCP servers. Only approved servers are started, to list their tools."""

import asyncio
import shutil
from collections.abc import Mapping
from pathlib import Path

from rook_tui.errors import RookError, Step
from rook_tui.runner import capabilities
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.variables import load_variables
from rook_tui.targets.mcp import servers as mcp
from rook_tui.targets.mcp.servers import KnownServer
from rook_tui.text.next_steps import command_for
from rook_tui.text.strings import one_line, plural
from rook_tui.text.template import unset_variables
from rook_tui.workspace.doctor.check import UNKNOWN, Check, edit_command, failed


def active(session: Session) -> AgentStore | None:
    try:
        return session.workspace.active_agent()
    except RookError:
        return None


async def project(session: Session) -> Check:
    name, agents = session.workspace.project, session.workspace.agents()
    if not agents:
        return Check("project", "WARN", f"{name}, with no agent yet", command_for(Step.EXPLORE))
    store = active(session)
    if store is None:
        detail = f"{name}, with {plural(len(agents), 'agent')} and none active"
        return Check("project", "WARN", detail, command_for(Step.USE_AGENT.on(agents[0].id)))
    return Check("project", "PASS", f"{name}, agent {store.id} with {plural(len(store.load().tools), 'tool')}")


def rules(session: Session) -> list[Check]:
    """Nothing for an agent with no rules.yaml, or one whose agent.yaml is broken, which `project` reports."""
    store = active(session)
    if store is None or not store.rules.exists:
        return []
    try:
        agent = store.load()
    except RookError:
        return []
    warnings: list[str] = []
    try:
        book = store.rules.load(agent, warnings)
    except RookError as error:
        return [Check("rules", "FAIL", error.message, edit_command(store.rules.path))]
    if warnings:
        return [Check("rules", "WARN", warnings[0], edit_command(store.rules.path))]
    return [
        Check("rules", "PASS", f"{len(book.enforced)} enforced, with {plural(len(book.unread), 'unread sentence')}")
    ]


async def profile(session: Session) -> Check:
    store = active(session)
    if store is None or store.profiles.active_id() is None:
        return Check("profile", "WARN", "none", command_for(Step.ADD_PROFILE))
    found = store.profiles.load()
    named = f"{found.id} ({found.kind})"
    if unset := unset_variables([found.brief(), found.needs], load_variables(session.home, session.workspace.root)):
        fix = command_for(Step.SET_VARIABLE.on(unset[0]))
        purposes = {name: f" ({one_line(purpose, 100)})" for name, purpose, _ in found.needed_variables if purpose}
        listed = ", ".join(name + purposes.get(name, "") for name in unset)
        return Check("profile", "FAIL", f"{named} needs a value for {listed}", fix)
    for phase, hook in found.hooks.items():
        if hook.script[:1] != "~" and "{" not in hook.script and not (session.workspace.root / hook.script).is_file():
            fix = edit_command(store.profiles.path(found.id))
            return Check("profile", "FAIL", f"{named} has the `{phase}` hook {hook.script}, which is not there", fix)
    for start in (found.serve, found.invoke):
        if start and start.argv and _is_missing(start.argv[0], session.workspace.root / start.cwd, start.env):
            fix = edit_command(store.profiles.path(found.id))
            return Check("profile", "FAIL", f"{named} starts `{start.argv[0]}`, which is not installed", fix)
    if capabilities.seen(session, store, found).works:
        return Check("profile", "PASS", f"{named}, which has been seen to work")
    return Check("profile", "WARN", f"{named}, not tried yet", command_for(Step.CHECK_TARGET))


def known_servers(session: Session) -> list[KnownServer]:
    store = active(session)
    return mcp.known_servers(session, store.load() if store else None)


async def servers(session: Session) -> list[Check]:
    try:
        known = known_servers(session)
    except RookError as error:
        return [failed("mcp", error, Step.LIST_SERVERS)]
    checks = await asyncio.gather(*(_server(session, server) for server in known))
    return checks or [Check("mcp", "PASS", "no servers")]


async def _server(session: Session, known: KnownServer) -> Check:
    name = known.server.name
    if known.state == "disabled":
        return Check("mcp", "PASS", f"{name} is disabled")
    if known.state == "not approved":
        detail = f"{name}: {UNKNOWN}, since Rook may not start it yet"
        return Check("mcp", "WARN", detail, command_for(Step.APPROVE_SERVER.on(name)))
    try:
        tools = await mcp.tools_of(session, known.server)
    except RookError as error:
        return failed("mcp", error, Step.DISABLE_SERVER.on(name))
    return Check("mcp", "PASS", f"{name} answers, with {plural(len(tools), 'tool')}")


def _is_missing(program: str, cwd: Path, env: Mapping[str, str]) -> bool:
    if "{" in program or program in ("python", "python3"):
        return False
    return shutil.which(cwd / program if "/" in program else program, path=env.get("PATH")) is None
