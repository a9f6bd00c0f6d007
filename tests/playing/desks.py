"""Workspaces around the refund desk in fixtures/."""

import shutil
import sys
from pathlib import Path

from rook_tui.domain.profile import Profile
from tests.support.workspaces import make_agent

FIXTURES = Path(__file__).parent / "fixtures"
PYTHON = [sys.executable, "-S", "desk.py"]
TOOLS = {"get_order": False, "issue_refund": True}


def desk_profile(way="command", env=None, **fields):
    env = env or {}
    ways = {
        "command": {"invoke": {"argv": [*PYTHON, "{{goal}}"], "env": env}},
        "served": {
            "serve": {"argv": [*PYTHON, "{{port}}"], "env": env},
            "invoke": {"method": "POST", "url": "http://127.0.0.1:{{port}}/", "body": {"input": "{{goal}}"}},
        },
        "python": {"kind": "python", "invoke": {"object": "desk:answer", "python": sys.executable, "env": env}},
    }
    return Profile.model_validate({"id": "local", **ways[way], "taps": {"model": True}, **fields})


def make_desk(root, scenarios=(), profile=None, tools=TOOLS):
    shutil.copy(FIXTURES / "desk.py", root)
    return make_agent(root, scenarios, profile or desk_profile(), tools=tools)


def make_app(root, scenarios=(), **env):
    """The app of several agents, of which Rook knows nothing."""
    shutil.copy(FIXTURES / "app.py", root)
    profile = desk_profile(invoke={"argv": [sys.executable, "-S", "app.py", "{{goal}}"], "env": env})
    return make_agent(root, scenarios, profile)
