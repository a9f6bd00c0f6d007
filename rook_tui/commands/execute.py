"""Running an invocation to an outcome. Nothing that goes wrong gets past here as an exception."""

import traceback
from contextlib import suppress

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.parse import Invocation
from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.store.command_log import log_command
from rook_tui.store.files import write_file
from rook_tui.store.runs import now
from rook_tui.text.next_steps import with_its_step
from rook_tui.text.strings import one_line


async def execute(invocation: Invocation, session: Session) -> Outcome:
    if invocation.command.standalone:
        try:
            return invocation.call_standalone()
        except RookError as error:
            return Outcome.failed(error)
    try:
        outcome = await session.control.carry_out(_guarded(invocation, session))
    except RookError as stop:
        outcome = Outcome.failed(stop)
    error_text = with_its_step(outcome.error) if outcome.error else None
    log_command(session.home, invocation.command.name, session.workspace.root, outcome.exit_code, error_text)
    return outcome


async def _guarded(invocation: Invocation, session: Session) -> Outcome:
    try:
        outcome = await invocation.call(session)
    except Exception as error:
        return Outcome.failed(as_rook_error(error, session))
    if session.trouble and not outcome.error:
        return Outcome.failed(session.trouble, outcome.data, outcome.view)
    return outcome


def as_rook_error(error: BaseException, session: Session) -> RookError:
    """Anything that is not the user's to fix is our bug: its traceback goes to a log, not to the screen."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, RookError):
        return error
    if isinstance(error, OSError) and error.filename:
        return RookError(f"Cannot use {error.filename}: {error.strerror}. Check the path and its permissions.")
    log = session.home.logs / f"crash-{now()[:19].replace(':', '')}.log"
    with suppress(RookError):
        write_file(log, "".join(traceback.format_exception(error)), mode=0o600)
    cause = one_line(f"{type(error).__name__}: {error}", 200)
    return RookError(f"Rook hit a bug ({cause}). The details are in {log}; please report it.", "report")
