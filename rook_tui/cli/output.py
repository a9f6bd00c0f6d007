"""An outcome on stdout, and its error on stderr."""

import json
import sys
from typing import TYPE_CHECKING, TextIO

from rook_tui.commands.outcome import Outcome
from rook_tui.text.next_steps import with_its_step
from rook_tui.text.strings import printable

if TYPE_CHECKING:
    from rich.console import Console

_PIPE_WIDTH = 160


def console(stream: TextIO) -> "Console":
    from rich.console import Console

    return Console(
        file=stream, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else _PIPE_WIDTH
    )


def deliver(outcome: Outcome, as_json: bool) -> None:
    if as_json:
        print(json.dumps(outcome.document(), indent=2, default=str))
    elif isinstance(outcome.view, str):
        print(printable(outcome.view))
    elif outcome.view is not None and sys.stdout.isatty():
        console(sys.stdout).print(outcome.view)
    elif outcome.view is not None:
        plain = console(sys.stdout)
        with plain.capture() as captured:
            plain.print(outcome.view)
        print("\n".join(line.rstrip() for line in captured.get().splitlines()))
    sys.stdout.flush()
    if outcome.error:
        print(f"rook: {printable(with_its_step(outcome.error))}", file=sys.stderr)
