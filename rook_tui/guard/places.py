"""Where the guard finds its project, and keeps its approvals."""

import os
import sys

WORKSPACE = ".testmuai/rook"
RULES = f"{WORKSPACE}/guard.json"
LOG_VARIABLE = "ROOK_GUARD_LOG"
APPROVALS_VARIABLE = "ROOK_GUARD_APPROVALS"


def project_root(start: str) -> str:
    """As `Workspace.find`."""
    folder = start = os.path.realpath(start)
    while not os.path.isdir(os.path.join(folder, WORKSPACE)):
        if folder == os.path.dirname(folder):
            return start
        folder = os.path.dirname(folder)
    return folder


def approvals_folder() -> str:
    """Under `Home.find().state`. A run names the folder, since its agent may have another home."""
    if named := os.environ.get(APPROVALS_VARIABLE):
        return named
    if home := os.environ.get("ROOK_HOME"):
        return os.path.abspath(os.path.join(os.path.expanduser(home), "state", "approvals"))
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    state = os.environ.get("XDG_STATE_HOME", "").strip() or os.path.expanduser(usual)
    return os.path.join(state, "rook-tui", "approvals")
