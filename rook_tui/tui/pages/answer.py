"""What a command answered. It is worded for a shell, so here its next step becomes a key."""

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment

from rook_tui.commands.views import NEXT_COMMAND
from rook_tui.text.next_steps import SHELL
from rook_tui.tui.steps import key_for, without_shell

_SHOWN = {"full_stop": "."}


@dataclass
class Answer:
    view: RenderableType
    next_command: str = ""
    """The first that it suggests, once it has been drawn."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        worded = None
        for segment in console.render(self.view, options):
            suggested = segment.style.meta.get(NEXT_COMMAND) if segment.style else None
            if suggested is None:
                yield Segment(without_shell(segment.text), segment.style)
            elif suggested != worded:
                worded, command = suggested, suggested.removeprefix(SHELL)
                self.next_command = self.next_command or command
                name = key_for(command)
                has_key = command == self.next_command or name != key_for("")
                said = f"press {_SHOWN.get(name, name)} for /{command}" if has_key else f"/{command}"
                yield Segment(said, segment.style)
