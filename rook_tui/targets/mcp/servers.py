"""The MCP servers that Rook may start and call, and the tools that they really have."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from rook_tui.domain.action import command_line
from rook_tui.domain.agent import Agent, McpServer, Tool
from rook_tui.domain.questions import Question
from rook_tui.errors import RookError, Step
from rook_tui.protocols.tool_schemas import parameters_of
from rook_tui.session import Session
from rook_tui.store.servers import added_servers, disabled_servers
from rook_tui.store.variables import load_variables
from rook_tui.targets.mcp.client import RemoteTool, connect
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import fingerprint, one_line


@dataclass(frozen=True)
class KnownServer:
    server: McpServer
    state: Literal["approved", "not approved", "disabled"]


def address(server: McpServer) -> str:
    return server.url or command_line([server.command or "", *server.args])


def server_question(server: McpServer) -> Question:
    """Its key covers all that it runs or reaches, so a server that has changed asks again."""
    details = [f"{'Connects to' if server.url else 'Runs'} {one_line(address(server), 400)}"]
    details += [f"In the folder {one_line(server.cwd)}"] if server.cwd != "." and not server.url else []
    details += [f"Sets {one_line(', '.join(given), 200)}" for given in (server.env, server.headers) if given]
    details += [f"From {one_line(server.source)}"] if server.source else []
    definition = {key: value for key, value in server.brief().items() if key not in ("source", "transport")}
    title = f"Let Rook {'connect to' if server.url else 'start'} the MCP server `{one_line(server.name, 60)}`?"
    return Question("server", title, tuple(details), f"mcp.{server.name}", fingerprint(definition))


def known_servers(session: Session, agent: Agent | None) -> list[KnownServer]:
    """The agent's, and those that the user added, which take the place of any of the same name."""
    servers = {server.name: server for server in (*(agent.servers if agent else ()), *added_servers(session.workspace))}
    disabled = disabled_servers(session.home, session.workspace.root)

    def known(server: McpServer) -> KnownServer:
        if server.name in disabled:
            return KnownServer(server, "disabled")
        return KnownServer(server, "approved" if session.permitted(server_question(server)) else "not approved")

    return [known(server) for server in servers.values()]


async def approved_servers(session: Session, agent: Agent, only: set[str] | None = None) -> list[McpServer]:
    """Asks about each that is not yet approved. A no leaves it out, and holds for the rest of the command."""
    approved = []
    for known in known_servers(session, agent):
        name, question = known.server.name, server_question(known.server)
        declined = f"declined:{question.key}"
        if known.state == "disabled" or declined in session.granted or (only is not None and name not in only):
            continue
        if await session.permit(question):
            approved.append(known.server)
        else:
            session.granted.add(declined)
            session.say(f"The MCP server `{name}` was not started.", "warning", Step.APPROVE_SERVER.on(name))
    return approved


async def tools_of(session: Session, server: McpServer) -> list[RemoteTool]:
    root = session.workspace.root
    async with connect(server, root, load_variables(session.home, root)) as connection:
        return await connection.tools()


async def _ask_all(session: Session, servers: list[McpServer]) -> dict[str, list[RemoteTool] | RookError]:
    async def ask(server: McpServer) -> list[RemoteTool] | RookError:
        try:
            return await tools_of(session, server)
        except RookError as error:
            session.say(error.message, "warning", error.next_step)
            return error

    answers = await asyncio.gather(*map(ask, servers))
    return {server.name: answer for server, answer in zip(servers, answers, strict=True)}


async def offered_tools(session: Session, agent: Agent, only: set[str] | None = None) -> list[Tool]:
    """What the approved servers offer, for the user to pick from."""
    answers = await _ask_all(session, await approved_servers(session, agent, only))
    return [as_tool(name, remote) for name, listed in answers.items() if isinstance(listed, list) for remote in listed]


async def confirm_tools(session: Session, agent: Agent) -> Agent:
    """The agent with its servers' real tools, and a note on each difference from what it declares."""
    servers = await approved_servers(session, agent, {server.name for server in agent.servers})
    agent = agent.model_copy(deep=True)
    for name, answer in (await _ask_all(session, servers)).items():
        if isinstance(answer, RookError):
            agent.notes.append(one_line(with_step(answer.message, answer.next_step), 400))
        else:
            _reconcile(agent, name, answer)
    return agent


def _reconcile(agent: Agent, server: str, listed: list[RemoteTool]) -> None:
    declared = {tool.name: tool for tool in agent.tools if tool.server == server}
    open_ended = [entry for entry in agent.dynamic_tools if entry.startswith(f"MCP server {server} ")]
    agent.dynamic_tools = [entry for entry in agent.dynamic_tools if entry not in open_ended]
    extra = []
    for remote in listed:
        real = as_tool(server, remote)
        if tool := declared.pop(remote.name, None):
            tool.presence, tool.parameters = "confirmed", real.parameters
            tool.description = real.description or tool.description
            tool.write = tool.write if remote.read_only is None else not remote.read_only
        elif open_ended:
            agent.tools.append(real)
        else:
            extra.append(real.model_copy(update={"presence": "undeclared"}))
    # A subagent is given only some of a server's tools on purpose.
    if extra and not agent.parent:
        names = ", ".join(tool.name for tool in extra)
        agent.notes.append(f"The MCP server `{server}` also offers {names}, which the agent does not declare.")
        agent.tools += extra
    for tool in declared.values():
        tool.presence = "missing"
        agent.notes.append(f"The agent declares `{tool.full_name}`, which its MCP server does not have.")


def as_tool(server: str, remote: RemoteTool) -> Tool:
    """A tool that does not say that it only reads may write."""
    return Tool(
        name=remote.name,
        server=server,
        write=not remote.read_only,
        description=remote.description,
        parameters=parameters_of(remote.schema),
        presence="confirmed",
    )
