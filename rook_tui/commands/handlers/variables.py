"""`env list`, `env set` and `env rm`."""

from dataclasses import asdict

from rook_tui.commands import views
from rook_tui.commands.handlers.profiles import read_stdin
from rook_tui.commands.outcome import Outcome
from rook_tui.session import Session
from rook_tui.workspace.variables import forget_variable, list_variables, set_variable


async def list_all(session: Session) -> Outcome:
    found = list_variables(session)
    rows = [(each.name, each.source or views.text("no value", "red"), ", ".join(each.used_by)) for each in found]
    view = (
        views.table(rows, ("name", "from", "used by"))
        if rows
        else "No values are kept. Add one with `rook env set NAME`."
    )
    return Outcome({"variables": [asdict(each) for each in found]}, view)


async def set_value(session: Session, name: str, value: str | None, everywhere: bool) -> Outcome:
    if value is None and "=" in name:
        name, value = name.split("=", 1)
    elif value == "-":
        value = (await read_stdin()).rstrip("\r\n")
    await set_variable(session, name, value, everywhere=everywhere)
    return Outcome({"name": name}, f"Kept {name} for {'every workspace' if everywhere else 'this workspace'}.")


async def remove(session: Session, name: str, everywhere: bool) -> Outcome:
    forget_variable(session, name, everywhere=everywhere)
    return Outcome({"name": name}, f"Forgot {name}.")
