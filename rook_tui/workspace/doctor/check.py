"""One line of the doctor's answer."""

import re
import shlex
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from rook_tui.errors import RookError

UNKNOWN = "unknown"


class Check(NamedTuple):
    name: str
    status: Literal["PASS", "WARN", "FAIL"]
    detail: str
    fix: str | None = None
    """A command to run. Every FAIL has one."""


async def attempted(name: str, examine: Callable[[], Awaitable[Check]], fix: str) -> Check:
    """Whatever is broken is a finding, and the other checks still run."""
    try:
        return await examine()
    except RookError as error:
        return Check(name, "FAIL", error.message, command_in(error.message) or fix)


def command_in(advice: str) -> str | None:
    """The command that a message names, or one that opens the file that it begins with."""
    if named := re.search(r"`(rook [^`]+)`", advice):
        return named[1]
    file = re.match(r"[^:`]+?\.(?:ya?ml|json)\b", advice)
    return edit_command(file[0].removeprefix("Cannot read ")) if file else None


def edit_command(path: object) -> str:
    return f"${{EDITOR:-vi}} {shlex.quote(str(path))}"
