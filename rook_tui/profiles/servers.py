"""Adding, approving and switching off MCP servers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rook_tui.domain.agent import Agent, McpServer
from rook_tui.errors import RookError, Step
from rook_tui.profiles.add import keep_secrets, secret_extractor_for
from rook_tui.profiles.importing.words import split
from rook_tui.session import Session
from rook_tui.store.servers import ADDED, set_disabled, set_server
from rook_tui.targets.mcp.servers import KnownServer, known_servers, server_question


def _agent(session: Session) -> Agent | None:
    return session.workspace.active_agent().load() if session.workspace.agents() else None


def list_servers(session: Session) -> list[KnownServer]:
    """As they stand without this command's `--yes`."""
    return known_servers(replace(session, options=session.options._replace(yes=False)), _agent(session))


def find_server(session: Session, name: str) -> KnownServer:
    known = list_servers(session)
    if found := next((entry for entry in known if entry.server.name == name), None):
        return found
    cause = f"There is no MCP server `{name}`."
    if not known:
        raise RookError(cause, next_step=Step.ADD_SERVER)
    raise RookError(f"{cause} Choose from: {', '.join(entry.server.name for entry in known)}.")


def add_server(
    session: Session, name: str, words: Sequence[str], *, env: Sequence[str] = (), headers: Sequence[str] = ()
) -> KnownServer:
    """`words` are a URL or a command. Whoever types a definition has approved it."""
    if not re.fullmatch(r"\w[\w-]*", name) or "__" in name:
        raise RookError(
            "A server's name is letters, digits, `-` and single `_`, as it becomes a part of its tools' names."
        )
    if len(words) == 1 and " " in words[0].strip():
        words = [word for piece in split(words[0]) for word in piece.words]
    if not words or not words[0]:
        raise RookError("A server needs its URL or its command.", next_step=Step.GIVE_SERVER.on(name))
    definition: dict[str, object] = {"name": name}
    if re.match(r"https?://", words[0]):
        definition |= {"url": words[0], "headers": _pairs(headers, ":", Step.GIVE_HEADER)}
    else:
        definition |= {"command": words[0], "args": list(words[1:]), "cwd": str(session.cwd.resolve())}
        definition |= {"env": _pairs(env, "=", Step.GIVE_SERVER_VARIABLE)}
    extractor = secret_extractor_for(session, name)
    server = McpServer.model_validate(extractor.action(definition))
    keep_secrets(session, extractor.values)
    with session.workspace.editing_settings():
        set_server(session.workspace, name, server)
    set_disabled(session.home, session.workspace.root, name, False)
    session.remember(server_question(server))
    return find_server(session, name)


def _pairs(given: Sequence[str], sign: str, next_step: Step) -> dict[str, str]:
    if any(sign not in pair for pair in given):
        raise RookError(f"A name and its value need `{sign}` between them.", next_step=next_step)
    return {name.strip(): value.strip() for name, _, value in (pair.partition(sign) for pair in given)}


def remove_server(session: Session, name: str) -> None:
    source = find_server(session, name).server.source
    if source != ADDED:
        message = f"`{name}` is declared in {source}, which Rook does not edit."
        raise RookError(message, next_step=Step.DISABLE_SERVER.on(name))
    set_server(session.workspace, name, None)


def switch_server(session: Session, name: str, *, enabled: bool) -> KnownServer:
    set_disabled(session.home, session.workspace.root, find_server(session, name).server.name, not enabled)
    return find_server(session, name)


def approve_server(session: Session, name: str) -> KnownServer:
    session.remember(server_question(find_server(session, name).server))
    return find_server(session, name)
