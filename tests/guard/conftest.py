import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    """No harness of the user's is in reach."""
    home = tmp_path.resolve() / "user"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    for name in ("HERMES_HOME", "XDG_STATE_HOME", "CLAUDE_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    return home


@dataclass
class Answer:
    code: int
    out: str
    err: str

    def __getitem__(self, key):
        (line,) = self.out.splitlines()
        return json.loads(line)[key]


@pytest.fixture
def guard(project):
    """`rook guard` in a process of its own, as a harness runs it."""

    def call(*words, stdin=b"", cwd=project, **env):
        data = stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()
        argv = [sys.executable, "-m", "rook_tui", "guard", *words]
        done = subprocess.run(argv, input=data, capture_output=True, cwd=cwd, env={**os.environ, **env})
        return Answer(done.returncode, done.stdout.decode(), done.stderr.decode())

    return call
