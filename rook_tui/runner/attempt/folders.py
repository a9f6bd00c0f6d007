"""The folders that an attempt works in. None of them is in the workspace."""

import asyncio
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from rook_tui.domain.job import Job, Setup
from rook_tui.store.files import explained
from rook_tui.store.home import Home
from rook_tui.text.strings import fingerprint

KEPT_DAYS = 30
TRIAL = "trial"
"""In place of a run's id, for calls that belong to no run."""
# A socket's whole path must fit in about 100 bytes.
_LONGEST_TEMP = 64


@asynccontextmanager
async def scratch() -> AsyncIterator[Path]:
    """A folder that only this user can read, gone at the end of the block."""
    parent = Path(tempfile.gettempdir()).resolve()
    parent = parent if len(bytes(parent)) <= _LONGEST_TEMP else Path("/tmp").resolve()
    with explained("make a folder in", parent):
        folder = Path(tempfile.mkdtemp(prefix="rook-", dir=parent))
    try:
        yield folder
    finally:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


def state_folder(setup: Setup, job: Job, private: Path) -> Path:
    """`ROOK_STATE_DIR`. That of a split run is in the user's home, where the later phases find it."""
    if job.earlier is None and "collect" in setup.phases:
        folder = private / "state"
    else:
        folder = _kept_for(setup) / fingerprint([job.scenario.id, job.attempt])
    return _made(folder)


def run_state_folder(setup: Setup) -> Path:
    """`ROOK_RUN_STATE_DIR`. It is in the user's home, where every worker and each part of a split run find it."""
    return _made(_kept_for(setup) / "run")


def forget_run_state(setup: Setup) -> None:
    shutil.rmtree(_kept_for(setup) / "run", ignore_errors=True)


def _kept_for(setup: Setup) -> Path:
    kept = Home.find().state / "attempts"
    run = kept / fingerprint([setup.root, setup.run_id])
    if not run.exists():
        _forget_old(kept)
    return run


def _made(folder: Path) -> Path:
    with explained("write", folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _forget_old(kept: Path) -> None:
    with suppress(OSError):
        for run in kept.iterdir():
            if run.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
                shutil.rmtree(run)
