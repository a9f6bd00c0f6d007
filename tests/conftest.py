import json
import os
from dataclasses import dataclass
from functools import cache

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from rook_tui.cli.main import main
from rook_tui.session import Session
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace
from tests.support.asking import ScriptedAsker
from tests.support.installed import install

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whichever modules are loaded, so its examples would depend on the tests' order.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's home, keys or proxies."""
    for name in list(os.environ):
        if name.startswith(
            ("ROOK_", "ANTHROPIC_", "OPENAI_", "AZURE_", "GEMINI_", "GOOGLE_", "OLLAMA_", "OPENROUTER_", "CLAUDE")
        ) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ROOK_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder, made the current one."""
    root = tmp_path.resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def events():
    return []


@pytest.fixture
def session(project, events):
    """For calling the engine. Nobody is there to ask until `session.asker.answers` holds something."""
    return Session(Workspace(project), Home.find(), events.append, ScriptedAsker())


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def rook(project, capsys):
    """Runs the command in this process, as from a shell with no terminal. For plain, not async, tests."""

    def call(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return Result(code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Gives the programs' folder of a Rook installed from a "wheel" or from "git". Each is installed once."""
    return cache(lambda way: install(tmp_path_factory.mktemp(way), way))
