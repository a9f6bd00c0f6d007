"""The values for `${VAR}`. A secret leaves this module only when the user asks to see it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass

from rook_tui.domain.profile import Profile
from rook_tui.errors import RookError, Step
from rook_tui.session import Session
from rook_tui.store.servers import added_servers
from rook_tui.store.variables import load_variables, remove_variable, set_variables, stored_variables
from rook_tui.text.secret_shapes import has_secret_word, names_a_setting
from rook_tui.text.secrets import Masker
from rook_tui.text.template import variables_in

_MAY_HOLD_A_LOGIN = re.compile(r":.*@|=")


@dataclass(frozen=True)
class Variable:
    name: str
    source: str | None
    """Where the value in force comes from: `environment`, `workspace` or `global`. None if there is none."""
    used_by: list[str]
    purpose: str = ""
    """What a profile says that it is for."""


def list_variables(session: Session) -> list[Variable]:
    """Those that are kept, and those that a profile or a server uses."""
    users: dict[str, list[str]] = {}
    profiles = _profiles(session)
    purposes = {name: purpose for profile in profiles for name, purpose, _ in profile.needed_variables if purpose}
    definitions = [(f"profile {profile.id}", [profile.brief(), profile.needs]) for profile in profiles]
    for user, definition in (*definitions, *_servers(session).items()):
        for name in variables_in(definition):
            users.setdefault(name, []).append(user)
    sources = dict.fromkeys(stored_variables(session.home, None), "global")
    sources |= dict.fromkeys(stored_variables(session.home, session.workspace.root), "workspace")
    names = sorted({*sources, *users})
    sources |= {name: "environment" for name in names if os.environ.get(name)}
    return [Variable(name, sources.get(name), users.get(name, []), purposes.get(name, "")) for name in names]


def with_values(session: Session, name: str | None, *, reveal: bool) -> list[tuple[Variable, str | None]]:
    """Each with the value in force. None stands for one that has none, or that may be a secret."""
    found = [variable for variable in list_variables(session) if name in (None, variable.name)]
    if name and not found:
        raise RookError(f"No value is kept for {name}, and no profile uses it.", next_step=Step.LIST_VARIABLES)
    values = load_variables(session.home, session.workspace.root)
    shown = {key for key in (variable.name for variable in found) if key in values}
    shown = {key for key in shown if reveal or _is_a_setting(key, values[key])}
    return [(variable, values[variable.name] if variable.name in shown else None) for variable in found]


def _is_a_setting(name: str, value: str) -> bool:
    """Both its name and its value must say so: a short password can have any name, and an address can hold one."""
    if _MAY_HOLD_A_LOGIN.search(value):  # The masker passes over a password that is short.
        return False
    mask = Masker()
    mask.add_variables(f"${{{name}}}", {name: value})
    mask.add_environment({name: value})
    return bool(name.strip("_")) and names_a_setting(name) and not has_secret_word(name) and mask(value) == value


def _profiles(session: Session) -> list[Profile]:
    found = []
    for store in session.workspace.agents():
        for profile_id in store.profiles.ids():
            with suppress(RookError):
                found.append(store.profiles.load(profile_id))
    return found


def _servers(session: Session) -> dict[str, object]:
    servers = added_servers(session.workspace)
    for store in session.workspace.agents():
        with suppress(RookError):
            servers += store.load().servers
    return {f"server {server.name}": server.brief() for server in servers}


async def set_variable(session: Session, name: str, value: str | None, *, everywhere: bool = False) -> None:
    if value is None and session.asker.interactive:
        value = await session.asker.read(f"Value for {name}", secret=True)
    if value is None:
        raise RookError("No value was given. Put it after the name, or `-` there to read it from stdin.")
    keep_variables(session, {name: value}, everywhere=everywhere)


def keep_variables(session: Session, values: dict[str, str], *, everywhere: bool = False) -> None:
    set_variables(session.home, None if everywhere else session.workspace.root, values)
    for name in (name for name, value in values.items() if os.environ.get(name, value) not in (value, "")):
        session.say(f"{name} is also set in the environment, which wins. Unset it there to use this value.", "warning")


def forget_variable(session: Session, name: str, *, everywhere: bool = False) -> None:
    if not remove_variable(session.home, None if everywhere else session.workspace.root, name):
        cause = f"No value is kept for {name} here."
        if not everywhere and name in stored_variables(session.home, None):
            raise RookError(f"{cause} It is kept for every workspace.", next_step=Step.REMOVE_GLOBAL_VARIABLE)
        raise RookError(cause, next_step=Step.LIST_VARIABLES)
