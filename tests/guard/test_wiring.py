import json
import shutil
import sys

import pytest

from rook_tui.guard.wiring.choose import HARNESSES
from rook_tui.guard.wiring.harness import Probe
from rook_tui.guard.wiring.probe import failure_of

NEEDS_NODE = pytest.param("pi", marks=pytest.mark.external)
THEIRS = {
    "model": "é",
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}], "Stop": []},
}


def tree(*roots):
    files = (path for root in roots for path in root.rglob("*") if path.is_file() and ".testmuai" not in path.parts)
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize("name", HARNESSES)
def test_init_can_be_repeated_and_undone(rook, project, user_home, name):
    assert rook("init", "--framework", name, "--json").json["changed"]
    wired = tree(project, user_home)
    assert rook("init", "--framework", name, "--json").json["changed"] == []
    assert tree(project, user_home) == wired
    assert rook("init", "--framework", name, "--remove", "--json").json["removed"] == [name]
    assert not any(b"rook" in content for content in tree(project, user_home).values())
    assert rook("init", "--framework", name, "--remove", "--json").json["changed"] == []


@pytest.mark.parametrize("name", ["claude-code", "hermes", "operator", "tau", NEEDS_NODE])
def test_an_adapter_obeys_the_guard_and_blocks_without_it(tmp_path, monkeypatch, name):
    folder = tmp_path / 'a $project\'s "name"'
    folder.mkdir()
    harness = HARNESSES[name](folder)
    harness.install()
    assert failure_of(harness.probe(), folder) is None
    monkeypatch.setenv("ROOK_GUARD_TIMEOUT", "0.2")
    for script in ("exit 1", "exec sleep 20"):
        broken = tmp_path / "python"
        broken.write_text(f"#!/bin/sh\n{script}\n")
        broken.chmod(0o755)
        harness = HARNESSES[name](folder, str(broken))
        harness.install()
        assert "missing, broken or too slow" in failure_of(harness.probe(), folder)


def test_the_probe_notices_wiring_that_lets_everything_through(project):
    assert "was not blocked" in failure_of(Probe(["true"], "Bash"), project)


def test_claude_code_s_settings_are_kept(rook, project, user_home):
    real = user_home / "dotfiles.json"
    real.write_text(json.dumps(THEIRS))
    real.chmod(0o600)
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").symlink_to(real)
    assert rook("init", "--json").json["framework"] == "claude-code"
    theirs, ours = json.loads(real.read_text())["hooks"]["PreToolUse"]
    assert theirs == THEIRS["hooks"]["PreToolUse"][0]
    assert ours["hooks"][0]["command"].endswith("|| exit 2")
    rook("init", "--remove")
    assert (json.loads(real.read_text()), real.stat().st_mode & 0o777) == (THEIRS, 0o600)


def test_hermes_s_settings_are_kept(rook, user_home):
    config = user_home / ".hermes/config.yaml"
    config.parent.mkdir()
    config.write_text("# Mine\nplugins:\n  enabled: [notes]  # for work\n  disabled: [rook-guard]\n")
    rook("init", "--framework", "hermes")
    assert "enabled: [notes, rook-guard]" in config.read_text()
    assert all(kept in config.read_text() for kept in ("# Mine", "# for work", "disabled: []"))


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("claude-code", "project/.claude/settings.json", '{"model": '),
        ("claude-code", "project/.claude/settings.json", '{"hooks": ["x"]}'),
        ("claude-code", "project/.claude/hooks/rook-guard.sh", "echo mine"),
        ("hermes", "user/.hermes/config.yaml", "plugins: [a"),
        ("hermes", "user/.hermes/config.yaml", "plugins: {enabled: a}"),
    ],
)
def test_a_file_that_it_cannot_merge_with_is_left_alone(rook, project, user_home, name, path, text):
    file = project.parent / path
    file.parent.mkdir(parents=True)
    file.write_text(text)
    answer = rook("init", "--framework", name)
    assert (answer.code, file.name in answer.err) == (1, True)
    assert tree(project, user_home) == {file: text.encode()}


def test_it_does_not_guess_between_harnesses(rook, project, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert "Found no harness" in rook("init").err
    (project / ".pi").mkdir()
    (project / ".tau").mkdir()
    assert "pi, tau" in rook("init").err


def test_the_custom_hook_works_as_pasted(rook, project):
    hook = project / "hook.py"
    use = "\nimport sys\nif reason := ask('run_shell', json.load(sys.stdin)['tool_input']):\n"
    hook.write_text(rook("init", "--framework", "custom").out + use + "    print(reason, file=sys.stderr); sys.exit(2)")
    assert failure_of(Probe([sys.executable, str(hook)], "run_shell"), project) is None
