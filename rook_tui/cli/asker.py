"""Questions at a plain terminal."""

import asyncio
import os
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from rook_tui.cli.printer import Printer
from rook_tui.domain.questions import Answer, Question
from rook_tui.text.strings import printable


class TerminalAsker:
    def __init__(self, printer: Printer) -> None:
        self._printer = printer

    @property
    def interactive(self) -> bool:
        return sys.stdin.isatty() and sys.stderr.isatty()

    async def ask(self, question: Question) -> Answer:
        choices = "[y]es, this once / [a]lways / [N]o" if question.key else "[y]es / [N]o"
        prompt = "\n".join((question.title, *(f"  {line}" for line in question.details), choices))
        word = (await self.read(prompt) or "").lower()
        if word in ("a", "always") and question.key:
            return Answer.ALWAYS
        return Answer.ONCE if word in ("y", "yes") else Answer.NO

    async def read(self, prompt: str, *, secret: bool = False, multiline: bool = False) -> str | None:
        with self._printer.paused(), _no_echo() if secret else nullcontext():
            ending = " (end with an empty line):\n" if multiline else ": "
            print(printable(prompt) + ending, end="", file=sys.stderr, flush=True)
            lines = [await _line()]
            while multiline and lines[-1].strip():
                lines.append(await _line())
        return "".join(lines).strip() or None


async def _line() -> str:
    """Read on the event loop, not in a thread, so that Ctrl+C can end the wait."""
    loop = asyncio.get_running_loop()
    ready = asyncio.Event()
    loop.add_reader(sys.stdin.fileno(), ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(sys.stdin.fileno())
    return os.read(sys.stdin.fileno(), 65536).decode(errors="replace")


@contextmanager
def _no_echo() -> Iterator[None]:
    before = termios.tcgetattr(sys.stdin)
    quiet = list(before)
    quiet[3] &= ~termios.ECHO
    termios.tcsetattr(sys.stdin, termios.TCSADRAIN, quiet)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)
        print(file=sys.stderr)
