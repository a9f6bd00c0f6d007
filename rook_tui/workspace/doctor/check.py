"""One line of the doctor's answer."""

import shlex
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from rook_tui.errors import NextStep, RookError, Step
from rook_tui.text.next_steps import command_for, with_step

UNKNOWN = "unknown"


class Check(NamedTuple):
    name: str
    status: Literal["PASS", "WARN", "FAIL"]
    detail: str
    fix: str | None = None
    """A command to run. Every FAIL has one."""


async def attempted(name: str, examine: Callable[[], Awaitable[Check]], fallback: Step | NextStep) -> Check:
    """Whatever is broken is a finding, and the other checks still run."""
    try:
        return await examine()
    except RookError as error:
        return failed(name, error, fallback)


def failed(name: str, error: RookError, fallback: Step | NextStep) -> Check:
    """Its fix is the error's own next step, else opening the file that is at fault, else the fallback."""
    step = Step.UPDATE if error.remedy == "update" else error.next_step
    own = command_for(step) if step else ""
    fix = own or (edit_command(error.file) if error.file else command_for(fallback))
    return Check(name, "FAIL", with_step(error.message, error.next_step), fix)


def edit_command(path: object) -> str:
    return f"${{EDITOR:-vi}} {shlex.quote(str(path))}"
