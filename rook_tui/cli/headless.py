"""One command, with no screen."""

import asyncio
import signal
from pathlib import Path

from rook_tui.cli.asker import TerminalAsker
from rook_tui.cli.printer import Printer
from rook_tui.commands.execute import execute
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.parse import Invocation
from rook_tui.session import Session
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace


def run_headless(invocation: Invocation) -> Outcome:
    async def main() -> Outcome:
        with Printer(invocation.options) as printer:
            asker = TerminalAsker(printer)
            session = Session(
                Workspace.find(Path.cwd()), Home.find(), printer, asker, invocation.options, follows_conversations=False
            )
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, session.control.stop)
            return await execute(invocation, session)

    return asyncio.run(main())
