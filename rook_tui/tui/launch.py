"""Opening the app from the shell."""

import sys

from rook_tui.commands.parse import Invocation
from rook_tui.domain.options import Options
from rook_tui.errors import Exit
from rook_tui.tui.app import RookApp


def launch(options: Options, invocation: Invocation | None) -> Exit:
    # Files are read in threads. With Python's default of 5 ms, each would hold up a key many times over.
    sys.setswitchinterval(0.0005)
    # What is granted to a command that is named on the command line is not granted to those typed later.
    app = RookApp(options._replace(yes=False, allow=()) if invocation else options, invocation)
    app.run()
    if (workspace := app.main_screen.state.workspace) != app.started_in:
        print(f"The demo's files are in {workspace.root}. Run `rook` there to go on.")
    return Exit.ERROR if app.return_code else Exit.OK
