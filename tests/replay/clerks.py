"""Workspaces around the help desk in fixtures/."""

import json
import shutil
import sys
from pathlib import Path

from rook_tui.domain.profile import Profile
from tests.support.workspaces import make_agent

OK = {"check": "contains", "value": "ok"}


def make_clerk(root, scenarios, **fields):
    shutil.copy(Path(__file__).parent / "fixtures/clerk.py", root)
    messages = [{"role": "user", "content": "{{goal}}"}]
    profile = {
        "id": "local",
        "serve": {"argv": [sys.executable, "clerk.py", "{{port}}"]},
        "invoke": {"method": "POST", "url": "http://127.0.0.1:{{port}}/", "body": {"messages": messages}},
        "conversation": {"send_as": "history"},
        "taps": {"model": True},
    }
    tools = {"open_ticket": True, "close_ticket": True}
    return make_agent(root, scenarios, Profile.model_validate(profile | fields), tools=tools)


def rebuild(root, **build):
    (root / "build.json").write_text(json.dumps(build))


def run(rook, *flags):
    return rook("run", "--yes", "--json", "--concurrency", 1, *flags)


def verdicts(store):
    return {verdict.scenario_id: verdict for verdict in store.runs.find().verdicts()}


def files(store):
    return {path.stem: path.read_text() for path in sorted(store.recordings.dir.glob("*.yaml"))}
