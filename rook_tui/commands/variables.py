"""The `env` commands."""

import sys
from typing import TYPE_CHECKING, Annotated

from rook_tui import limits
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import stack, table, text
from rook_tui.errors import RookError

if TYPE_CHECKING:
    from rook_tui.session import Session


_NONE_KEPT = "No values are kept. Add one with `rook env set NAME`."

_Everywhere = Annotated[bool, Param("--global", "For every workspace, not only this one.")]


@command("env list", "List the names that have a value for ${VAR}", default=True)
async def list_values(session: "Session") -> Outcome:
    from dataclasses import asdict

    from rook_tui.workspace.variables import list_variables

    found = list_variables(session)
    rows = [
        (variable.name, variable.source or text("no value", "red"), ", ".join(variable.used_by)) for variable in found
    ]
    view = table(rows, ("name", "from", "used by")) if rows else _NONE_KEPT
    return Outcome({"variables": [asdict(variable) for variable in found]}, view)


@command(
    "env show",
    "Show the values for ${VAR}, with secrets hidden",
    details="Only a value that is plainly a setting, such as an address or a region, is shown without `--reveal`.",
)
async def show_values(
    session: "Session",
    *,
    name: Annotated[str | None, Param("[NAME]", "Just this one.")],
    reveal: Annotated[bool, Param("--reveal", "Print secrets too.")],
) -> Outcome:
    from dataclasses import asdict

    from rook_tui.workspace.variables import with_values

    found = with_values(session, name, reveal=reveal)
    listed = [
        {**asdict(variable), "value": value, "hidden": value is None and variable.source is not None}
        for variable, value in found
    ]
    rows = [
        (
            variable.name,
            value if value is not None else text("hidden", "dim") if variable.source else text("no value", "red"),
            variable.source or "",
            variable.purpose,
        )
        for variable, value in found
    ]
    hint = text("`--reveal` prints what is hidden.", "dim") if any(entry["hidden"] for entry in listed) else None
    view = stack(table(rows, ("name", "value", "from", "purpose")), hint) if rows else _NONE_KEPT
    return Outcome({"variables": listed}, view)


@command(
    "env set",
    "Keep a value for ${VAR}, outside the project",
    examples=("rook env set API_TOKEN", "rook env set --from .env.staging"),
)
async def set_value(
    session: "Session",
    *,
    name: Annotated[str | None, Param("[NAME]", "The name, or NAME=VALUE.")],
    value: Annotated[str | None, Param("[VALUE]", "Left out, it is asked for unseen; - reads it from stdin.")],
    file: Annotated[
        str | None,
        Param("--from FILE", "Keep every value of a .env file or a JSON object; - reads stdin.", complete="path"),
    ],
    everywhere: _Everywhere,
) -> Outcome:

    from rook_tui.store.files import read_text, typed_path
    from rook_tui.store.variables import parse_variables
    from rook_tui.workspace.variables import keep_variables, set_variable

    scope = "every workspace" if everywhere else "this workspace"
    if file is not None and name is None:
        path = typed_path(session.cwd, file)
        content = await read_stdin() if file == "-" else read_text(path, limits.DEFINITION_BYTES)
        values = parse_variables(content, "stdin" if file == "-" else file)
        keep_variables(session, values, everywhere=everywhere)
        return Outcome({"names": list(values)}, f"Kept {', '.join(values)} for {scope}.")
    if name is None or file is not None:
        raise RookError("Give either a NAME or `--from FILE`. See `rook help env set`.")
    if value is None and "=" in name:
        name, value = name.split("=", 1)
    elif value == "-":
        value = (await read_stdin()).rstrip("\r\n")
    await set_variable(session, name, value, everywhere=everywhere)
    return Outcome({"name": name}, f"Kept {name} for {scope}.")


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
