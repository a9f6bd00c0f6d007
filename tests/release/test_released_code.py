"""What the first release's own code makes keeps working: its workspace, a script's commands, and its guard hook."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import serving
from tests.support.workspaces import statuses

pytestmark = pytest.mark.external

FORMAT_1 = "279a96fe433b7fa6eb9072105852a5df563a7e07"
SCENARIO = "goal: {goal}\nacceptance_criteria:\n  - {{check: call, tool: pay, expect: {expect}}}\n"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The environment in which `python -m rook_tui` is that commit. It needs the repository's history."""
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.check_output(["git", "archive", FORMAT_1, "rook_tui"], cwd=Path(__file__).parents[2])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return {"PYTHONPATH": str(folder)}


def command(*words, env=None):
    done = subprocess.run(
        [sys.executable, "-P", "-m", "rook_tui", *words, "--json"],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        check=False,
    )
    return done.returncode, json.loads(done.stdout)


def fields(data, path=""):
    """Every field's path, with the type of its value."""
    if isinstance(data, dict):
        return {field for key, value in data.items() for field in fields(value, f"{path}.{key}")}
    if isinstance(data, list):
        return {field for item in data for field in fields(item, f"{path}[]")}
    return set() if data is None else {(path, float if type(data) is int else type(data))}


def test_a_workspace_and_a_script_work_unchanged(project, released):
    def respond(request):
        return {"output": "ok", "calls": [{"name": "pay", "arguments": {"amount": 5}}], "session_id": "s"}

    with serving(respond) as server:
        assert command("agent", "add", "desk", env=released)[0] == 0
        add = ("profile", "add", "--url", server.url, "--body", '{"message": "hi"}', "--yes")
        assert command(*add, env=released)[0] == 0
        (folder := next(project.glob(".testmuai/rook/projects/*/agents/desk")) / "scenarios").mkdir(exist_ok=True)
        (folder / "pays.yaml").write_text(SCENARIO.format(goal="Pay it.", expect="called"))
        (folder / "waits.yaml").write_text(SCENARIO.format(goal="Do not pay.", expect="not_called"))
        script = [
            ("run", "--yes"),
            ("run", "--yes", "--baseline", "last", "--fail-on", "regression"),
            ("report",),
            ("scenarios", "list"),
            ("profile", "test", "--yes"),
            ("profile", "list"),
            ("status",),
            ("run",),
            ("run", "--only", "nothing", "--yes"),
        ]
        then = [command(*words, env=released) for words in script]
        now = [command(*words) for words in script]
    assert [code for code, _ in now] == [code for code, _ in then] == [2, 0, 0, 0, 0, 0, 0, 1, 1]
    assert statuses(now[0][1]) == statuses(then[0][1]) == {"pays": "Pass", "waits": "Fail"}
    assert now[0][1]["report"]["clusters"][0]["id"] == then[0][1]["report"]["clusters"][0]["id"]
    assert not any(now[0][1]["report"]["changes"].values())
    for words, (_, before), (_, after) in zip(script, then, now, strict=True):
        assert fields(before) <= fields(after), words


def test_a_guard_hook_that_it_installed_still_blocks_and_allows(project, released):
    assert command("init", "--framework", "claude-code", "--yes", env=released)[0] == 0
    hook = json.loads((project / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    def exit_code(shell_command):
        call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": shell_command}}
        env = {**os.environ, "CLAUDE_PROJECT_DIR": str(project)}
        return subprocess.run(["sh", "-c", hook], input=json.dumps(call).encode(), env=env, check=False).returncode

    assert (exit_code("git push --force origin main"), exit_code("git status")) == (2, 0)
