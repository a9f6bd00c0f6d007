"""A file of the agent's source, around one line."""

from pathlib import Path

from rich.console import RenderableType
from rich.text import Text

from rook_tui.commands.views import stack, text
from rook_tui.errors import RookError, Step
from rook_tui.limits import MIB
from rook_tui.store.files import read_text
from rook_tui.tui import theme
from rook_tui.tui.parts import Hanging, muted

_AROUND = 60


def locate(root: Path, where: str) -> tuple[Path, int]:
    """The file and line of a citation such as `prompts/policy.md:8`."""
    name, _, number = where.rpartition(":")
    name, line = (name, int(number)) if number.isdecimal() else (where, 1)
    path = (root / name).resolve()
    if not (path.is_relative_to(root.resolve()) and path.is_file()):
        raise RookError(f"{name} is not a file in this workspace.", next_step=Step.EXPLORE_AGAIN)
    return path, line


def listing(path: Path, line: int) -> RenderableType:
    lines = list(enumerate(read_text(path, 2 * MIB).split("\n"), 1))[max(0, line - _AROUND) : line + _AROUND]
    return stack(
        *(
            Hanging(muted(f"{number:>4} "), Text.assemble(text(content, theme.QUOTE if number == line else "")))
            for number, content in lines
        )
    )
