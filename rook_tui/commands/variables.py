"""The `env` commands."""

import sys
from typing import TYPE_CHECKING, Annotated

from rook_tui import limits
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import table, text
from rook_tui.errors import RookError

if TYPE_CHECKING:
    from rook_tui.session import Session


_Everywhere = Annotated[bool, Param("--global", "For every workspace, not only this one.")]


@command("env list", "List the names that have a value for ${VAR}", default=True)
async def list_values(session: "Session") -> Outcome:
    from dataclasses import asdict

    from rook_tui.workspace.variables import list_variables

    found = list_variables(session)
    rows = [
        (variable.name, variable.source or text("no value", "red"), ", ".join(variable.used_by)) for variable in found
    ]
    view = table(rows, ("name", "from", "used by")) if rows else "No values are kept. Add one with `rook env set NAME`."
    return Outcome({"variables": [asdict(variable) for variable in found]}, view)


@command("env set", "Keep a value for ${VAR}, outside the project")
async def set_value(
    session: "Session",
    *,
    name: Annotated[str, Param("NAME", "The name, or NAME=VALUE.")],
    value: Annotated[str | None, Param("[VALUE]", "Left out, it is asked for unseen; - reads it from stdin.")],
    everywhere: _Everywhere,
) -> Outcome:
    from rook_tui.workspace.variables import set_variable

    if value is None and "=" in name:
        name, value = name.split("=", 1)
    elif value == "-":
        value = (await read_stdin()).rstrip("\r\n")
    await set_variable(session, name, value, everywhere=everywhere)
    return Outcome({"name": name}, f"Kept {name} for {'every workspace' if everywhere else 'this workspace'}.")


@command("env rm", "Forget a value")
async def remove_value(
    session: "Session", *, name: Annotated[str, Param("NAME", "The name.")], everywhere: _Everywhere
) -> Outcome:
    from rook_tui.workspace.variables import forget_variable

    forget_variable(session, name, everywhere=everywhere)
    return Outcome({"name": name}, f"Forgot {name}.")


async def read_stdin() -> str:
    import asyncio

    from rook_tui.store.files import decode

    if sys.stdin is None or sys.stdin.isatty():
        raise RookError("`-` reads what is piped in, and nothing is. Pipe it in, or leave `-` out to be asked.")
    data = await asyncio.to_thread(sys.stdin.buffer.read, limits.DEFINITION_BYTES + 1)
    if len(data) > limits.DEFINITION_BYTES:
        raise RookError(f"stdin: larger than the limit of {limits.DEFINITION_BYTES // limits.MIB} MiB.")
    return decode(data, "stdin")
