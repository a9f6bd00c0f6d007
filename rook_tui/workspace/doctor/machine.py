"""The program, the machine and the terminal."""

import os
import platform
import shlex
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from rook_tui import __version__
from rook_tui.errors import Step
from rook_tui.session import Session
from rook_tui.text.next_steps import with_step
from rook_tui.workspace.doctor.check import UNKNOWN, Check

_SMALLEST = (80, 24)


def facts(session: Session) -> dict[str, Any]:
    size = _size()
    return {
        "version": __version__,
        "python": platform.python_version(),
        "os": " ".join(filter(None, (platform.system(), platform.release(), platform.machine()))) or UNKNOWN,
        "workspace": str(session.workspace.root),
        "tty": os.isatty(0) and os.isatty(1),
        "terminal": {
            "shell": Path(os.environ.get("SHELL") or UNKNOWN).name,
            "privilege": "root" if os.geteuid() == 0 else "user",
            "colour": _colour(),
            "size": f"{size.columns}x{size.lines}" if size else UNKNOWN,
        },
    }


def checks(session: Session, found: dict[str, Any]) -> list[Check]:
    return [
        Check("version", "PASS", found["version"]),
        Check("python", "PASS", f"{found['python']} at {sys.executable}"),
        Check("os", "PASS" if sys.platform in ("linux", "darwin") else "WARN", found["os"]),
        Check(
            "tty", "PASS", "yes" if found["tty"] else with_step("no: what needs a grant is refused.", Step.ANSWER_YES)
        ),
        _terminal(found["terminal"]),
        _workspace(session),
        _home(session),
    ]


def _terminal(terminal: dict[str, str]) -> Check:
    detail = ", ".join(f"{name} {value}" for name, value in terminal.items())
    size = _size()
    if size and (size.columns < _SMALLEST[0] or size.lines < _SMALLEST[1]):
        return Check("terminal", "WARN", f"{detail}. The full-screen view needs 80x24.")
    if terminal["privilege"] == "root":
        return Check("terminal", "WARN", f"{detail}. An agent that Rook starts would run as root too.")
    return Check("terminal", "PASS", detail)


def _workspace(session: Session) -> Check:
    workspace = session.workspace
    if denied := _unwritable(workspace.dir):
        return Check("workspace", "FAIL", f"{workspace.dir} cannot be written.", denied)
    if checkout := _own_checkout(session.cwd):
        detail = f"{workspace.root} is in Rook's own checkout ({checkout}). Run Rook in your agent's folder."
        return Check("workspace", "WARN", detail)
    return Check("workspace", "PASS", f"{workspace.root}{'' if workspace.dir.is_dir() else ' (nothing saved yet)'}")


def _home(session: Session) -> Check:
    home = session.home
    for folder in (home.config, home.state):
        if denied := _unwritable(folder):
            return Check("home", "FAIL", f"{folder} cannot be written, so no grant or approval can be kept.", denied)
    for table in sorted(home.config.glob("*.json")):
        if table.stem in ("keys", "variables") and table.stat().st_mode & 0o077:
            return Check("home", "FAIL", f"Other users can read {table}.", f"chmod 600 {shlex.quote(str(table))}")
    return Check("home", "PASS", str(home.config))


def _unwritable(folder: Path) -> str | None:
    """The command that fixes it, if it cannot be made or written to."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    name = shlex.quote(str(nearest))
    if not nearest.is_dir():
        return f"mv {name} {name}.old"
    return None if os.access(nearest, os.W_OK | os.X_OK) else f"chmod u+rwx {name}"


def _own_checkout(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        with suppress(OSError, ValueError, KeyError, TypeError):
            if tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]["name"] == "rook-tui":
                return folder
    return None


def _size() -> os.terminal_size | None:
    for descriptor in (1, 2, 0):
        with suppress(OSError):
            if (size := os.get_terminal_size(descriptor)).columns:
                return size
    return None


def _colour() -> str:
    term = os.environ.get("TERM", "")
    if os.environ.get("NO_COLOR") or term == "dumb":
        return "none"
    if os.environ.get("COLORTERM") in ("truecolor", "24bit"):
        return "truecolor"
    return "256" if "256" in term else "16" if term.startswith(("xterm", "screen", "tmux", "linux")) else UNKNOWN
