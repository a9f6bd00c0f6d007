"""From the shell's words to an exit code. Heavy imports wait until a command needs them."""

import os
import sys
from collections.abc import Sequence
from itertools import takewhile

from rook_tui import __version__
from rook_tui.cli.output import deliver
from rook_tui.commands.outcome import Outcome
from rook_tui.errors import Exit, RookError


def main(words: Sequence[str]) -> int:
    head = list(takewhile(lambda word: word != "--", words))
    as_json = "--json" in head
    try:
        try:
            outcome = _outcome(words, head, as_json)
        except RookError as error:
            outcome = Outcome.failed(error)
        except KeyboardInterrupt:
            outcome = Outcome.failed(RookError("Stopped.", "retry"))
        deliver(outcome, as_json)
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Keep the interpreter from complaining at its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.ERROR
    return outcome.exit_code


def _outcome(words: Sequence[str], head: list[str], as_json: bool) -> Outcome:
    bare = [word for word in head if word not in ("--json", "--offline", "--verbose", "--yes")]
    if bare == ["--version"]:
        return Outcome({"version": __version__}, f"rook {__version__}")
    from rook_tui.commands.catalog import CATALOG

    invocation = CATALOG.parse(words)
    on_screen = not as_json and sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    if on_screen and (not bare or invocation.command.name == "demo"):
        from rook_tui.tui.launch import launch

        return Outcome({}, exit_code=launch(invocation.options, invocation if bare else None))
    if invocation.command.standalone:
        return invocation.call_standalone()
    from rook_tui.cli.headless import run_headless

    return run_headless(invocation)
