import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rook_tui.guard import approvals, places
from rook_tui.guard.journal import Journal
from rook_tui.store.home import Home

DELETE = {"tool_name": "Bash", "tool_input": {"command": "rm -rf data", "description": "Tidy"}, "tool_use_id": "a"}


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_it_answers_with_one_line_and_an_exit_code(guard):
    allowed, blocked, path = guard("--command", "ls"), guard(stdin=DELETE), guard("--path=.env", "--json")
    assert (allowed.code, allowed["decision"], allowed["category"], allowed.err) == (0, "allow", None, "")
    assert (blocked.code, blocked["decision"], blocked["category"]) == (2, "block", "recursive_delete")
    assert blocked["reason"] in blocked.err
    assert f"rook approve {blocked['approval']}" in blocked.err
    assert (path.code, path["category"]) == (2, "secrets")


@pytest.mark.parametrize(
    ("words", "stdin"),
    [
        ((), b""),
        ((), b"\xff{"),
        ((), b"[]"),
        ((), b"[" * 100_000),
        ((), b'{"tool_name": "Bash"}'),
        ((), b'{"tool_name": "Bash", "tool_input": {"command": "rm -r \\ud800"}}'),
        (("--command",), b""),
        (("--command", "ls", "--path", "x"), b""),
        (("--comand", "ls"), b""),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_it_cannot_read_is_blocked(guard, words, stdin):
    answer = guard(*words, stdin=stdin)
    assert (answer.code, answer["decision"]) == (2, "block")
    assert "Traceback" not in answer.err


@pytest.mark.parametrize(
    "fault",
    [
        "sys.modules['tree_sitter'] = None",
        "from rook_tui.guard import gate; gate.classify = lambda *_: os.kill(os.getpid(), 9)",
        "from rook_tui.guard import gate; entry.PATIENCE_SECONDS = 1; gate.classify = lambda *_: time.sleep(60)",
        "os.environ['ROOK_GUARD_LOG'] = '/dev/null/journal'",
    ],
)
def test_an_error_of_its_own_blocks(project, fault):
    start = "import os, sys, time; from rook_tui.guard import entry"
    done = python(f"{start}; {fault}; sys.exit(entry.main(['--command', 'ls']))")
    assert done.returncode == 2
    assert '"decision": "block"' in done.stdout


def test_a_call_imports_nothing_heavy(project):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rook_tui", "guard", "--command", "rm -rf x"], capture_output=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "tree_sitter" in imported
    assert not imported & {"pydantic", "click", "rich", "yaml", "asyncio", "platformdirs", "rook_tui.store"}


def test_an_approval_covers_that_call_in_that_project_once(guard, rook, project, tmp_path):
    name = guard(stdin=DELETE)["approval"]
    assert [each["id"] for each in rook("approve", "--json").json["pending"]] == [name]
    assert "rm -rf data" in rook("approve", name).out
    assert rook("approve", "--json").json["pending"] == []
    assert guard("--command", "rm -rf data other").code == 2
    assert guard(stdin=DELETE, cwd=tmp_path).code == 2
    assert guard("--project", str(project), stdin={**DELETE, "cwd": str(tmp_path)}).code == 2
    assert guard("--dry-run", stdin=DELETE).code == 2
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: guard("--command", "rm -rf data").code, range(3))) == [0, 2, 2]


def test_requests_and_grants_expire(guard, rook, monkeypatch):
    name = guard(stdin=DELETE)["approval"]
    with monkeypatch.context() as patch:
        patch.setattr(approvals, "GRANTED_SECONDS", -1)
        assert rook("approve", name.removeprefix(approvals.PREFIX)).code == 0
    assert guard(stdin=DELETE).code == 2
    later = time.time() + approvals.PENDING_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert "expired" in rook("approve", name).err
    assert list(approvals.folder(Home.find()).iterdir()) == []


def test_a_request_is_answered_only_by_the_user_of_its_project(guard, rook, project, tmp_path, monkeypatch):
    name = guard(stdin=DELETE)["approval"]
    (approvals.folder(Home.find()) / "damaged.pending.json").write_text("[")
    monkeypatch.chdir(tmp_path)
    assert rook("approve", name).code == 1
    monkeypatch.chdir(project)
    with monkeypatch.context() as patch:
        patch.setenv("ROOK_GUARD_LOG", "journal")
        assert rook("approve", name, "--json").json["remedy"] == "grant"
    assert rook("approve", name, "--deny", "--json").json["granted"] is False
    assert guard(stdin=DELETE).code == 2


@pytest.mark.parametrize("variable", ["ROOK_HOME", "XDG_STATE_HOME", None])
def test_the_guard_and_the_store_agree_on_the_home(monkeypatch, tmp_path, variable):
    monkeypatch.delenv("ROOK_HOME")
    if variable:
        monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    assert Path(places.approvals_folder()) == approvals.folder(Home.find())


def test_the_journal_gives_each_call_once_with_what_became_of_it(guard, tmp_path):
    journal = Journal(tmp_path / "journal")
    env = {**journal.environment(Home.find()), "ROOK_HOME": str(tmp_path / "the-agent's")}
    assert (journal.take(), journal.used) == ([], False)
    listing = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    for call in (DELETE, {**listing, "tool_use_id": "b"}, {**listing, "tool_use_id": "c"}):
        guard(stdin=call, **env)
    assert guard("--result", stdin={**listing, "tool_use_id": "c", "error": "No such file"}, **env).out == ""
    with journal.path.open("a") as stream:
        stream.write('not JSON\n{"event": "decision", "tool": "Re')
    blocked, requested, executed = journal.take()
    assert [call.status for call in (blocked, requested, executed)] == ["blocked", "requested", "executed"]
    assert (executed.result, executed.failed, executed.tier) == ("No such file", True, "observed")
    assert len(list(approvals.folder(Home.find()).iterdir())) == 1
    with journal.path.open("a") as stream:
        stream.write('ad", "decision": "allow"}\n')
    assert [call.name for call in journal.take()] == ["Read"]


def test_the_command_bar_s_guard_stores_nothing(rook):
    assert rook("--json", "guard", "--command", "git reset --hard").json["category"] == "git"
    assert rook("approve", "--json").json["pending"] == []
