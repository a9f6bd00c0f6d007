"""Upgrading Rook from the source that it came from. It is on no package index, so its bare name is never asked for."""

import json
import os
import shlex
import site
import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rook_tui.domain.questions import Question
from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.targets import process

_NAME = "rook-tui"
_PATIENCE_SECONDS = 900
_BY_HAND = "Get a fresh copy of the source, and run `pip install .` in it."


class UpdatePlan(NamedTuple):
    installer: str
    source: str
    steps: list[list[str]]

    @property
    def commands(self) -> list[str]:
        return [shlex.join(step) for step in self.steps]


def plan_update() -> UpdatePlan:
    try:
        distribution = metadata.distribution(_NAME)
    except metadata.PackageNotFoundError as error:
        raise RookError(f"This Rook runs from a folder, and no installer knows of it. {_BY_HAND}") from error
    return plan_for(distribution, Path(sys.prefix))


def plan_for(distribution: metadata.Distribution, prefix: Path) -> UpdatePlan:
    origin = _origin(distribution)
    source = _requirement(origin)
    local = Path(url2pathname(urlsplit(origin["url"]).path)) if origin["url"].startswith("file:") else None
    if local and not local.exists():
        raise RookError(f"Rook was installed from {local}, which is no longer there. {_BY_HAND}")
    pull = [["git", "-C", str(local), "pull", "--ff-only"]] if local and "dir_info" in origin and _tracks(local) else []
    target = ["--editable", str(local)] if origin.get("dir_info", {}).get("editable") else [source]
    if (prefix / "pipx_metadata.json").exists():
        return UpdatePlan("pipx", source, [*pull, ["pipx", "reinstall", prefix.name, "--python", _base_python()]])
    if (prefix / "uv-receipt.toml").exists():
        return UpdatePlan("uv tool", source, [*pull, ["uv", "tool", "upgrade", "--reinstall", _NAME]])
    if (distribution.read_text("INSTALLER") or "").strip() == "uv":
        fresh = ["--upgrade-package", _NAME, "--reinstall-package", _NAME]
        return UpdatePlan("uv", source, [*pull, ["uv", "pip", "install", "--python", sys.executable, *fresh, *target]])
    is_users = Path(str(distribution.locate_file(""))).is_relative_to(site.getuserbase())
    pip = [sys.executable, "-m", "pip", "install"]
    if is_users and sys.prefix == sys.base_prefix:
        pip.append("--user")
    # pip keeps what it has when the version is the same, unless the source is a folder.
    forced = [] if "dir_info" in origin else [[*pip, "--force-reinstall", "--no-deps", *target]]
    return UpdatePlan("pip", source, [*pull, *forced, [*pip, *target]])


async def update(session: Session, plan: UpdatePlan) -> str:
    """Asks, runs the installer, and returns the version that is installed afterwards."""
    title = f"Upgrade Rook with {plan.installer}, from {plan.source}?"
    await session.require(Question("confirm", title, tuple(plan.commands)))
    for step, command in zip(plan.steps, plan.commands, strict=True):
        session.say(f"$ {command}")
        await _run(step, command)
    asking = [sys.executable, "-P", "-m", "rook_tui", "--version"]
    printed = await _run(asking, shlex.join(asking))
    return printed.split()[-1]


async def _run(argv: list[str], command: str) -> str:
    env = {**os.environ, "GIT_TERMINAL_PROMPT": "0", "PIP_NO_INPUT": "1"}
    done = await process.run(argv, cwd=Path(os.sep), env=env, timeout=_PATIENCE_SECONDS)
    if done.exit_code != 0:
        ending = "timed out" if done.timed_out else f"exited with {done.exit_code}"
        raise RookError(f"`{command}` {ending}.{process.last_words(done.stderr)} Run it yourself to see why.", "retry")
    return done.stdout


def _origin(distribution: metadata.Distribution) -> dict[str, Any]:
    """What the installer noted of where the package came from (PEP 610)."""
    with suppress(ValueError):
        origin = json.loads(distribution.read_text("direct_url.json") or "")
        if isinstance(origin, dict) and isinstance(origin.get("url"), str):
            return origin
    raise RookError(f"The installer kept no note of where this Rook came from, and it is not on PyPI. {_BY_HAND}")


def _requirement(origin: dict[str, Any]) -> str:
    url: str = origin["url"]
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        url = f"{vcs['vcs']}+{url}{f'@{revision}' if revision else ''}"
    return url + (f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else "")


def _tracks(folder: Path) -> bool:
    """Whether the folder is a clone whose branch has an upstream."""
    with suppress(OSError):
        asked = ["git", "-C", str(folder), "rev-parse", "@{upstream}"]
        return (folder / ".git").exists() and subprocess.run(asked, capture_output=True).returncode == 0
    return False


def _base_python() -> str:
    """pipx would otherwise rebuild with its own default, which may be too old."""
    return str(Path(sys.executable).resolve())
