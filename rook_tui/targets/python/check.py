"""Running a check that the user wrote, in a process of its own under the project's interpreter."""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.targets import process
from rook_tui.targets.python.project import HOST, Project


async def run_check(
    project: Project, python: str | None, variables: Mapping[str, str], record: dict[str, Any]
) -> dict[str, Any]:
    """What `host.check.answer` says. Each record gets a new process, so no check can affect the next."""
    # Optimising would remove its asserts, and bytecode could outlive an edit made within the same second.
    env = {**project.variables(), **variables, "PYTHONOPTIMIZE": "", "PYTHONDONTWRITEBYTECODE": "1"}
    finished = await process.run(
        [str(_interpreter(project, python, env)), str(HOST), "check"],
        cwd=project.cwd,
        env=env,
        stdin=json.dumps({**project.for_host(), "record": record}).encode(),
        timeout=limits.PYTHON_CHECK_SECONDS,
    )
    with suppress(ValueError):
        answer: dict[str, Any] = json.loads(finished.stdout.rstrip("\n").rpartition("\n")[2])
        return answer
    if finished.exit_code is None:
        return _too_slow()
    return _broken(f"{process.ending(finished.exit_code)} before it answered.{process.last_words(finished.stderr)}")


async def call_check(function: Callable[..., Any], record: dict[str, Any]) -> dict[str, Any]:
    """The same for a function that a program has handed over, which runs in this process."""
    from rook_tui.targets.python import calling
    from rook_tui.targets.python.host.check import answer
    from rook_tui.targets.python.host.server import error_summary

    ending = await calling.call(lambda: answer(function, record), limits.PYTHON_CHECK_SECONDS, None)
    if ending is None:
        return _too_slow()
    return _broken(f"raised {error_summary(ending.error)}") if ending.error else dict(ending.value)


def _too_slow() -> dict[str, Any]:
    return _broken(f"gave no answer within the limit of {limits.PYTHON_CHECK_SECONDS} s")


def _broken(why: str) -> dict[str, Any]:
    return {"holds": None, "why": why, "broken": True}


def _interpreter(project: Project, python: str | None, env: Mapping[str, str]) -> Path:
    """An agent in another language has no Python of its own, and Rook's serves."""
    try:
        return project.interpreter(python, env.get("PATH"))
    except RookError:
        if python:
            raise
        return Path(sys.executable)
