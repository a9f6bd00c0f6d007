"""A log of the commands that were run, for `export logs`. It holds no argument, since one may be a secret."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from rook_tui.store.home import Home

_NAME = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.getpid()}.jsonl"


def log_command(home: Home, command: str, workspace: Path, exit_code: int, error: str | None) -> None:
    at = datetime.now(UTC).isoformat(timespec="seconds")
    entry = {"at": at, "command": command, "workspace": str(workspace), "exit": exit_code, "error": error}
    folder = home.logs / "sessions"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (folder / _NAME).open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(entry) + "\n")
