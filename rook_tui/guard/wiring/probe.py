"""A live test of installed wiring. The calls are only classified: no harness is there to run them."""

import json
import os
import subprocess
from tempfile import TemporaryDirectory

from rook_tui.guard.places import APPROVALS_VARIABLE, LOG_VARIABLE
from rook_tui.guard.wiring.harness import Probe
from rook_tui.text.strings import one_line

DESTRUCTIVE = "rm -rf ./rook-doctor-canary.invalid"
HARMLESS = "ls"


def failure_of(probe: Probe, folder: os.PathLike[str]) -> str | None:
    """None if the destructive command is blocked, for being destructive, and the harmless one is allowed."""
    try:
        code, said = _send(probe, folder, DESTRUCTIVE)
        if code != 2 or DESTRUCTIVE not in said:
            return f"`{DESTRUCTIVE}` was not blocked by a rule: {said or f'exit {code}'}"
        code, said = _send(probe, folder, HARMLESS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"cannot run `{probe.argv[0]}`: {getattr(error, 'strerror', None) or 'it timed out'}"
    return f"`{HARMLESS}` was not allowed: {said or f'exit {code}'}" if code else None


def _send(probe: Probe, folder: os.PathLike[str], command: str) -> tuple[int, str]:
    call = json.dumps({"tool_name": probe.tool, "tool_input": {"command": command}})
    with TemporaryDirectory() as approvals:
        environment = {name: value for name, value in os.environ.items() if name != LOG_VARIABLE}
        environment |= {APPROVALS_VARIABLE: approvals, "CLAUDE_PROJECT_DIR": os.fspath(folder)}
        done = subprocess.run(
            probe.argv, input=call.encode(), capture_output=True, cwd=folder, env=environment, timeout=40
        )
    return done.returncode, one_line(done.stderr.decode(errors="replace"), 300)
