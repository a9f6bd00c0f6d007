import json
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest

from rook_tui.errors import RookError
from rook_tui.store.home import Home
from rook_tui.store.variables import set_variables
from rook_tui.workspace import update

SECRETS = (
    "from-the-environment",
    "kept-by-rook-env",
    "sk-ant-0123456789abcdefgh",
    "in-a-url",
    "after-bearer",
    "a-pass",
)


def test_logs_are_bundled_with_no_secret(rook, project, monkeypatch):
    home = Home.find()
    monkeypatch.setenv("SHOP_TOKEN", SECRETS[0])
    set_variables(home, project.parent / "another", {"SHOP": SECRETS[1]})
    rook("approve")
    crash = "KeyError {} {} {} https://me:{}@x.invalid Bearer {} {{'password': '{}'}}".format(*SECRETS)
    (home.logs / "crash-1.log").write_text(crash)
    (home.logs / "sessions/0.jsonl").write_text(json.dumps({"workspace": "/elsewhere", "exit": 0}))
    listed = [file["name"] for file in rook("export", "logs", "--out", "logs.ZIP", "--json").json["files"]]
    with zipfile.ZipFile(project / "logs.ZIP") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert listed == list(files)
    assert json.loads(files["doctor.json"])["checks"]
    assert files["crash-1.log"].startswith("KeyError ${SHOP_TOKEN}")
    assert any('"command": "approve"' in text for text in files.values())
    assert [secret for secret in SECRETS if secret in str(files)] == []
    assert "sessions/0.jsonl" not in files
    assert "sessions/0.jsonl" in rook("export", "logs", "--out", "all", "--all-sessions").out
    assert (project / "all/sessions/0.jsonl").is_file()


def test_a_bundle_overwrites_nothing(rook, project):
    (project / "mine.zip").write_text("mine")
    assert [rook("export", "logs", "--out", out).code for out in ("mine.zip", ".")] == [1, 1]
    assert [path.read_text() for path in project.iterdir()] == ["mine"]


def installed(prefix, origin, installer="pip", marker=None):
    info = prefix / "rook_tui-0.1.0.dist-info"
    info.mkdir(parents=True)
    (info / "INSTALLER").write_text(installer + "\n")
    if origin:
        (info / "direct_url.json").write_text(json.dumps(origin))
    if marker:
        (prefix / marker).touch()
    return update.plan_for(metadata.PathDistribution(info), prefix)


GIT = {"url": "https://git.invalid/rook", "vcs_info": {"vcs": "git", "commit_id": "abc", "requested_revision": "main"}}


@pytest.mark.parametrize(
    ("installer", "marker", "expected"),
    [
        ("pip", None, "pip install --force-reinstall --no-deps git+https://git.invalid/rook@main"),
        ("uv", None, "--reinstall-package rook-tui git+https://git.invalid/rook@main"),
        ("uv", "uv-receipt.toml", "uv tool upgrade --reinstall rook-tui"),
        ("pip", "pipx_metadata.json", "pipx reinstall rook-tui"),
    ],
)
def test_each_installer_upgrades_from_the_same_source(tmp_path, installer, marker, expected):
    assert expected in installed(tmp_path / "rook-tui", GIT, installer, marker).commands[0]


def test_a_clone_is_pulled_first(tmp_path):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@x.invalid", *words], cwd=tmp_path, check=True)

    git("init", "-q", "origin")
    git("-C", "origin", "commit", "-q", "--allow-empty", "-m", "Begin")
    git("clone", "-q", "origin", "my clone")
    clone = tmp_path / "my clone"
    pull, install = installed(tmp_path / "venv", {"url": clone.as_uri(), "dir_info": {"editable": True}}).steps
    assert (pull[2:4], install[-2:]) == ([str(clone), "pull"], ["--editable", str(clone)])


@pytest.mark.parametrize("origin", [None, {"url": "file:///gone.invalid/rook.whl", "archive_info": {}}])
def test_with_no_source_it_never_asks_an_index_for_the_name(tmp_path, origin):
    with pytest.raises(RookError, match=r"pip install \."):
        installed(tmp_path, origin)


def test_the_installer_runs_only_after_a_yes(rook, project, monkeypatch):
    steps = [[sys.executable, "-c", f"open({str(project / 'ran')!r}, 'w')"]]
    monkeypatch.setattr(update, "plan_update", lambda: update.UpdatePlan("pip", "somewhere", steps))
    assert rook("update", "--check", "--yes", "--json").json["updated"] is False
    assert rook("update", "--json").json["remedy"] == "grant"
    assert not (project / "ran").exists()
    assert rook("update", "--yes", "--json").json["updated"] is True
    assert (project / "ran").exists()
    steps[0] = [sys.executable, "-c", "exit('no space left')"]
    assert "no space left" in rook("update", "--yes").err
