"""A profile's hook scripts. The phase is the only argument."""

import os
from pathlib import Path

from rook_tui.domain.action import Action
from rook_tui.domain.profile import HookPhase
from rook_tui.errors import RookError
from rook_tui.targets.context import Context

DEFAULT_SECONDS: dict[HookPhase, float] = {"prepare": 60, "open": 30, "execute": 300, "close": 30, "collect": 120}
_INTERPRETERS = {
    ".py": "{{python}}",
    ".sh": "bash",
    ".js": "node",
    ".mjs": "node",
    ".cjs": "node",
    ".ts": "node",
    ".mts": "node",
    ".rb": "ruby",
}


def hook_action(context: Context, phase: HookPhase) -> Action:
    """A script that can run itself does; another is given the interpreter that its suffix names."""
    script = context.profile.hooks[phase].script
    path = context.path(script, {})
    if not path.is_file():
        fix = "Give its path from the workspace's root, or from the agent's folder."
        raise RookError(f"The `{phase}` hook's script {script} is not there. {fix}")
    interpreter = [] if _runs_itself(path) else [_INTERPRETERS.get(path.suffix.lower(), "sh")]
    written = script if script.startswith(("/", "./", "$")) else str(path) if script[0] == "~" else f"./{script}"
    return Action(
        argv=[*interpreter, written, phase], env={**context.profile.hook_variables(phase), "ROOK_HOOK": phase}
    )


def hook_seconds(context: Context, phase: HookPhase) -> float:
    return context.profile.hooks[phase].timeout_seconds or DEFAULT_SECONDS[phase]


def _runs_itself(path: Path) -> bool:
    if not os.access(path, os.X_OK):
        return False
    with path.open("rb") as script:
        return script.read(2) == b"#!" or path.suffix.lower() not in _INTERPRETERS
