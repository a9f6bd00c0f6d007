"""The values for `${VAR}`. Only their names ever leave this module."""

import os
from contextlib import suppress
from dataclasses import dataclass

from rook_tui.errors import RookError, Step
from rook_tui.session import Session
from rook_tui.store.servers import added_servers
from rook_tui.store.variables import remove_variable, set_variables, stored_variables
from rook_tui.text.template import variables_in


@dataclass(frozen=True)
class Variable:
    name: str
    source: str | None
    """Where the value in force comes from: `environment`, `workspace` or `global`. None if there is none."""
    used_by: list[str]


def list_variables(session: Session) -> list[Variable]:
    """Those that are kept, and those that a profile or a server uses."""
    users: dict[str, list[str]] = {}
    for user, definition in _definitions(session):
        for name in variables_in(definition):
            users.setdefault(name, []).append(user)
    sources = dict.fromkeys(stored_variables(session.home, None), "global")
    sources |= dict.fromkeys(stored_variables(session.home, session.workspace.root), "workspace")
    return [
        Variable(name, "environment" if os.environ.get(name) else sources.get(name), users.get(name, []))
        for name in sorted({*sources, *users})
    ]


def _definitions(session: Session) -> list[tuple[str, object]]:
    servers = added_servers(session.workspace)
    found: list[tuple[str, object]] = []
    for store in session.workspace.agents():
        with suppress(RookError):
            servers += store.load().servers
        for profile_id in store.profiles.ids():
            with suppress(RookError):
                found.append((f"profile {profile_id}", store.profiles.load(profile_id).brief()))
    return found + list({f"server {server.name}": server.brief() for server in servers}.items())


async def set_variable(session: Session, name: str, value: str | None, *, everywhere: bool = False) -> None:
    if value is None and session.asker.interactive:
        value = await session.asker.read(f"Value for {name}", secret=True)
    if value is None:
        raise RookError("No value was given. Put it after the name, or `-` there to read it from stdin.")
    set_variables(session.home, None if everywhere else session.workspace.root, {name: value})
    if os.environ.get(name, value) not in (value, ""):
        session.say(f"{name} is also set in the environment, which wins. Unset it there to use this value.", "warning")


def forget_variable(session: Session, name: str, *, everywhere: bool = False) -> None:
    if not remove_variable(session.home, None if everywhere else session.workspace.root, name):
        cause = f"No value is kept for {name} here."
        if not everywhere and name in stored_variables(session.home, None):
            raise RookError(f"{cause} It is kept for every workspace.", next_step=Step.REMOVE_GLOBAL_VARIABLE)
        raise RookError(cause, next_step=Step.LIST_VARIABLES)
